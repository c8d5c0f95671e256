// Zones: frames that a program opens and closes itself. Each belongs to the coroutine that opened
// it, so it is on no stack while that is suspended.
#pragma once

#include "profiler/core/hash_table.h"
#include "profiler/core/stack_walk.h"
#include "profiler/engine/store/store.h"
#include "profiler/engine/tracer.h"
#include "profiler/engine/zone_log.h"

namespace perilune::profiler {

struct ZoneTime {
  FunctionId zone = FunctionId::None;
  Nanoseconds time_ns = 0;
};

class Zones {
 public:
  // In one coroutine. Real nesting stays far below it; zones that are never closed reach it.
  static constexpr std::size_t kMaxOpen = 256;
  static constexpr std::size_t kMaxTextBytes = 256;

  Zones(Store& store, Tracer& tracer, StackWalk& walk)
      : store_(store), tracer_(tracer), walk_(walk) {}

  ZoneToken open(FunctionId function) noexcept;
  // Also closes the zones opened inside it. A token that is not open is ignored.
  void close(ZoneToken token) noexcept;

  // Describes this run of the innermost open zone, if there is one.
  void set_text(std::string_view text) noexcept;
  // Adds to the zones on the stack that was last walked.
  void note_sample(const CallTree::Node& node, Times times) noexcept {
    if (store_.has_open_zones) add_to_open_zones(node, times);
  }
  // For a runtime that tells of no switches: the running coroutine has just been resumed.
  void note_resume() noexcept;
  [[nodiscard]] const ZoneLog& log() const { return log_; }

  // Some samples do this too, in case the profile is ended from outside.
  void look_for_overdue_run() noexcept;

  // Drops zones without closing them.
  void drop(Coroutine& coroutine);
  void drop_all();
  // The ring has been emptied, so open zones must leave no exits in it. The caller holds the lock.
  void forget_events();

  // The time since the last call in each zone that closed outside any coroutine, where nothing can
  // have suspended it. Mode `trace` has none, since its tree is as exact.
  std::vector<ZoneTime> take_times(Nanoseconds now);

 private:
  Coroutine* owner_of(ZoneToken token) const;
  void forget_owner(ZoneToken token);
  void for_each_owner(auto visit);
  void clear_times(Nanoseconds now);
  void add_to_open_zones(const CallTree::Node& node, Times times) noexcept;
  void add_time(const Coroutine& owner, Nanoseconds now) noexcept;

  Store& store_;
  Tracer& tracer_;
  StackWalk& walk_;
  ZoneLog log_{store_};
  HashMap<ZoneToken, Coroutine*> owners_;
  // The owner of `last_token_`, while that is open. Most zones close before another opens, and so
  // never enter `owners_`.
  Coroutine* last_owner_ = nullptr;
  ZoneToken last_token_ = ZoneToken::None;
  HashMap<FunctionId, Nanoseconds> times_;
  std::pair<const FunctionId, Nanoseconds>* last_time_ = nullptr;  // An entry of those.
  Nanoseconds times_since_ = 0;
  Nanoseconds until_next_look_ = 0;
};

}  // namespace perilune::profiler
