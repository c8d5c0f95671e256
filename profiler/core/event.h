// One entry of the event ring. Events are small, of one size, and carry ids instead of names, so
// a ring that has wrapped still decodes.
#pragma once

#include <cstdint>
#include <string_view>

#include "profiler/core/ids.h"

namespace perilune::profiler {

// Captures store these numbers: add new kinds at the end.
enum class EventKind : std::uint8_t {
  FunctionEnter,
  FunctionExit,    // value: the call's raw duration.
  Allocation,      // value: bytes. detail: the TypeId.
  GcPause,         // value: its length, from the timestamp on. detail: index of its phase.
  TailCall,        // function: the callee.
  ThunkForced,     // function: the thunk's body.
  ClosureCreated,  // function: the definition.
  ClosureApplied,
  RuntimeError,  // function: the one that raised it. value: the line, or 0.
  // The kinds above are the ones that `event_counts` counts.
  Sample,  // value: the wall time it stands for, which ends at the timestamp.
  ZoneEnter,
  ZoneExit,    // value: the zone's raw duration.
  TaskSwitch,  // From here on, coroutine `value` of the group `task` runs; 0 is none.
  FrameMark,   // value: index of the frame that ends here.
};
inline constexpr std::size_t kCountedEventKinds = index_of(EventKind::RuntimeError) + 1;
inline constexpr std::size_t kEventKinds = index_of(EventKind::FrameMark) + 1;

// Enters and exits nest strictly within a coroutine, and the TaskSwitch before them says whose
// they are. An exit whose enter has been evicted still has its duration.
struct Event {
  Nanoseconds timestamp_ns = 0;  // From the start of the profile.
  std::int64_t value = 0;
  FunctionId function = FunctionId::None;
  NodeId stack = NodeId::Root;  // In the profile's tree; the root where it is not known.
  TaskId task = TaskId::Main;   // Set for TaskSwitch only.
  WorkerId worker{};
  EventKind kind = EventKind::FunctionEnter;
  std::uint8_t detail = 0;

  friend bool operator==(const Event&, const Event&) = default;
};

// "function_enter", "gc_pause" and so on.
std::string_view event_kind_name(EventKind kind);

}  // namespace perilune::profiler
