#include "vm/probes/heap_probes.h"

#include <algorithm>
#include <utility>

namespace perilune::probes {

std::vector<std::string> allocation_type_names() {
  return {"table",    "table_storage", "string", "closure", "upvalue",
          "userdata", "coroutine",     "stack",  "code",    "internal"};
}

std::vector<std::string> pause_phase_names() {
  return {"sweep", "mark", "atomic", "minor", "full"};
}

void HeapProbes::follow_profiler() {
  const profiler::Config& config = profiler_.config();
  counts_ = profiler_.collecting(profiler::Mode::Count) && config.track_allocations;
  vm_.heap.observe(*this,
                   {.gap = profiler_.collecting() ? profiler_.allocation_gap() : Heap::kNever,
                    .counts = counts_,
                    .frees = profiler_.running() && config.live_heap});
}

profiler::HeapActivity HeapProbes::take_activity() {
  const Heap& heap = vm_.heap;
  const std::uint64_t allocated = heap.allocated_bytes();
  return {.allocated_bytes = allocated - std::exchange(allocated_before_, allocated),
          .freed_bytes = heap.freed_bytes() - std::exchange(freed_before_, heap.freed_bytes()),
          .cycles = std::exchange(cycles_, 0),
          .peak_bytes = std::max(std::exchange(peak_bytes_, 0), heap.bytes_in_use()),
          .bytes_in_use = heap.bytes_in_use()};
}

// Nearly all allocations are made by a Lua instruction, or by a C function that one called. The
// `pc` of other frames is in no site's key.
[[gnu::always_inline]] inline HeapProbes::SiteKey HeapProbes::key_of(AllocationType type) const {
  const Frame* frame = vm_.thread->frame;
  auto native_and_type = static_cast<std::uint64_t>(type);
  if (frame->kind == FrameKind::Native) {
    native_and_type |= reinterpret_cast<std::uintptr_t>(native_function_of(frame->function())) << 4;
    --frame;
  }
  return {frame->pc, native_and_type};
}

[[gnu::always_inline]] inline HeapProbes::RecentSite& HeapProbes::slot_of(SiteKey key) {
  const std::uintptr_t hash =
      (reinterpret_cast<std::uintptr_t>(key.pc) >> 4) + (key.native_and_type * 129);
  return recent_sites_[hash];
}

[[gnu::always_inline]] inline profiler::SiteCounter* HeapProbes::recent_counter(
    AllocationType type) {
  const SiteKey key = key_of(type);
  const RecentSite& recent = slot_of(key);
  return recent.key == key && compiling_frame_ == kNoFrame ? recent.counter : nullptr;
}

void HeapProbes::count(std::size_t size, AllocationType type, CounterCache* cache) {
  profiler::SiteCounter* counter = recent_counter(type);
  if (counter == nullptr) [[unlikely]] {
    count_at_new_site(size, type);
    return;
  }
  counter->add(size);
  if (cache != nullptr) *cache = counter;
}

std::size_t HeapProbes::allocated(const void* address, std::size_t size, AllocationType type,
                                  std::size_t gap_left) {
  profiler::SiteCounter* counter = counts_ ? recent_counter(type) : nullptr;
  if (counter != nullptr) {
    counter->add(size);
  } else if (counts_) {
    counter = &count_at_new_site(size, type);
  }
  return profiler_.allocated(counter, static_cast<profiler::TypeId>(type), address, size, gap_left);
}

[[gnu::noinline]] profiler::SiteCounter& HeapProbes::count_at_new_site(std::size_t size,
                                                                       AllocationType type) {
  Place place = stack_.innermost_place();
  if (compiling_frame_ == vm_.thread->depth()) place.function = profiler::FunctionId::Compiler;
  profiler::SiteCounter& counter =
      profiler_.site_counter(place.function, place.where, static_cast<profiler::TypeId>(type));
  const Frame* frame = vm_.thread->frame;
  if (frame->kind == FrameKind::Native) --frame;
  if (frame->is_lua() && compiling_frame_ == kNoFrame) {
    frame->prototype().has_counted_sites = true;
    recent_sites_.note_miss();
    slot_of(key_of(type)) = {key_of(type), &counter};
  }
  counter.add(size);
  return counter;
}

void HeapProbes::freed(const void* address, std::size_t /*size*/) { profiler_.freed(address); }

// Other code may be loaded at the same address.
void HeapProbes::prototype_freed(Prototype& /*prototype*/) { sites_are_stale_ = true; }

void HeapProbes::thread_freed(Thread& thread) { stack_.release_coroutine(thread); }

void HeapProbes::pause_began() {
  if (!profiler_.collecting()) return;
  peak_bytes_ = std::max(peak_bytes_, vm_.heap.bytes_in_use());
  profiler_.begin_gc_pause();
}

void HeapProbes::pause_ended(PausePhase phase, bool cycle_finished) {
  if (std::exchange(sites_are_stale_, false)) recent_sites_.clear();
  if (!profiler_.collecting()) return;
  if (cycle_finished) ++cycles_;
  profiler_.end_gc_pause(static_cast<std::uint8_t>(phase));
}

}  // namespace perilune::probes
