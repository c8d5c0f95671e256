// Describes the functions on a stack to the profiler, with the names that our VM would give them.
#pragma once

#include <memory>
#include <string>
#include <tuple>

#include "agent/names/source_outline.h"
#include "introspection/library_names.h"
#include "introspection/lua_api.h"
#include "introspection/script_definitions.h"
#include "profiler/core/hash_table.h"

namespace perilune::agent {

// The chunk name of the agent's own Lua code, which profiles leave out.
inline constexpr std::string_view kOwnChunk = "=perilune";

class FunctionIds {
 public:
  explicit FunctionIds(profiler::Engine& profiler) : profiler_(profiler), definitions_(profiler) {}

  // `frame` is from `lua_getstack` or a hook, and gets the fields of "Su". The result is
  // `FunctionId::None` for a frame that profiles leave out.
  profiler::FunctionId of(lua_State* L, lua_Debug& frame) noexcept;
  // For one that is a value on the stack, at a positive index. Throws `bad_alloc`.
  profiler::FunctionId of_lua_function(lua_State* L, int index);
  // `frame` has the fields of "Su". `FunctionId::None` unless its function has been seen before.
  [[nodiscard]] profiler::FunctionId known_script(const lua_Debug& frame) const;
  // Whether it is `coroutine.resume`, or a function from `coroutine.wrap`.
  [[nodiscard]] bool resumes(profiler::FunctionId id) const;
  // Whether it is `load` or one of its kin.
  [[nodiscard]] bool compiles(profiler::FunctionId id) const;
  // The last line of the function, up to `line`, on which a table constructor begins; or 0.
  [[nodiscard]] int constructor_up_to(profiler::FunctionId id, int line) const;

 private:
  // A hash of the source, the first and last line, and the number of parameters. An address would
  // be quicker, but other code may be loaded at the same one.
  using ScriptKey = std::tuple<std::size_t, int, int, int>;
  struct SourceFile {
    profiler::Nanoseconds modified = 0;
    std::shared_ptr<const SourceOutline> outline;
  };

  static ScriptKey key_of(const lua_Debug& frame);
  profiler::FunctionId of_script(lua_State* L, lua_Debug& frame, int index);
  profiler::FunctionId of_c_function(lua_State* L, lua_Debug& frame);
  // `FunctionId::None` unless that closure of `code` is to have a row of its own.
  profiler::FunctionId of_binding(lua_State* L, lua_CFunction code, const void* closure);
  profiler::FunctionId define_c_function(std::string name);
  std::shared_ptr<const SourceOutline> outline_of(std::string_view source);
  std::string name_of_c_function(lua_State* L, lua_Debug& frame, const void* identity);

  profiler::Engine& profiler_;
  introspection::ScriptDefinitions definitions_;
  profiler::HashMap<ScriptKey, profiler::FunctionId> scripts_;
  profiler::HashMap<std::string, SourceFile> files_;  // By path.
  std::string last_text_;
  std::shared_ptr<const SourceOutline> last_outline_;
  profiler::HashMap<const void*, profiler::FunctionId> c_functions_;
  profiler::HashMap<const void*, std::string> library_names_;
  profiler::HashMap<std::string, std::uint32_t> name_uses_;
  profiler::HashMap<const void*, introspection::BindingSearches> searches_;
  profiler::HashMap<std::pair<const void*, lua_CFunction>, profiler::FunctionId> bindings_;
};

}  // namespace perilune::agent
