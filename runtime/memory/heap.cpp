#include "runtime/memory/heap.h"

#include <algorithm>

#include "runtime/vm.h"

namespace perilune {
namespace {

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

Heap::Heap(Vm& vm, Allocator source) : allocator(source), vm_(vm), internal_bytes_(sizeof(Vm)) {
  budget_ -= static_cast<std::int64_t>(sizeof(Vm));
}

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

void* Heap::try_allocate_internal(std::size_t size) {
  void* block = try_resize_block(nullptr, 0, size, AllocationType::Internal);
  if (block != nullptr) internal_bytes_ += size;
  return block;
}

void* Heap::allocate_internal(std::size_t size) {
  return insist(vm_, size, [&] { return try_allocate_internal(size); });
}

void* Heap::add_large_object(std::size_t size) {
  const std::size_t whole = sizeof(LargeObject) + size;
  auto* large = new (insist(vm_, whole, [&] { return allocator.allocate(whole); })) LargeObject;
  large->size = size;
  recent_large_objects_.push_back(*large);
  held_bytes_ += whole;
  return large->object();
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

}  // namespace perilune
