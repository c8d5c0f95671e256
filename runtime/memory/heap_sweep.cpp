// The half of the heap that gives memory back.

#include <algorithm>
#include <bit>

#include "runtime/memory/heap.h"
#include "runtime/table/table.h"
#include "runtime/vm.h"

namespace perilune {
namespace {

// Taking a string out of a large string table costs as much as sweeping this many bytes.
constexpr std::size_t kWorkPerString = 128;

template <typename List>
void move_all(List& from, List& to) {
  to.splice_after(to.before_begin(), from);
}

// Frees what a dead object owns. Whatever it refers to may be gone already.
inline void release_contents(Vm& vm, Object* object) {
  if (object->tag == Tag::Table) {
    static_cast<Table*>(object)->free_storage(vm.heap);
  } else if (object->tag == Tag::ShortString) {
    vm.strings.remove(static_cast<String*>(object));
  } else if (object->tag == Tag::Thread) {
    auto& thread = *static_cast<Thread*>(object);
    HeapObserver* observer = vm.heap.observer();
    if (thread.probe_data != 0 && observer != nullptr) observer->thread_freed(thread);
    thread.free_storage();
  } else if (object->tag == Tag::Prototype) {
    auto& prototype = *static_cast<Prototype*>(object);
    HeapObserver* observer = vm.heap.observer();
    if (prototype.has_counted_sites && observer != nullptr) observer->prototype_freed(prototype);
  }
}

}  // namespace

void Heap::start_sweep() {
  free_cells_.fill(nullptr);
  for (SizeClass& size_class : classes_) {
    for (List<Page>* pages : {&size_class.full, &size_class.empty, &size_class.sparse,
                              &size_class.partial, &size_class.recent}) {
      move_all(*pages, size_class.unswept);
    }
  }
  move_all(large_objects_, unswept_large_objects_);
  move_all(recent_large_objects_, unswept_large_objects_);
  unswept_bytes_ = held_bytes_;
  empty_page_bytes_ = sparse_page_bytes_ = 0;
}

void Heap::sweep_recent() {
  unswept_bytes_ = held_bytes_;
  sweep_work_left_ = kNever;
  move_all(recent_large_objects_, unswept_large_objects_);
  while (!unswept_large_objects_.empty()) sweep_large_object();
  for (; recent_classes_ != 0; recent_classes_ &= recent_classes_ - 1) {
    const int index = std::countr_zero(recent_classes_);
    free_cells_[index] = nullptr;
    move_all(classes_[index].recent, classes_[index].unswept);
    sweep_class(classes_[index]);
  }
  unswept_bytes_ = 0;
}

void Heap::sweep(std::size_t work) {
  sweep_work_left_ = static_cast<std::int64_t>(std::min<std::uint64_t>(work, kNever));
  while (sweep_work_left_ > 0 && !unswept_large_objects_.empty()) sweep_large_object();
  for (SizeClass& size_class : classes_) sweep_class(size_class);
}

void Heap::sweep_cells(std::size_t cell_size, std::size_t work) {
  sweep_work_left_ = static_cast<std::int64_t>(work);
  sweep_class(classes_[cell_size / kGranule]);
}

void Heap::sweep_class(SizeClass& size_class) {
  while (sweep_work_left_ > 0 && !size_class.unswept.empty()) {
    const std::size_t strings = vm_.strings.count();
    sweep_work_left_ -= static_cast<std::int64_t>(size_class.unswept.front().size);
    sweep_page(size_class);
    vm_.strings.finish_removals();
    sweep_work_left_ -= static_cast<std::int64_t>((strings - vm_.strings.count()) * kWorkPerString);
  }
}

void Heap::sweep_page(SizeClass& size_class) {
  Page& page = size_class.unswept.front();
  size_class.unswept.pop_front();
  unswept_bytes_ -= page.size;

  const std::size_t cell_size = page.cell_size;
  const std::uint8_t live = live_mark;
  std::size_t live_bytes = 0;
  std::size_t lent_bytes = 0;
  FreeCell** link = &page.free_cells;
  for (char *at = page.begin(), *end = page.end(); at != end; at += cell_size) {
    auto* object = reinterpret_cast<Object*>(at);
    if (object->mark == live) {
      live_bytes += cell_size;
      continue;
    }
    if (object->tag < Tag::Free) {
      release_contents(vm_, object);
      credit(object, cell_size);
    } else if (object->tag == Tag::Page) [[unlikely]] {
      const std::size_t lent = static_cast<Page*>(object)->size;
      lent_bytes += lent;
      at += lent - cell_size;
      continue;
    }
    auto* cell = new (at) FreeCell;
    cell->tag = Tag::Free;
    cell->mark = kUnmarked;
    *link = cell;
    link = &cell->next;
  }
  *link = nullptr;

  const std::size_t own_bytes = page.cell_bytes - lent_bytes;
  if (live_bytes + lent_bytes == 0) {
    if (page.lender_cell_size != 0 || empty_page_bytes_ >= max_empty_page_bytes) {
      return release_page(page);
    }
    empty_page_bytes_ += page.size;
    size_class.empty.push_back(page);
  } else if (live_bytes < own_bytes / 4) {
    sparse_page_bytes_ += page.size;
    size_class.sparse.push_front(page);
  } else {
    // A few free cells are not worth sweeping the whole page again for.
    const bool full = live_bytes >= own_bytes - own_bytes / 8;
    (full ? size_class.full : size_class.partial).push_front(page);
  }
}

void Heap::sweep_large_object() {
  LargeObject& large = unswept_large_objects_.front();
  unswept_large_objects_.pop_front();
  const std::size_t size = sizeof(LargeObject) + large.size;
  unswept_bytes_ -= size;
  sweep_work_left_ -= static_cast<std::int64_t>(size);
  if (is_marked(large.object())) {
    large_objects_.push_back(large);
    return;
  }
  release_contents(vm_, large.object());
  vm_.strings.finish_removals();
  credit(large.object(), large.size);
  held_bytes_ -= size;
  allocator.free(&large, size);
}

// A page that has lent is empty only at the sweep after its borrowers are.
void Heap::free_everything() {
  live_mark = kImpossibleMark;
  max_empty_page_bytes = 0;
  while (held_bytes_ != 0) {
    start_sweep();
    finish_sweep();
  }
}

}  // namespace perilune
