// Picks out of a machine stack the frames that are inside a builtin. The others are the runtime's,
// which called the builtin, and the host's, which called the runtime.
#pragma once

#include <cstdint>
#include <span>

#include "profiler/native/unwinder.h"

namespace perilune::profiler {

// It is made on the thread that the stacks were caught on, when their sample is taken.
class BuiltinFrames {
 public:
  // `interpreter` is any address in the object file that calls builtins, or null for our own.
  BuiltinFrames(Unwinder& unwinder, const void* builtin, const void* interpreter);

  // Innermost first. There are none for a stack that was caught just before or after the builtin.
  std::span<const MachineFrame> within(const MachineStack& stack);

 private:
  using Frames = std::span<const MachineFrame>;

  [[nodiscard]] bool shares_object(MachineFrame frame, std::uintptr_t address) const;
  [[nodiscard]] bool is_runtimes(MachineFrame frame) const;
  Frames after_tail_call(const MachineStack& stack);
  bool is_still_running(Frames outermost);

  Unwinder& unwinder_;
  std::uintptr_t builtin_;
  std::uintptr_t interpreter_;
  MachineStack present_{};  // Empty until it is needed.
};

}  // namespace perilune::profiler
