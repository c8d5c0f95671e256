// Where objects live, and how many bytes they take.
//
// Small objects are cells in pages of one size, so allocating pops a free list and sweeping walks
// memory in order. Larger objects, and the blocks that objects own, come straight from the state's
// `lua_Alloc`, as the pages do. Nothing ever moves.
//
// So a few survivors can hold many pages that their own size no longer needs. Such a page lends its
// runs of free cells to other sizes: each run becomes a page inside the page, and goes back to
// being free cells when it is found empty.
//
// Allocating never marks, except in an emergency when memory runs out. So an object must be
// reachable, and all that it refers to valid, before the next allocation.
#pragma once

#include <array>
#include <boost/intrusive/slist.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>

#include "runtime/memory/heap_observer.h"
#include "runtime/value.h"

namespace perilune {

struct Vm;

struct Allocator {
  void* (*function)(void* context, void* block, std::size_t old_size, std::size_t new_size);
  void* context;

  void* resize(void* block, std::size_t old_size, std::size_t new_size) const {
    return function(context, block, old_size, new_size);
  }
  void* allocate(std::size_t size) const { return resize(nullptr, 0, size); }
  void free(void* block, std::size_t size) const { resize(block, size, 0); }
};

class Heap {
 public:
  static constexpr std::size_t kGranule = 16;
#ifdef PERILUNE_SYSTEM_ALLOCATOR
  static constexpr std::size_t kMaxCellSize = 0;
#else
  static constexpr std::size_t kMaxCellSize = 512;
#endif
  // Small enough that no sum of sizes overflows.
  static constexpr std::size_t kMaxSize = std::numeric_limits<std::ptrdiff_t>::max() / 4;
  static constexpr std::uint64_t kNever = std::numeric_limits<std::int64_t>::max();
  // New objects have the first mark, and no object has the second.
  static constexpr std::uint8_t kUnmarked = 0;
  static constexpr std::uint8_t kImpossibleMark = 0xff;

  Heap(Vm& vm, Allocator source);

  // An object of `size` bytes with only its header set. Raises when memory runs out.
  template <typename T>
  T* make(Tag tag, AllocationType type, std::size_t size = sizeof(T),
          CounterCache* cache = nullptr) {
    size = (size + kGranule - 1) & ~(kGranule - 1);
    void* memory = nullptr;
    if (size <= kMaxCellSize && free_cells_[size / kGranule] != nullptr) [[likely]] {
      memory = pop_cell(size);
    } else {
      memory = find_room(size);
    }
    T* object = new (memory) T;
    object->tag = tag;
    object->mark = kUnmarked;
    charge(object, size, type, cache);
    return object;
  }

  // Blocks belong to an object, which frees them. The first two raise when memory runs out.
  void* allocate_block(std::size_t size, AllocationType type) {
    return resize_block(nullptr, 0, size, type);
  }
  void* resize_block(void* block, std::size_t old_size, std::size_t size, AllocationType type);
  void* try_resize_block(void* block, std::size_t old_size, std::size_t size, AllocationType type);
  void free_block(void* block, std::size_t size) {
    credit(block, size);
    allocator.free(block, size);
  }
  // The same for the VM's own tables and caches. The second neither raises nor collects.
  void* allocate_internal(std::size_t size);
  void* try_allocate_internal(std::size_t size);
  void free_internal(void* block, std::size_t size) {
    internal_bytes_ -= size;
    free_block(block, size);
  }

  // Totals since the state was made, which start with the size of the Vm.
  std::uint64_t allocated_bytes() const { return limit_ - static_cast<std::uint64_t>(budget_); }
  std::uint64_t freed_bytes() const { return freed_bytes_; }
  std::uint64_t bytes_in_use() const { return allocated_bytes() - freed_bytes_; }
  // Without the VM's own tables and caches. Those are sized by this, so they must not add to it.
  std::uint64_t program_bytes() const { return bytes_in_use() - internal_bytes_; }

  // Whether the allocations allowed by `collect_after` have been made.
  bool collection_due() const { return budget_ < 0; }
  void collect_after(std::uint64_t bytes);

  struct Interest {
    std::size_t gap = kNever;  // as HeapObserver::allocated returns it
    bool counts = false;
    bool frees = false;
  };
  void observe(HeapObserver& observer, Interest interest);
  void stop_observing();
  HeapObserver* observer() const { return observer_; }

  bool is_marked(const Object* object) const { return object->mark == live_mark; }
  // Changes what counts as a mark, so that no pass is needed to clear them. Three values are
  // enough, as marking is abandoned at most once between two sweeps.
  void unmark_all() { live_mark = live_mark % 3 + 1; }
  // New objects only go into pages that have been swept, so a sweep never meets one.
  void start_sweep();
  // Each frees the unmarked objects in about `work` bytes of memory, or less if they are costly.
  void sweep(std::size_t work);
  void sweep_cells(std::size_t cell_size, std::size_t work);
  void finish_sweep() { sweep(SIZE_MAX); }
  // Sweeps at once all the memory that has been allocated from since it was last swept.
  void sweep_recent();
  bool swept() const { return unswept_bytes_ == 0; }
  std::size_t unswept_bytes() const { return unswept_bytes_; }
  void release_empty_pages();
  void free_everything();

