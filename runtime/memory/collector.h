// The garbage collector: mark and sweep, in one of two modes.
//
// Incremental: a cycle is spread over many short steps, paced by allocation. While it marks, a
// barrier marks whatever is stored into a marked object.
//
// Generational: marks stay between collections, so a marked object is an old one, and a minor
// collection marks and sweeps only what has been allocated since the last. The barrier is always
// on, and has old objects that were written to scanned again. Collections are not split into steps.
//
// The collector only queues finalizers; the interpreter calls them.
#pragma once

#include <boost/intrusive/slist.hpp>
#include <cstddef>
#include <cstdint>

#include "runtime/memory/finalizer_queue.h"
#include "runtime/memory/heap.h"
#include "runtime/memory/marker.h"
#include "runtime/thread.h"

namespace perilune {

// As `collectgarbage` sets them. The multipliers and the pause are percentages.
struct CollectorSettings {
  int pause = 200;
  int step_multiplier = 100;
  int step_size_log2 = 13;
  int minor_multiplier = 20;
  int major_multiplier = 100;
};

using ThreadList = boost::intrusive::slist<
    Thread, boost::intrusive::member_hook<Thread, decltype(Thread::siblings), &Thread::siblings>>;

class Collector {
 public:
  Collector(Vm& vm, Heap& heap);

  // Call one of these after storing a reference in any object but a thread.
  void barrier(Object* owner, const Value& stored) {
    if (needs_barrier(owner, stored)) [[unlikely]]
      record_store(owner, stored.object());
  }
  void barrier(Object* owner, Object* stored) {
    if (is_guarded(owner) && stored->mark != guarded_mark_) [[unlikely]]
      record_store(owner, stored);
  }
  // After moving values about within a table's array.
  void barrier(Table* owner, const Value* first, const Value* last) {
    if (phase_ != Phase::Marking) return;
    for (; first != last; ++first) barrier(owner, *first);
  }
  bool is_guarded(const Object* owner) const { return owner->mark == guarded_mark_; }
  bool needs_barrier(const Object* owner, const Value& stored) const {
    return stored.is_object() && is_guarded(owner) && stored.object()->mark != guarded_mark_;
  }
  void table_rearranged(const Table* table) { marker_.table_rearranged(table); }
  // For an interned string that has been found again.
  void revive(String* string) const {
    if (phase_ == Phase::Sweeping) string->mark = heap_.live_mark;
  }

  // For these three, every thread's `top` must be exact. They may move stacks.
  // Does the work that is due when Heap::collection_due.
  void step();
  // As `collectgarbage("step")`; true if a cycle ended.
  bool step_on_request(std::size_t bytes);
  void collect_all();

  // For the heap. The first is false if collecting is impossible now.
  bool collect_in_emergency();
  void sweep_for(std::size_t cell_size);

  // Has the object finalized once it is unreachable. Raises when memory runs out.
  void watch(Object* object);
  FinalizerQueue& finalizers() { return finalizers_; }
  void add_thread(Thread& thread) { threads_.push_front(thread); }
  ThreadList& threads() { return threads_; }

  bool generational() const { return generational_; }
  void set_generational(bool generational);
  // A small heap grows by twice its size between cycles, so that a host can have thousands. A
  // process with a single state is better off with fewer cycles.
  void favour_speed();
  // What a small heap may grow by between cycles, which is also a measure for caches.
  std::uint64_t least_growth() const { return least_growth_; }
  bool running() const { return running_; }
  void set_running(bool running);

  // Nothing is freed between two changes of this count that was allocated between them.
  std::uint64_t marks_finished() const { return marks_finished_; }
  const Value* live_top(const Thread& thread) const;
  // Whether to collect and move the stacks at every chance, to bring out faults in the VM.
  bool stressed() const { return stressed_; }

  CollectorSettings settings;
  // While this is not zero nothing is collected, even in an emergency.
  int holds = 0;

 private:
  enum class Phase : std::uint8_t { Idle, Marking, Sweeping };
  class Pause;

  void record_store(Object* owner, Object* stored);
  void set_phase(Phase phase);

  void start_marking();
  void finish_marking();
  void settle_threads();
  void finish_sweep();
  void run_incremental(std::size_t allocated, Pause& pause);
  void run_minor();
  void run_major();

  // In runtime/memory/collector_pacing.cpp.
  std::size_t step_bytes() const;
  std::size_t work_for(std::size_t allocated) const;
  bool major_due() const;
  void plan_next_cycle(bool whole_heap);
  void schedule();

  std::uint8_t guarded_mark_ = Heap::kImpossibleMark;  // the live mark, while the barrier is on
  Phase phase_ = Phase::Idle;
  bool generational_ = false;
  bool running_ = false;
  bool emergency_ = false;
  bool stressed_ = false;
  bool favours_speed_ = false;
  int root_rescans_ = 0;
  std::uint64_t marks_finished_ = 0;

  // Points in Heap::allocated_bytes.
  std::uint64_t paid_until_ = 0;  // the incremental work for earlier allocations is done
  std::uint64_t marked_at_ = 0;
  std::uint64_t major_at_ = 0;
  std::uint64_t cycle_at_ = 0;
  std::uint64_t earliest_cycle_at_ = 0;

  std::uint64_t least_growth_ = 0;
  std::uint64_t resurrected_bytes_ = 0;
  std::uint64_t live_after_major_ = 0;
  std::uint64_t live_after_cycle_ = 0;

  Vm& vm_;
  Heap& heap_;
  Marker marker_;
  FinalizerQueue finalizers_;
  ThreadList threads_;
};

}  // namespace perilune
