#include "runtime/heap.h"

#include <algorithm>

#include "runtime/vm.h"

namespace perilune {
namespace {

// A size class starts with a small page, so that a small state stays small.
constexpr std::size_t kFirstPageSize = 1024;
constexpr std::size_t kMaxPageSize = 16384;

// Calls `attempt` until it gives memory, collecting once in between.
template <typename Attempt>
void* insist(Vm& vm, std::size_t size, Attempt attempt) {
  if (size > Heap::kMaxSize) raise_out_of_memory(vm);
  if (void* memory = attempt()) return memory;
  vm.collector.collect_in_emergency();
  void* memory = attempt();
  if (memory == nullptr) raise_out_of_memory(vm);
  return memory;
}

}  // namespace

void* Heap::try_resize_block(void* block, std::size_t old_size, std::size_t size,
                             AllocationType type) {
  void* resized = allocator.resize(block, old_size, size);
  if (resized == nullptr) return nullptr;
  if (block != nullptr) credit(block, old_size);
  charge(resized, size, type);
  return resized;
}

void* Heap::resize_block(void* block, std::size_t old_size, std::size_t size, AllocationType type) {
  return insist(vm_, size, [&] { return try_resize_block(block, old_size, size, type); });
}

void* Heap::allocate_uncounted(std::size_t size) {
  return insist(vm_, size, [&] { return allocator.allocate(size); });
}

void Heap::collect_after(std::uint64_t bytes) {
  collect_at_ = allocated_bytes() + std::min(bytes, kNever);
  set_budget();
}

void Heap::observe(HeapObserver& observer, Interest interest) {
  observer_ = &observer;
  observing_frees_ = interest.frees;
  counting_ = interest.counts;
  observe_at_ = allocated_bytes() + std::min<std::uint64_t>(interest.gap, kNever);
  set_budget();
}

void Heap::stop_observing() {
  if (observer_ != nullptr) observe(*observer_, {});
  observer_ = nullptr;
}

void Heap::set_budget() {
  const std::uint64_t allocated = allocated_bytes();
  const std::uint64_t next_due = std::min({collect_at_, observe_at_, kNever});
  only_count_until_ = counting_ ? next_due : 0;
  limit_ = counting_ ? std::min(allocated, next_due) : next_due;
  budget_ = static_cast<std::int64_t>(limit_ - allocated);
}

void Heap::exceed_budget(const void* address, std::size_t size, AllocationType type,
                         CounterCache* cache) {
  if (allocated_bytes() > only_count_until_) return report_allocation(address, size, type);
  limit_ = allocated_bytes();
  budget_ = 0;
  observer_->count(size, type, cache);
}

[[gnu::noinline]] void Heap::report_allocation(const void* address, std::size_t size,
                                               AllocationType type) {
  if (allocated_bytes() > observe_at_) {
    const std::uint64_t unreported =
        observer_->allocated(address, size, type, observe_at_ - (allocated_bytes() - size));
    observe_at_ = allocated_bytes() + std::min(unreported, kNever);
  } else if (counting_) {
    observer_->count(size, type, nullptr);
  }
  set_budget();
}

void* Heap::find_room(std::size_t size) {
  if (size > kMaxCellSize) {
    auto* large = new (allocate_uncounted(sizeof(LargeObject) + size)) LargeObject;
    large->size = size;
    recent_large_objects_.push_back(*large);
    held_bytes_ += sizeof(LargeObject) + size;
    return large->object();
  }
  SizeClass& size_class = classes_[size / kGranule];
  if (size_class.with_room.empty() && !size_class.unswept.empty()) vm_.collector.sweep_for(size);
  if (size_class.with_room.empty()) add_page(size);

  Page& page = size_class.with_room.front();
  size_class.with_room.pop_front();
  size_class.recent.push_back(page);
  if (page.empty) empty_page_bytes_ -= page.size;
  free_cells_[size / kGranule] = page.free_cells;
  return pop_cell(size);
}

void Heap::add_page(std::size_t cell_size) {
  SizeClass& size_class = classes_[cell_size / kGranule];
  const std::size_t wanted = std::max(size_class.next_page_size, kFirstPageSize);
  const std::size_t size = sizeof(Page) + (wanted - sizeof(Page)) / cell_size * cell_size;
  void* memory = allocator.allocate(size);
  if (memory == nullptr) {
    vm_.collector.collect_in_emergency();
    if (!size_class.with_room.empty()) return;
    memory = allocator.allocate(size);
  }
  if (memory == nullptr) raise_out_of_memory(vm_);
  size_class.next_page_size = std::min(wanted * 2, kMaxPageSize);
  held_bytes_ += size;

  auto* page = new (memory) Page;
  page->size = size;
  page->cell_size = static_cast<std::uint32_t>(cell_size);
  page->empty = false;
  FreeCell** link = &page->free_cells;
  for (char* at = page->begin(); at != page->end(); at += cell_size) {
    *link = new (at) FreeCell{{Tag::Free, kUnmarked}, nullptr};
    link = &(*link)->next;
  }
  size_class.with_room.push_front(*page);
}

void Heap::for_each_object(void (*visit)(Object*, void*), void* context) {
  for (SizeClass& size_class : classes_) {
    for (List<Page>* pages :
         {&size_class.unswept, &size_class.with_room, &size_class.recent, &size_class.full}) {
      for (Page& page : *pages) {
        for (char* at = page.begin(); at != page.end(); at += page.cell_size) {
          auto* object = reinterpret_cast<Object*>(at);
          if (object->tag != Tag::Free) visit(object, context);
        }
      }
    }
  }
  for (List<LargeObject>* objects :
       {&recent_large_objects_, &large_objects_, &unswept_large_objects_}) {
    for (LargeObject& large : *objects) visit(large.object(), context);
  }
}

}  // namespace perilune
