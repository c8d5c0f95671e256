// The exact counts of mode `count`: calls by caller, and the rarer events.
#pragma once

#include <tuple>

#include "profiler/core/call_counter.h"
#include "profiler/engine/store/counter_table.h"
#include "profiler/engine/store/store.h"

namespace perilune::profiler {

class CallCounts {
 public:
  explicit CallCounts(Store& store) : edges_(store.mutex, store.losses) {}

  CallCounter& counter(FunctionId caller, FunctionId callee, bool is_tail_call) noexcept {
    return edges_[{caller, callee, is_tail_call}];
  }
  void count(EventKind kind) { events_[index_of(kind)] += 1; }

  // The caller holds the lock for these. `profile` has a record for each function, at its id.
  void clear();
  void copy_to(Profile& profile) const;

 private:
  struct EdgeRow : CallCounter {
    using Key = std::tuple<FunctionId, FunctionId, bool>;
    explicit EdgeRow(const Key& ends) : edge(ends) {}
    Key edge;  // The caller, the callee, and whether by a tail call.
  };

  CounterTable<EdgeRow> edges_;
  std::array<Relaxed<std::uint64_t>, kCountedEventKinds> events_{};
};

}  // namespace perilune::profiler