  // Calls `visit(object, size)` for live objects, and dead ones that have not been swept.
  template <typename Visit>
  void for_each_object(Visit visit) {
    for (SizeClass& size_class : classes_) {
      for (List<Page>* pages : {&size_class.unswept, &size_class.partial, &size_class.sparse,
                                &size_class.recent, &size_class.full}) {
        for (Page& page : *pages) {
          for (char* at = page.begin(); at != page.end();) {
            auto* object = reinterpret_cast<Object*>(at);
            at += object->tag == Tag::Page ? static_cast<Page*>(object)->size : page.cell_size;
            if (object->tag < Tag::Free) visit(object, std::size_t{page.cell_size});
          }
        }
      }
    }
    for (List<LargeObject>* objects :
         {&recent_large_objects_, &large_objects_, &unswept_large_objects_}) {
      for (LargeObject& large : *objects) visit(large.object(), large.size);
    }
  }

  Allocator allocator;
  std::uint8_t live_mark = 1;
  // Empty pages are kept up to this much, since a program that churns is about to refill them.
  std::size_t max_empty_page_bytes = 0;

 private:
  using Hook = boost::intrusive::slist_member_hook<
      boost::intrusive::link_mode<boost::intrusive::normal_link>>;
  template <typename T>
  using List = boost::intrusive::slist<T, boost::intrusive::member_hook<T, Hook, &T::hook>,
                                       boost::intrusive::cache_last<true>,
                                       boost::intrusive::constant_time_size<false>>;

  struct FreeCell : Object {
    FreeCell* next;
  };
  // It starts as an object does, so that a page that has lent it can tell it from its cells.
  struct Page : Object {
    std::uint16_t cell_size;
    std::uint16_t lender_cell_size;  // 0 if it came from the allocator
    std::uint32_t size;              // with this header, and any rest that is less than a cell
    std::uint32_t cell_bytes;
    Hook hook;
    FreeCell* free_cells;  // in order of address

    char* begin() { return reinterpret_cast<char*>(this + 1); }
    char* end() { return begin() + cell_bytes; }
  };
  static_assert(sizeof(Page) % kGranule == 0);
  struct LargeObject {
    Hook hook;
    std::size_t size;  // without this header

    Object* object() { return reinterpret_cast<Object*>(this + 1); }
  };
  struct SizeClass {
    List<Page> unswept;
    // These three have room, and are used in this order.
    List<Page> partial;
    List<Page> sparse;
    List<Page> empty;
    List<Page> recent;  // allocated from since they were swept
    List<Page> full;
    std::size_t page_bytes = 0;

    bool has_room() const { return !partial.empty() || !sparse.empty() || !empty.empty(); }
  };
  static constexpr std::size_t kClassCount = kMaxCellSize / kGranule + 1;

  void* pop_cell(std::size_t size) {
    FreeCell* cell = free_cells_[size / kGranule];
    free_cells_[size / kGranule] = cell->next;
    return cell;
  }
  void charge(const void* address, std::size_t size, AllocationType type,
              CounterCache* cache = nullptr) {
    if (cache != nullptr && *cache != nullptr && limit_ + size <= only_count_until_) [[likely]] {
      limit_ += size;
      return (*cache)->add(size);
    }
    budget_ -= static_cast<std::int64_t>(size);
    if (budget_ < 0) [[unlikely]]
      exceed_budget(address, size, type, cache);
  }
  void credit(const void* address, std::size_t size) {
    freed_bytes_ += size;
    if (observing_frees_) [[unlikely]]
      observer_->freed(address, size);
  }
  void exceed_budget(const void* address, std::size_t size, AllocationType type,
                     CounterCache* cache);
  void report_allocation(const void* address, std::size_t size, AllocationType type);
  void set_budget();

  void* find_room(std::size_t size);
  void* add_large_object(std::size_t size);
  Page& take_page(SizeClass& size_class);
  void add_page(std::size_t cell_size);
  bool allocate_page(std::size_t cell_size, std::size_t most_bytes);
  bool borrow_pages(std::size_t cell_size);
  bool lend_free_runs(Page& lender, std::size_t cell_size);
  void open_page(void* memory, std::size_t size, std::size_t cell_size,
                 std::size_t lender_cell_size);
  void release_page(Page& page);
  void sweep_class(SizeClass& size_class);
  void sweep_page(SizeClass& size_class);
  void sweep_large_object();

  // One countdown serves the collector and the observer, so an allocation makes a single test.
  std::int64_t budget_ = kNever;
  std::array<FreeCell*, kClassCount> free_cells_{};
  std::uint64_t limit_ = kNever;  // the total at which the budget is zero
  // While counting, the budget stays at zero, so that every allocation exceeds it. Up to this total
  // nothing else is due. Zero when not counting.
  std::uint64_t only_count_until_ = 0;
  std::uint64_t collect_at_ = kNever;
  std::uint64_t observe_at_ = kNever;
  std::uint64_t freed_bytes_ = 0;
  HeapObserver* observer_ = nullptr;
  bool observing_frees_ = false;
  bool counting_ = false;

  Vm& vm_;
  std::array<SizeClass, kClassCount> classes_;
  std::uint64_t recent_classes_ = 0;  // a bit for each that may have recent pages
  List<LargeObject> recent_large_objects_;
  List<LargeObject> large_objects_;
  List<LargeObject> unswept_large_objects_;
  std::size_t internal_bytes_;
  std::size_t held_bytes_ = 0;  // in large objects and pages, so what is lent counts twice
  std::size_t unswept_bytes_ = 0;
  std::int64_t sweep_work_left_ = 0;
  std::size_t empty_page_bytes_ = 0;
  std::size_t sparse_page_bytes_ = 0;
};

}  // namespace perilune
