// Zones: frames that a program opens and closes itself. Each belongs to the coroutine that opened
// it, so it is on no stack while that is suspended.
#pragma once

#include "absl/container/flat_hash_map.h"
#include "profiler/core/stack_walk.h"
#include "profiler/engine/store/store.h"
#include "profiler/engine/tracer.h"

namespace perilune::profiler {

struct ZoneTime {
  FunctionId zone = FunctionId::None;
  Nanoseconds time_ns = 0;
};

class Zones {
 public:
  // In one coroutine. Real nesting stays far below it; zones that are never closed reach it.
  static constexpr std::size_t kMaxOpen = 256;

  Zones(Store& store, Tracer& tracer, StackWalk& walk)
      : store_(store), tracer_(tracer), walk_(walk) {}

  ZoneToken open(FunctionId function) noexcept;
  // Also closes the zones opened inside it. A token that is not open is ignored.
  void close(ZoneToken token) noexcept;

  // Drops zones without closing them.
  void drop(Coroutine& coroutine);
  void drop_all();
  // The ring has been emptied, so open zones must leave no exits in it.
  void forget_events();

  // The time since the last call in each zone that closed outside any coroutine, where nothing can
  // have suspended it. Mode `trace` has none, since its tree is as exact.
  std::vector<ZoneTime> take_times(Nanoseconds now);

 private:
  void add_time(const Coroutine& owner, Nanoseconds now) noexcept;

  Store& store_;
  Tracer& tracer_;
  StackWalk& walk_;
  absl::flat_hash_map<ZoneToken, Coroutine*> owners_;
  std::uint64_t last_token_ = 0;
  absl::flat_hash_map<FunctionId, Nanoseconds> times_;
  Nanoseconds times_since_ = 0;
};

}  // namespace perilune::profiler
