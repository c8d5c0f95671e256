// What the profiler keeps about one stack of the program.
#pragma once

#include <array>
#include <boost/intrusive/list_hook.hpp>
#include <memory>
#include <string>
#include <vector>

#include "profiler/engine/store/call_tree.h"
#include "profiler/engine/store/function_table.h"

namespace perilune::profiler {

// Time inside one run of a zone: at a stack that was sampled, or suspended if it has no node.
struct ZoneSpending {
  const CallTree::Node* node = nullptr;
  SourceLine where{};
  Nanoseconds wall_ns = 0;
  Nanoseconds cpu_ns = 0;
};

// What most runs of a zone are too short to have.
struct ZoneDetails {
  std::string text;
  std::vector<ZoneSpending> spent;
  Nanoseconds sampled_ns = 0;
  Nanoseconds gc_ns = 0;
};

struct WaitCounter {
  using Key = std::pair<FunctionId, std::uint32_t>;
  explicit WaitCounter(Key line) : key(line) {}
  Key key;
  Relaxed<std::uint64_t> count;
  Relaxed<Nanoseconds> total_ns, max_ns;
};

struct OpenZone {
  struct Anchor {
    FunctionId function = FunctionId::None;
    StackPosition position = 0;
  };

  OpenZone(FunctionId zone, ZoneToken its_token) : function(zone), token(its_token) {}

  FunctionId function;
  ZoneToken token;
  Nanoseconds start_ns = -1;  // Negative if the ring has no event for its start.
  // The innermost frames when it was opened. It may outlive some, as when a function returns the
  // zone to its caller, and stands on the first that is still there.
  static constexpr std::size_t kAnchors = 4;
  std::array<Anchor, kAnchors> anchors{};
  std::uint8_t anchor_count = 0;
  SourceLine opened_at{};
  Nanoseconds began = -1;  // In running time. Negative if its run is not counted.
  Nanoseconds suspended_before = 0;
  Nanoseconds others_hogging_before = 0;
  std::unique_ptr<ZoneDetails> details{};
};

// An open call or zone in `trace`.
struct TracedCall {
  // A call's key is four times its position. A zone's is that of the call it stands on, plus
  // kZoneKey. kCarefulKey marks a call that the quick probe can't end: it is not timed, its node is
  // not its function's, or its exit uncovers a zone that was closed beneath it.
  static constexpr std::uint32_t kCarefulKey = 1;
  static constexpr std::uint32_t kZoneKey = 2;
  static std::uint32_t key_of(StackPosition position) { return position * 4; }

  enum Flag : std::uint32_t {
    kRecorded = 1,  // The ring has its enter.
    kFirst = 2,     // The outermost call of its function in its coroutine.
    kUntimed = 4,   // Its start was not seen.
  };
  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool is_zone() const { return (key & kZoneKey) != 0; }

  CallTree::Node* node = nullptr;
  FunctionEntry* entry = nullptr;
  Nanoseconds start = 0;  // On its coroutine's clock.
  Nanoseconds raw_start = 0;
  // Set for those with kFirst, which are linked by `outer_first`.
  Coroutine* outer_holder = nullptr;
  std::uint32_t outer_first = 0;
  std::uint32_t key = 0;
  std::uint32_t flags = 0;
  ZoneToken zone = ZoneToken::None;  // Set for zones only; None again once closed.
};

struct TraceStack {
  std::vector<TracedCall> frames;  // A buffer. Entry 0 stands for the resumer's stack.
  std::uint32_t top = 0;
  std::uint32_t innermost_first = 0;
  Nanoseconds time_suspended = 0;
  Nanoseconds suspended_at = 0;
  bool is_current = false;  // False if calls may have been missed.
};

struct TaskFigures {
  Relaxed<bool> has_run;
  Relaxed<std::uint64_t> resumes;
  Relaxed<Nanoseconds> run_ns, longest_run_ns;
  Nanoseconds this_run_ns = 0;
};

class Coroutine : public boost::intrusive::list_base_hook<> {
 public:
  std::int64_t number = 0;  // 0 for the main one.
  Relaxed<TaskId> task = TaskId::Main;
  bool is_active = false;  // Running, or waiting for one that it resumed.
  Coroutine* resumer = nullptr;
  TaskFigures figures;
  // These times are running times. The first is negative unless it was seen to yield.
  Nanoseconds yielded_at = -1;
  Nanoseconds suspended_ns = 0;
  Nanoseconds hogging_ns = 0;       // Its part of `Store::hogging_ns`.
  WaitCounter* waits_at = nullptr;  // A runtime sets this before each yield.
  TraceStack trace;
  std::vector<OpenZone> zones;  // Outermost first.
};

}  // namespace perilune::profiler
