#include "runtime/memory/collector.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/vm.h"

namespace perilune {
namespace {

// An old table with more slots than this is not scanned again for one store.
constexpr std::uint32_t kMaxRescannedSlots = 128;
// What became reachable from the stacks during marking is marked in steps too, up to this many
// times, so that little is left for the one step that can't be split.
constexpr int kMaxRootRescans = 4;
// Sweeping this much takes some tens of microseconds, so it is not worth splitting.
constexpr std::size_t kQuickSweepBytes = std::size_t{1} << 20;
// What an allocation sweeps when it finds no room.
constexpr std::size_t kLazySweepBytes = std::size_t{128} << 10;
// The most allocation that one step makes up for; the rest is left to the following ones.
constexpr std::size_t kMaxStepsAtOnce = 2;

}  // namespace

// Brackets collector work for the observer, and keeps it from nesting.
class Collector::Pause {
 public:
  explicit Pause(Collector& collector) : collector_(collector) {
    ++collector_.holds;
    if (HeapObserver* observer = collector_.heap_.observer()) observer->pause_began();
  }
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause() {
    collector_.schedule();
    --collector_.holds;
    if (HeapObserver* observer = collector_.heap_.observer())
      observer->pause_ended(phase, finished);
  }

  void finish(PausePhase whole_collection) {
    phase = whole_collection;
    finished = true;
  }

  PausePhase phase = PausePhase::Sweep;
  bool finished = false;

