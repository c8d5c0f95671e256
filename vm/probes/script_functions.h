// Describes Lua functions to the profiler, by their definitions.
#pragma once

#include "introspection/script_definitions.h"
#include "runtime/code/prototype.h"

namespace perilune::probes {

class ScriptFunctions {
 public:
  explicit ScriptFunctions(profiler::Engine& profiler)
      : profiler_(profiler), definitions_(profiler) {}

  profiler::FunctionId id_of(Prototype& prototype) {
    if (prototype.probe_id == 0) [[unlikely]] {
      define(prototype);
    }
    return static_cast<profiler::FunctionId>(prototype.probe_id);
  }

 private:
  void define(Prototype& prototype) noexcept;

  profiler::Engine& profiler_;
  introspection::ScriptDefinitions definitions_;
};

}  // namespace perilune::probes
