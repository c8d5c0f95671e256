// Where pages come from, and where they go back to.

#include <algorithm>
#include <bit>

#include "runtime/memory/heap.h"
#include "runtime/vm.h"

namespace perilune {
namespace {

// A new page adds about a quarter to its size's pages, so that a small state stays small.
constexpr std::size_t kMinPageSize = 512;
constexpr std::size_t kMaxPageSize = 16384;

// A shorter run of free cells would be mostly header, and slow to allocate from.
constexpr std::size_t kMinLentBytes = 256;
// Sparse pages are left to their own size while they take less than this, or an eighth of the heap.
constexpr std::size_t kToleratedSparseBytes = std::size_t{256} << 10;

}  // namespace

void* Heap::find_room(std::size_t size) {
  if (size > kMaxCellSize) return add_large_object(size);
  SizeClass& size_class = classes_[size / kGranule];
  if (!size_class.has_room() && !size_class.unswept.empty()) vm_.collector.sweep_for(size);
  if (!size_class.has_room()) add_page(size);

  Page& page = take_page(size_class);
  size_class.recent.push_back(page);
  recent_classes_ |= std::uint64_t{1} << size / kGranule;
  free_cells_[size / kGranule] = page.free_cells;
  return pop_cell(size);
}

Heap::Page& Heap::take_page(SizeClass& size_class) {
  List<Page>* pages = &size_class.partial;
  if (pages->empty() && !size_class.sparse.empty()) {
    pages = &size_class.sparse;
    sparse_page_bytes_ -= pages->front().size;
  } else if (pages->empty()) {
    pages = &size_class.empty;
    empty_page_bytes_ -= pages->front().size;
  }
  Page& page = pages->front();
  pages->pop_front();
  return page;
}

void Heap::add_page(std::size_t cell_size) {
  const SizeClass& size_class = classes_[cell_size / kGranule];
  const bool wasteful = sparse_page_bytes_ > std::max(kToleratedSparseBytes, bytes_in_use() / 8);
  if (wasteful && borrow_pages(cell_size)) return;
  const std::size_t wanted =
      std::clamp(std::bit_floor(size_class.page_bytes / 3), kMinPageSize, kMaxPageSize);
  if (allocate_page(cell_size, wanted)) return;

  vm_.collector.collect_in_emergency();
  if (size_class.has_room() || borrow_pages(cell_size) || allocate_page(cell_size, wanted)) return;
  if (wanted == kMinPageSize || !allocate_page(cell_size, kMinPageSize)) raise_out_of_memory(vm_);
}

// It has at least one cell.
bool Heap::allocate_page(std::size_t cell_size, std::size_t most_bytes) {
  const std::size_t cells = std::max<std::size_t>((most_bytes - sizeof(Page)) / cell_size, 1);
  const std::size_t size = sizeof(Page) + cells * cell_size;
  void* memory = allocator.allocate(size);
  if (memory != nullptr) open_page(memory, size, cell_size, 0);
  return memory != nullptr;
}

// A page that has been asked leaves the sparse ones, so none is asked twice between two sweeps.
bool Heap::borrow_pages(std::size_t cell_size) {
  for (SizeClass& other : classes_) {
    while (!other.sparse.empty()) {
      Page& lender = other.sparse.front();
      other.sparse.pop_front();
      sparse_page_bytes_ -= lender.size;
      const bool lent = lend_free_runs(lender, cell_size);
      (lent ? other.full : other.partial).push_front(lender);
      if (lent) return true;
    }
  }
  return false;
}

// If it lends any, the lender's list of free cells is void until it is swept again.
bool Heap::lend_free_runs(Page& lender, std::size_t cell_size) {
  const std::size_t least = std::max(sizeof(Page) + cell_size, kMinLentBytes);
  bool lent = false;
  for (FreeCell* cell = lender.free_cells; cell != nullptr;) {
    char* const start = reinterpret_cast<char*>(cell);
    std::size_t size = 0;
    for (; reinterpret_cast<char*>(cell) == start + size; cell = cell->next) {
      size += lender.cell_size;
    }
    if (size < least) continue;
    open_page(start, size, cell_size, lender.cell_size);
    lent = true;
  }
  return lent;
}

void Heap::open_page(void* memory, std::size_t size, std::size_t cell_size,
                     std::size_t lender_cell_size) {
  auto* page = new (memory) Page;
  page->tag = Tag::Page;
  page->mark = kUnmarked;
  page->cell_size = static_cast<std::uint16_t>(cell_size);
  page->lender_cell_size = static_cast<std::uint16_t>(lender_cell_size);
  page->size = static_cast<std::uint32_t>(size);
  page->cell_bytes = static_cast<std::uint32_t>((size - sizeof(Page)) / cell_size * cell_size);
  FreeCell** link = &page->free_cells;
  for (char *at = page->begin(), *end = page->end(); at != end; at += cell_size) {
    *link = new (at) FreeCell{{Tag::Free, kUnmarked}, nullptr};
    link = &(*link)->next;
  }
  SizeClass& size_class = classes_[cell_size / kGranule];
  size_class.partial.push_front(*page);
  size_class.page_bytes += size;
  held_bytes_ += size;
}

// The page is empty, and in no list. A lender finds its cells again when it is next swept.
void Heap::release_page(Page& page) {
  const std::size_t size = page.size;
  const std::size_t lender_cell_size = page.lender_cell_size;
  classes_[page.cell_size / kGranule].page_bytes -= size;
  held_bytes_ -= size;
  if (lender_cell_size == 0) return allocator.free(&page, size);
  char* const start = reinterpret_cast<char*>(&page);
  for (char* at = start; at != start + size; at += lender_cell_size) {
    new (at) FreeCell{{Tag::Free, kUnmarked}, nullptr};
  }
}

void Heap::release_empty_pages() {
  for (SizeClass& size_class : classes_) {
    size_class.empty.clear_and_dispose([this](Page* page) { release_page(*page); });
  }
  empty_page_bytes_ = 0;
}

}  // namespace perilune
