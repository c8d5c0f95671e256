// Describes Lua functions to the profiler, in the same way whatever Lua they run on.
#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "profiler/engine/engine.h"

namespace perilune::introspection {

class ScriptDefinitions {
 public:
  // Chunks that are not files often share a name, and are told apart by this much of their text.
  static constexpr std::size_t kHashedSourceBytes = 4096;

  explicit ScriptDefinitions(profiler::Engine& profiler);

  // `function` has its lines, and its name if it has one. `source` is as in `lua_Debug`. The
  // fingerprint of the code is asked for only if the chunk is not a file. Throws `bad_alloc`.
  profiler::FunctionId define(profiler::Function function, std::string_view source,
                              absl::FunctionRef<std::uint32_t()> fingerprint);
  // The absolute path of a source, or empty if it is not a file.
  const std::string& path_of(std::string_view source);

 private:
  profiler::Engine& profiler_;
  std::string first_folder_;  // The working directory, which the program may change later.
  std::string last_source_, last_path_;
  profiler::FunctionId newest_ = profiler::FunctionId::None;
  std::size_t generated_functions_ = 0;
};

}  // namespace perilune::introspection
