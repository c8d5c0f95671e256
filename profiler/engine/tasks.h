// Coroutines: which of them are active, and their figures by name.
//
// A coroutine keeps its own figures until it is released, so it may be renamed at any time.
#pragma once

#include <boost/intrusive/list.hpp>
#include <deque>
#include <string_view>

#include "profiler/core/hash_table.h"
#include "profiler/core/stack_walk.h"
#include "profiler/engine/store/coroutine.h"
#include "profiler/engine/store/counter_table.h"
#include "profiler/engine/store/store.h"
#include "profiler/engine/tracer.h"

namespace perilune::profiler {

class Tasks {
 public:
  Tasks(Store& store, Tracer& tracer, Coroutine& main, StackWalk& walk);
  ~Tasks();

  // For a new profile. The caller holds the lock.
  void clear();

  Coroutine* create(FunctionId body) noexcept;
  void release(Coroutine& coroutine, Nanoseconds now) noexcept;
  void rename(Coroutine& coroutine, std::string_view name) noexcept;

  // Switches are followed from `attach`, which finds out what is running, until `detach`.
  void attach() noexcept;
  void detach() noexcept;
  void switch_to(Coroutine& target) noexcept;
  // Brings the running coroutine's figures up to date.
  void settle(Nanoseconds now);

  WaitCounter& wait_counter(SourceLine where) noexcept {
    return waits_[{where.function, where.line}];
  }

  // The caller holds the lock.
  void copy_to(Profile& profile) const;

 private:
  TaskId group_named(std::string_view name) noexcept;
  TaskId group_of(FunctionId body) noexcept;
  void switch_carefully(Coroutine& target) noexcept;
  void run_until(Nanoseconds time);
  void link(Coroutine& coroutine);
  void unlink();
  void end_wait(Coroutine& coroutine, Nanoseconds time);
  bool push(Coroutine& coroutine);
  void pop();
  void record_switch(const Coroutine& coroutine, Nanoseconds now);
  void end_suspended(Coroutine& coroutine, Nanoseconds now);

  Store& store_;
  Tracer& tracer_;
  Coroutine& main_;
  StackWalk& walk_;
  boost::intrusive::list<Coroutine> coroutines_;
  std::deque<Task> groups_{Task{.name = "(main)"}, Task{.name = "(other)"}};
  HashMap<std::string_view, TaskId> by_name_;
  HashMap<FunctionId, TaskId> by_body_;
  CounterTable<WaitCounter> waits_{store_.mutex, store_.losses};
  std::int64_t last_number_ = 0;
  Coroutine* running_ = nullptr;  // Null while detached.
  Nanoseconds settled_until_ = 0;
};

}  // namespace perilune::profiler
