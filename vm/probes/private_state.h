// A Lua state for the profiler's own use, which no program sees and PERILUNE_OPTIONS leaves alone.
#pragma once

#include <string_view>

#include "runtime/vm.h"

namespace perilune::probes {

class PrivateState {
 public:
  // Throws `bad_alloc`.
  PrivateState();
  PrivateState(const PrivateState&) = delete;
  PrivateState& operator=(const PrivateState&) = delete;
  ~PrivateState();

  // These are false if memory ran out. `run` leaves the chunk's results on the stack.
  [[nodiscard]] bool open_libraries() const;
  [[nodiscard]] bool run(std::string_view code) const;

  [[nodiscard]] lua_State* state() const { return state_; }
  [[nodiscard]] Vm& vm() const { return *Thread::of(state_).vm; }

 private:
  lua_State* state_;
};

}  // namespace perilune::probes
