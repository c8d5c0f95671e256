// Describes Lua functions to the profiler, by their definitions.
#pragma once

#include <string>

#include "profiler/engine/engine.h"
#include "runtime/prototype.h"

namespace perilune::probes {

class ScriptFunctions {
 public:
  explicit ScriptFunctions(profiler::Engine& profiler);

  profiler::FunctionId id_of(Prototype& prototype) {
    if (prototype.probe_id == 0) [[unlikely]] {
      define(prototype);
    }
    return static_cast<profiler::FunctionId>(prototype.probe_id);
  }

 private:
  void define(Prototype& prototype) noexcept;
  profiler::Function describe(const Prototype& prototype);
  const std::string& path_of(std::string_view file);

  profiler::Engine& profiler_;
  std::string first_folder_;  // The working directory, which the program may change later.
  std::string last_file_, last_path_;
  profiler::FunctionId newest_ = profiler::FunctionId::None;
  std::size_t generated_functions_ = 0;
};

}  // namespace perilune::probes
