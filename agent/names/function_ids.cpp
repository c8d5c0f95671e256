#include "agent/names/function_ids.h"

#include <cstring>

#include "agent/anatomy.h"
#include "agent/frames.h"
#include "agent/names/table_reader.h"
#include "agent/older_zones.h"
#include "introspection/module.h"
#include "profiler/system/files/file.h"

namespace perilune::agent {
namespace {

using introspection::ScriptDefinitions;
using profiler::FunctionId;

// Larger files are generated data.
constexpr std::uint64_t kLargestSource = std::uint64_t{8} << 20;
// A program that loads new code without end must not fill these tables without end.
constexpr std::size_t kMostKnownFunctions = 100'000;

constexpr std::string_view kWrapFunction = "coroutine.wrap function";

std::string_view name_at_call(lua_State* L, lua_Debug& frame) {
  lua_getinfo(L, "n", &frame);
  return frame.name != nullptr && std::strcmp(frame.name, "?") != 0 ? frame.name : "";
}

// `function` is its place on the stack, or 0 for that of `frame`.
bool captures_variables(lua_State* L, lua_Debug& frame, int function) {
  const DebugFields fields = fields_of(frame);
  if (fields.first_line == 0 || fields.upvalues == 0) return false;
  if (fields.upvalues > 1 || lua_checkstack(L, 2) == 0) return true;
  const int top = lua_gettop(L);
  if (function == 0) lua_getinfo(L, "f", &frame);
  const char* name = lua_getupvalue(L, function != 0 ? function : -1, 1);
  lua_settop(L, top);
  return name == nullptr || std::strcmp(name, "_ENV") != 0;
}

bool is_outermost(lua_State* L, const void* c_function) {
  const int top = lua_gettop(L);
  lua_Debug frame;
  const bool is_so = lua_pushthread(L) != 0 && lua_getstack(L, depth_of(L) - 1, &frame) != 0 &&
                     lua_getinfo(L, "f", &frame) != 0 &&
                     identity_of_c_function(L, -1) == c_function;
  lua_settop(L, top);
  return is_so;
}

template <typename Table>
void make_bounded_room(Table& table) {
  if (table.size() >= kMostKnownFunctions) table.clear();
  table.make_room();
}

}  // namespace

FunctionId FunctionIds::of(lua_State* L, lua_Debug& frame) noexcept try {
  lua_getinfo(L, "Su", &frame);
  switch (frame.what[0]) {
    case 'C': return of_c_function(L, frame);
    case 't': return FunctionId::None;  // In 5.1, what is left of a tail call.
    default: return of_script(L, frame, 0);
  }
} catch (const std::bad_alloc&) {
  profiler_.note_lack_of_memory();
  return FunctionId::Other;
}

FunctionId FunctionIds::of_lua_function(lua_State* L, int index) {
  lua_Debug description;
  lua_pushvalue(L, index);
  lua_getinfo(L, ">Su", &description);
  return of_script(L, description, index);
}

FunctionIds::ScriptKey FunctionIds::key_of(const lua_Debug& frame) {
  const DebugFields fields = fields_of(frame);
  const std::string_view start(frame.source,
                               strnlen(frame.source, ScriptDefinitions::kHashedSourceBytes));
  return {std::hash<std::string_view>()(start), fields.first_line, fields.last_line,
          fields.parameters};
}

FunctionId FunctionIds::known_script(const lua_Debug& frame) const {
  const auto found = scripts_.find(key_of(frame));
  return found != scripts_.end() ? found->second : FunctionId::None;
}

FunctionId FunctionIds::of_script(lua_State* L, lua_Debug& frame, int index) {
  const ScriptKey key = key_of(frame);
  if (const auto found = scripts_.find(key); found != scripts_.end()) return found->second;
  make_bounded_room(scripts_);
  const DebugFields fields = fields_of(frame);
  if (frame.source == kOwnChunk) return scripts_[key] = FunctionId::None;

  profiler::Function function{.captures = captures_variables(L, frame, index)};
  const auto outline =
      fields.first_line > 0 || frame.source[0] == '@' ? outline_of(frame.source) : nullptr;
  if (fields.first_line > 0) {
    const SourceOutline::Definition definition =
        outline ? outline->find(fields.first_line, fields.last_line, fields.parameters)
                : SourceOutline::Definition();
    function.name =
        definition.first_line != 0 || index != 0 ? definition.name : name_at_call(L, frame);
    function.line = static_cast<std::uint32_t>(fields.first_line);
    function.last_line = static_cast<std::uint32_t>(fields.last_line);
    function.ordinal = definition.ordinal;
  }
  return scripts_[key] = definitions_.define(std::move(function), frame.source, [&] {
    return static_cast<std::uint32_t>(std::get<0>(key));
  });
}

// Null if the text is not to be had. A chunk that was loaded without a name is its own source.
std::shared_ptr<const SourceOutline> FunctionIds::outline_of(std::string_view source) {
  if (source.starts_with('=')) return nullptr;
  if (!source.starts_with('@')) {
    if (source != last_text_) {
      last_outline_ = std::make_shared<SourceOutline>(SourceOutline::of(source));
    }
    last_text_ = source;
    return last_outline_;
  }
  const std::string& path = definitions_.path_of(source);
  const std::optional<profiler::FileStatus> status = profiler::status_of(path);
  if (!status || status->kind != profiler::FileStatus::Kind::Regular) return nullptr;
  make_bounded_room(files_);
  SourceFile& file = files_[path];
  if (file.modified != status->modified && status->size <= kLargestSource) {
    const std::string text = profiler::read_file(path, status->size).value_or("");
    file = {status->modified, std::make_shared<SourceOutline>(SourceOutline::of(text))};
  }
  return file.outline;
}

int FunctionIds::constructor_up_to(FunctionId id, int line) const {
  const profiler::Function& function = profiler_.definition(id);
  const auto file = files_.find(function.path);
  if (file == files_.end() || !file->second.outline) return 0;
  const int found = file->second.outline->constructor_up_to(line);
  return found >= static_cast<int>(function.line) ? found : 0;
}

FunctionId FunctionIds::of_c_function(lua_State* L, lua_Debug& frame) {
  if (lua_checkstack(L, 2) == 0) return FunctionId::Other;
  const int top = lua_gettop(L);
  lua_getinfo(L, "f", &frame);
  const void* identity = identity_of_c_function(L, -1);
  const lua_CFunction code = lua_tocfunction(L, -1);
  const void* const closure = lua_topointer(L, -1);
  // On LuaJIT each of these is another function, and the first that was seen stands for them all.
  const bool is_jit_wrap =
      host.is_jit() && lua_getupvalue(L, -1, 1) != nullptr && lua_type(L, -1) == LUA_TTHREAD;
  lua_settop(L, top);
  if (is_jit_wrap) identity = &kWrapFunction;
  // On LuaJIT, each closure is a function of its own anyway.
  if (!host.is_jit() && fields_of(frame).upvalues > 0) {
    if (const FunctionId id = of_binding(L, code, closure); id != FunctionId::None) return id;
  }
  if (const auto found = c_functions_.find(identity); found != c_functions_.end()) {
    return found->second;
  }
  make_bounded_room(c_functions_);
  if (introspection::is_module_function(code) || is_older_zone_function(code)) {
    return c_functions_[identity] = FunctionId::None;
  }
  std::string name(is_jit_wrap ? kWrapFunction : name_of_c_function(L, frame, identity));
  // The function in which a command such as `lua` does all its work is left out, as on our VM.
  const bool is_left_out = name.starts_with("<anonymous") && is_outermost(L, identity);
  return c_functions_[identity] =
             is_left_out ? FunctionId::None : define_c_function(std::move(name));
}

FunctionId FunctionIds::of_binding(lua_State* L, lua_CFunction code, const void* closure) {
  const auto* const identity = reinterpret_cast<const void*>(code);
  if (anatomy().standard_names.contains(identity) || introspection::is_module_function(code)) {
    return FunctionId::None;
  }
  make_bounded_room(searches_);
  introspection::BindingSearches& searches = searches_[identity];
  if (!bindings_.contains({closure, code}) && searches.is_due()) {
    const auto search = [&](auto visit) { for_each_place(L, visit, ClosureReader{{}, code}); };
    for (auto& [address, best] : introspection::names_of_bindings(search)) {
      if (bindings_.contains({address, code})) continue;
      make_bounded_room(bindings_);
      bindings_[{address, code}] = define_c_function(std::move(best.name));
      searches.note_success();
    }
  }
  const auto found = bindings_.find({closure, code});
  return found != bindings_.end() ? found->second : FunctionId::None;
}

FunctionId FunctionIds::define_c_function(std::string name) {
  profiler::Function function{.kind = profiler::FunctionKind::Builtin, .name = std::move(name)};
  if (!host.is_jit()) function.ordinal = name_uses_[function.name]++;
  return profiler_.define(function);
}

// From the best source of a name to the worst.
std::string FunctionIds::name_of_c_function(lua_State* L, lua_Debug& frame, const void* identity) {
  const auto& standard = anatomy().standard_names;
  if (const auto found = standard.find(identity); found != standard.end()) {
    return found->second.name;
  }
  // The names of a function's bindings are not its own.
  if (const auto found = searches_.find(identity);
      found != searches_.end() && found->second.has_bindings) {
    return introspection::name_outside_tables(identity, name_at_call(L, frame));
  }
  if (!library_names_.contains(identity)) {
    std::unordered_map<const void*, introspection::BestName> names;
    for_each_place(L, [&](const void* function, auto rank, auto& prefix, auto key) {
      names[function].consider(rank, prefix, key);
    });
    for (auto& [function, best] : names) {
      make_bounded_room(library_names_);
      library_names_[function] = std::move(best.name);
    }
  }
  if (const auto found = library_names_.find(identity); found != library_names_.end()) {
    return found->second;
  }
  return introspection::name_outside_tables(identity, name_at_call(L, frame));
}

bool FunctionIds::resumes(FunctionId id) const {
  const profiler::Function& function = profiler_.definition(id);
  return function.kind == profiler::FunctionKind::Builtin &&
         (function.name == "coroutine.resume" || function.name == kWrapFunction);
}

bool FunctionIds::compiles(FunctionId id) const {
  const profiler::Function& function = profiler_.definition(id);
  return function.kind == profiler::FunctionKind::Builtin &&
         (function.name == "load" || function.name == "loadstring" || function.name == "loadfile" ||
          function.name == "dofile");
}

}  // namespace perilune::agent
