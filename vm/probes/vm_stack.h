// The VM's stack as the profiler sees it.
//
// A profiler's coroutine is a resumed activation, with those that C code began on top of it by
// calling into other threads. So a frame's position is its index, plus the length of the stretches
// below it in the same coroutine.
#pragma once

#include "profiler/engine/engine.h"
#include "runtime/vm.h"
#include "vm/probes/native_functions.h"
#include "vm/probes/script_functions.h"

namespace perilune::probes {

// A function, and the innermost line of Lua at or below it.
struct Place {
  profiler::FunctionId function = profiler::FunctionId::Root;
  profiler::SourceLine where{};
};

class VmStack {
 public:
  VmStack(Vm& vm, profiler::Engine& profiler)
      : vm_(vm), profiler_(profiler), scripts_(profiler), natives_(vm, profiler) {}

  // `FunctionId::None` for a frame that profiles leave out.
  profiler::FunctionId function_of(const Frame& frame) {
    if (frame.is_lua()) [[likely]] {
      return scripts_.id_of(frame.prototype());
    }
    if (!frame.is_function()) return profiler::FunctionId::None;
    return natives_.id_of(frame.function(), &frame - 1);
  }
  profiler::FunctionId function_of(Prototype& prototype) { return scripts_.id_of(prototype); }
  // `caller` may be null.
  profiler::FunctionId function_of(const Value& function, const Frame* caller);
  NativeFunctions& natives() { return natives_; }
  [[nodiscard]] const NativeFunctions& natives() const { return natives_; }
  void hide(NativeFunction function) { natives_.hide(function); }

  void walk(profiler::StackWalk& walk);
  Place innermost_place();
  profiler::FunctionId innermost_function();

  // What to add to the index of one of the activation's frames to get its position.
  static std::uint32_t position_offset(const Activation* activation) {
    std::uint32_t offset = 0;
    for (; activation != nullptr && !activation->resumed; activation = activation->outer) {
      offset += 1 - activation->first_frame;
      if (activation->outer != nullptr) offset += activation->outer_top_frame;
    }
    return offset;
  }

  // These are null if there is no memory for one.
  profiler::Coroutine* coroutine_of(Thread& thread) {
    if (thread.probe_data == 0) [[unlikely]] {
      add_coroutine(thread);
    }
    return reinterpret_cast<profiler::Coroutine*>(thread.probe_data);
  }
  profiler::Coroutine* coroutine_of(const Activation* activation) {
    while (activation != nullptr && !activation->resumed) activation = activation->outer;
    return activation != nullptr ? coroutine_of(*activation->thread) : &profiler_.main_coroutine();
  }
  void release_coroutine(Thread& thread);

 private:
  // Innermost first, until `visit(frame, function)` returns false.
  template <typename Visit>
  void for_each_function(Visit visit);
  void add_coroutine(Thread& thread);

  Vm& vm_;
  profiler::Engine& profiler_;
  ScriptFunctions scripts_;
  NativeFunctions natives_;
};

}  // namespace perilune::probes
