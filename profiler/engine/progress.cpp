// The part of Engine that tells how far a run has got, for those who cut it into frames.
#include <algorithm>

#include "profiler/engine/engine.h"

namespace perilune::profiler {

Progress Engine::progress() const {
  const std::lock_guard lock(store_.mutex);
  return {.now = store_.clock.now(),
          .gc_ns = gc_.total_ns(),
          .allocated_bytes = gc_.allocated_bytes(),
          .heap_bytes = gc_.heap_bytes(),
          .generation = generation_};
}

void Engine::note_heap() noexcept {
  if (!collecting() || pause_depth_ != 0) return;
  const HeapActivity activity = runtime_.take_heap_activity();
  const std::lock_guard lock(store_.mutex);
  gc_.add(activity, store_.clock.now());
}

void Engine::begin_heap_reading() {
  const std::lock_guard lock(store_.mutex);
  gc_.begin_reading();
}

void Engine::record_frame_mark(std::uint64_t index, Nanoseconds now) noexcept {
  store_.ring.push({.timestamp_ns = now,
                    .value = static_cast<std::int64_t>(index),
                    .kind = EventKind::FrameMark});
}

Nanoseconds Engine::unfinished_ns() const {
  if (!collecting() || config().mode == Mode::Metrics) return 0;
  Nanoseconds owed = 0;
  if (!store_.traces()) {
    if (sample_pending() && runtime_.is_inside()) owed = sampler_.remainder().times.wall;
  } else if (tracer_.cursor().id != NodeId::Root) {
    owed = store_.clock.running().wall - store_.clock.running_at(tracer_.last_charge());
  }
  return owed > kUnfinishedAfter ? owed : 0;
}

// The program takes a sample before its stack changes, so without one the stack stood still.
PeekedStack Engine::peek_unfinished_call() const {
  const std::uint64_t before = activity_;
  const auto is_stuck = [&] {
    const std::lock_guard lock(store_.mutex);
    return unfinished_ns() > 0 && sample_pending() && activity_ == before;
  };
  if (peeker_ == nullptr || !is_stuck()) return {};
  PeekedStack stack = peeker_->peek_stack();
  if (!is_stuck()) stack.clear();
  return stack;
}

TreeChanges Engine::follow_tree(TreeFollower& follower) const {
  const std::lock_guard lock(store_.mutex);
  return {follower.take(store_), unfinished_ns()};
}

}  // namespace perilune::profiler
