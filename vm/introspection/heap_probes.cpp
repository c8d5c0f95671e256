#include "vm/introspection/heap_probes.h"

#include <algorithm>
#include <utility>

namespace perilune::introspection {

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
  gap_ = profiler_.collecting() ? profiler_.allocation_gap() : Heap::kNever;
  vm_.heap.observe(this, counts_ ? 0 : gap_, profiler_.running() && config.live_heap);
}

profiler::HeapActivity HeapProbes::take_activity() {
  const Heap& heap = vm_.heap;
  const std::uint64_t allocated = heap.allocated_bytes();
  return {.allocated_bytes = allocated - std::exchange(allocated_before_, allocated),
          .freed_bytes = heap.freed_bytes() - std::exchange(freed_before_, heap.freed_bytes()),
          .cycles = std::exchange(cycles_, 0),
          .peak_bytes = std::max(std::exchange(peak_bytes_, 0), heap.bytes_in_use())};
}

[[gnu::noinline]] profiler::SiteCounter& HeapProbes::find_site(AllocationType type) {
  Place place = stack_.innermost_place();
  if (compiling_frame_ == vm_.thread->depth()) place.function = profiler::FunctionId::Compiler;
  return profiler_.site_counter(place.function, place.where, static_cast<profiler::TypeId>(type));
}

// Nearly all allocations are made by a Lua instruction, or by a C function that one called.
inline profiler::SiteCounter& HeapProbes::site(AllocationType type) {
  const Frame* frame = vm_.thread->frame;
  auto key = static_cast<std::uint64_t>(type);
  if (frame->kind == FrameKind::Native) {
    key |= reinterpret_cast<std::uintptr_t>(native_function_of(frame->function())) << 4;
    --frame;
  }
  if (!frame->is_lua() || compiling_frame_ != kNoFrame) [[unlikely]] {
    return find_site(type);
  }
  const std::uintptr_t hash = (reinterpret_cast<std::uintptr_t>(frame->pc) >> 4) + (key * 101);
  RecentSite& recent = recent_sites_[hash % recent_sites_.size()];
  if (recent.pc != frame->pc || recent.native_and_type != key) [[unlikely]] {
    Prototype& prototype = frame->prototype();
    prototype.probe_data = this;
    recent = {frame->pc, key, &find_site(type)};
  }
  return *recent.counter;
}

std::size_t HeapProbes::allocated(const void* address, std::size_t size, AllocationType type) {
  const auto type_id = static_cast<profiler::TypeId>(type);
  if (!counts_) return profiler_.allocated(nullptr, type_id, address, size);
  profiler::SiteCounter& counter = site(type);
  counter.add(size);
  gap_ = size <= gap_ ? gap_ - size : profiler_.allocated(&counter, type_id, address, size);
  return 0;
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
  if (std::exchange(sites_are_stale_, false)) recent_sites_ = {};
  if (!profiler_.collecting()) return;
  if (cycle_finished) ++cycles_;
  profiler_.end_gc_pause(static_cast<std::uint8_t>(phase));
}

}  // namespace perilune::introspection