 private:
  Collector& collector_;
};

Collector::Collector(Vm& vm, Heap& heap)
    : vm_(vm), heap_(heap), marker_(vm, heap), finalizers_(heap) {
#ifdef PERILUNE_STRESS
  const char* stress = std::getenv("PERILUNE_STRESS");
  stressed_ = stress != nullptr && stress[0] == '1';
#endif
  plan_next_cycle(true);
}

void Collector::set_phase(Phase phase) {
  phase_ = phase;
  guarded_mark_ =
      generational_ || phase == Phase::Marking ? heap_.live_mark : Heap::kImpossibleMark;
}

void Collector::record_store(Object* owner, Object* stored) {
  bool rescan = generational_;
  if (rescan && owner->tag == Tag::Table) {
    const auto& table = *static_cast<Table*>(owner);
    const std::uint32_t entries = table.is_dictionary() ? table.dictionary->used : 0;
    rescan = table.array_capacity + entries <= kMaxRescannedSlots || marker_.is_weak(table);
  }
  if (rescan) {
    marker_.defer(owner);
  } else {
    marker_.mark(stored);
  }
}

void Collector::step() {
  if (holds > 0 || !running_) return heap_.collect_after(step_bytes());
  const std::uint64_t allocated = heap_.allocated_bytes();
  if (phase_ == Phase::Idle && allocated < cycle_at_ && !stressed_) return schedule();

  Pause pause(*this);
  if (stressed_) {
    for (Thread& thread : threads_) thread.shrink();
  }
  if (!generational_) {
    if (phase_ == Phase::Idle) paid_until_ = std::min(allocated, cycle_at_) - step_bytes();
    const std::size_t paid = std::min(allocated - paid_until_, kMaxStepsAtOnce * step_bytes());
    paid_until_ += paid;
    run_incremental(stressed_ ? Heap::kMaxCellSize + 1024 : paid, pause);
  } else if (major_due()) {
    run_major();
    pause.finish(PausePhase::Full);
  } else {
    run_minor();
    pause.finish(PausePhase::Minor);
  }
}

bool Collector::step_on_request(std::size_t bytes) {
  // As if that much had been allocated, which may not be enough to start a cycle.
  if (bytes != 0 && phase_ == Phase::Idle && heap_.allocated_bytes() + bytes < earliest_cycle_at_) {
    earliest_cycle_at_ -= bytes;
    cycle_at_ = earliest_cycle_at_;
    schedule();
    return false;
  }
  Pause pause(*this);
  if (!generational_) {
    paid_until_ = heap_.allocated_bytes();
    run_incremental(bytes != 0 ? bytes : step_bytes(), pause);
  } else if (bytes > live_after_major_ || major_due()) {
    run_major();
    pause.finish(PausePhase::Full);
  } else {
    run_minor();
    pause.finish(PausePhase::Minor);
  }
  return pause.finished;
}

void Collector::collect_all() {
  Pause pause(*this);
  if (vm_.libraries.drop_caches != nullptr) vm_.libraries.drop_caches(vm_, vm_.libraries.data);
  run_major();
  heap_.release_empty_pages();
  if (emergency_) vm_.strings.shrink_to_fit();
  pause.finish(PausePhase::Full);
}

bool Collector::collect_in_emergency() {
  if (holds > 0) return false;
  emergency_ = true;
  collect_all();
  emergency_ = false;
  return true;
}

void Collector::sweep_for(std::size_t cell_size) {
  const Pause pause(*this);
  heap_.sweep_cells(cell_size, kLazySweepBytes);
}

void Collector::set_generational(bool generational) {
  if (generational == generational_) return;
  // The barrier needs marks that are complete or absent.
  heap_.finish_sweep();
  marker_.restore_deferred();
  generational_ = generational;
  if (generational && phase_ == Phase::Idle && marks_finished_ == 0) {
    set_phase(Phase::Idle);
  } else if (generational) {
    collect_all();
  } else {
    marker_.reset();
    set_phase(Phase::Idle);
  }
}

void Collector::run_incremental(std::size_t allocated, Pause& pause) {
  const std::size_t work = work_for(allocated);
  if (phase_ == Phase::Idle) start_marking();
  if (phase_ == Phase::Marking) {
    pause.phase = PausePhase::Mark;
    const std::uint64_t goal = marker_.visited_bytes() + work;
    if (!marker_.advance(work)) return;
    if (root_rescans_++ < kMaxRootRescans) {
      marker_.mark_roots();
      for (const Activation* each = vm_.activation; each != nullptr; each = each->outer) {
        marker_.scan_thread(*each->thread);
      }
      if (!marker_.advance(goal - std::min(goal - 1, marker_.visited_bytes()))) return;
    }
    pause.phase = PausePhase::Atomic;
    finish_marking();
    heap_.start_sweep();
    set_phase(Phase::Sweeping);
    if (heap_.unswept_bytes() > std::max(work, kQuickSweepBytes)) return;
    heap_.finish_sweep();
  }
  heap_.sweep(stressed_ ? allocated : work);
  if (!heap_.swept()) return;
  finish_sweep();
  pause.finished = true;
}

void Collector::run_minor() {
  marker_.restore_deferred();
  finish_marking();
  heap_.sweep_recent();
  plan_next_cycle(false);
}

void Collector::run_major() {
  heap_.finish_sweep();
  start_marking();
  finish_marking();
  heap_.start_sweep();
  heap_.finish_sweep();
  finish_sweep();
}

void Collector::start_marking() {
  marker_.reset();
  heap_.unmark_all();
  marker_.forget_roots();
  set_phase(Phase::Marking);
  root_rescans_ = 0;
  marker_.mark_roots();
}

// The step that can't be split.
void Collector::finish_marking() {
  marker_.mark_roots();
  finalizers_.mark_due(marker_);
  for (Thread& thread : threads_) {
    if (heap_.is_marked(&thread)) {
      marker_.scan_thread(thread);
      continue;
    }
    // It may have assigned to a captured variable since that was marked.
    for (Upvalue* open = thread.open_upvalues; open != nullptr; open = open->next_open()) {
      if (heap_.is_marked(open)) marker_.mark(*open->location);
    }
  }
  marker_.revisit_weak_tables();
  marker_.finish();
  // An object that is only alive for its finalizer leaves weak values first, and weak keys later.
  marker_.clear_weak_values();

  const std::uint64_t visited = marker_.visited_bytes();
  finalizers_.collect_unmarked(heap_, phase_ != Phase::Marking);
  if (finalizers_.any_due()) {
    finalizers_.mark_due(marker_);
    marker_.finish();
    marker_.clear_weak_values();
  }
  resurrected_bytes_ = marker_.visited_bytes() - visited;
  marker_.clear_weak_keys();
  marker_.reset();

  // In a minor collection, the old ones are all marked.
  if (phase_ == Phase::Marking || vm_.shapes.has_young())
    vm_.shapes.remove_unmarked(heap_.live_mark);
  settle_threads();
  ++marks_finished_;
  marked_at_ = heap_.allocated_bytes();
}

void Collector::settle_threads() {
  threads_.remove_if([this](const Thread& thread) {
    if (heap_.is_marked(&thread)) return false;
    if (vm_.line_probes != nullptr) vm_.line_probes->abandoning(thread, 0);
    const_cast<Thread&>(thread).close_upvalues(thread.stack);
    return true;
  });
  for (Thread& thread : threads_) {
    if (thread.frame == nullptr) continue;
    // A minor collection is too frequent to judge what a stack will need.
    if (!emergency_ && phase_ == Phase::Marking) thread.shrink();
    for (auto* slot = const_cast<Value*>(live_top(thread)); slot < thread.stack + thread.stack_size;
         ++slot) {
      slot->set_nil();
    }
  }
}

// In an emergency the running function may not have said where its registers end, and a caller may
// have values just above them.
const Value* Collector::live_top(const Thread& thread) const {
  if (!emergency_) return thread.top;
  const Frame& frame = *thread.frame;
  const Value* top = thread.top;
  if (frame.is_lua())
    top = std::max<const Value*>(top, frame.base + frame.prototype().register_count);
  return std::min<const Value*>(top + kSpareSlots, thread.stack + thread.stack_size);
}

void Collector::finish_sweep() {
  set_phase(Phase::Idle);
  vm_.strings.shrink_if_sparse();
  vm_.shapes.shrink_if_sparse();
  finalizers_.shrink_if_sparse();
  plan_next_cycle(true);
}

}  // namespace perilune
