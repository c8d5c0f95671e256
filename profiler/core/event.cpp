#include "profiler/core/event.h"

#include <array>

namespace perilune::profiler {

std::string_view event_kind_name(EventKind kind) {
  static constexpr std::array<std::string_view, kEventKinds> kNames = {
      "function_enter", "function_exit",   "allocation",      "gc_pause",      "tail_call",
      "thunk_forced",   "closure_created", "closure_applied", "runtime_error", "sample",
      "zone_enter",     "zone_exit",       "task_switch",     "frame_mark"};
  return kNames[index_of(kind)];
}

}  // namespace perilune::profiler
