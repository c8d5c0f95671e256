// A stack that was read from outside the program's thread. No function can be defined from there,
// so a frame has either an id that the profiler knows, or a description.
#pragma once

#include "profiler/core/profile.h"

namespace perilune::profiler {

struct PeekedFrame {
  FunctionId id = FunctionId::None;
  Function function{};
  std::uint32_t line = 0;
};

using PeekedStack = std::vector<PeekedFrame>;  // Innermost first.

class StackPeeker {
 public:
  // From any thread. If the program moves meanwhile the result may be nonsense, but no harm is
  // done.
  [[nodiscard]] virtual PeekedStack peek_stack() const = 0;
  // See `Engine::catch_up_from_outside`.
  virtual bool catch_up(bool /*is_last*/) noexcept { return true; }

 protected:
  ~StackPeeker() = default;
};

}  // namespace perilune::profiler
