// The package library and `require`. The searchers and `require` have the package table as their
// upvalue, so they keep working when the global is replaced.

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "vm/auxlib/text_buffer.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/formatting.h"
#include "vm/interpreter/operations.h"
#include "vm/stdlib/module_table.h"
#include "vm/stdlib/shared_libraries.h"

namespace perilune {
namespace {

constexpr int kPackageTable = lua_upvalueindex(1);

bool is_readable(const char* path) {
  std::FILE* file = std::fopen(path, "r");
  if (file != nullptr) std::fclose(file);
  return file != nullptr;
}

// Pushes and returns the first file that exists. Otherwise pushes the list of files that were
// tried, and returns null.
const char* search_templates(lua_State* L, const char* name, const char* templates) {
  const char* candidates = luaL_gsub(L, templates, LUA_PATH_MARK, name);
  for (const char* next = candidates; *next != '\0';) {
    const std::size_t length = std::strcspn(next, LUA_PATH_SEP);
    const char* path = lua_pushlstring(L, next, length);
    if (is_readable(path)) return path;
    lua_pop(L, 1);
    next += next[length] == '\0' ? length : length + 1;
  }
  lua_pushfstring(L, "no file '%s'", luaL_gsub(L, candidates, LUA_PATH_SEP, "'\n\tno file '"));
  return nullptr;
}

const char* search_package_path(lua_State* L, const char* module, const char* field) {
  lua_getfield(L, kPackageTable, field);
  const char* templates = lua_tostring(L, -1);
  if (templates == nullptr) library_error(L, "'package.%s' must be a string", field);
  return search_templates(L, luaL_gsub(L, module, ".", LUA_DIRSEP), templates);
}

// The top of the stack has the loader if `loaded`, or else a message.
int return_loader(lua_State* L, bool loaded, const char* path) {
  if (!loaded) {
    library_error(L, "error loading module '%s' from file '%s':\n\t%s", lua_tostring(L, 1), path,
                  lua_tostring(L, -1));
  }
  return 1 + push_string(L, path);
}

// A symbol has underscores where the module's name has dots.
const char* push_opener_symbol(lua_State* L, std::string_view name) {
  constexpr std::string_view kPrefix = "luaopen_";
  push_filled_string(L, kPrefix.size() + name.size(), [&](char* out) {
    std::ranges::replace_copy(name, copy_text(out, kPrefix), '.', '_');
  });
  return Thread::of(L).top[-1].string()->data();
}

// A hyphen sets a version apart from a name. That comes after it, as in "a.b-v2", or before it as
// in Lua 5.1, so the opener is named for the first side that the library has one for.
LinkResult link_opener(lua_State* L, const char* path, std::string_view module) {
  const std::size_t hyphen = module.find('-');
  const std::array sides = {module.substr(0, hyphen), module.substr(hyphen + 1)};
  LinkResult result = LinkResult::NoFunction;
  for (const std::string_view side : std::span(sides).first(hyphen == module.npos ? 1 : 2)) {
    if (result == LinkResult::NoFunction)
      result = link_function(L, path, push_opener_symbol(L, side));
  }
  return result;
}

int search_preload(lua_State* L) {
  const char* module = luaL_checkstring(L, 1);
  lua_getfield(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  if (lua_getfield(L, -1, module) != LUA_TNIL) return 1 + push_string(L, ":preload:");
  lua_pushfstring(L, "no field package.preload['%s']", module);
  return 1;
}

int search_lua_file(lua_State* L) {
  const char* path = search_package_path(L, luaL_checkstring(L, 1), "path");
  return path == nullptr ? 1 : return_loader(L, luaL_loadfile(L, path) == LUA_OK, path);
}

#ifdef PERILUNE_PORTABLE
// The headers have only Debian's folders, and this build also runs on Red Hat's systems.
constexpr const char* kDefaultLibraryPath = LUA_CPATH_DEFAULT ";/usr/lib64/lua/5.4/?.so";
#else
constexpr const char* kDefaultLibraryPath = LUA_CPATH_DEFAULT;
#endif

int search_c_library(lua_State* L) {
  const char* module = luaL_checkstring(L, 1);
  const char* path = search_package_path(L, module, "cpath");
  if (path == nullptr) return 1;
  return return_loader(L, link_opener(L, path, module) == LinkResult::Linked, path);
}

// Looks for "a.b.c" in the library of "a".
int search_root_library(lua_State* L) {
  const char* module = luaL_checkstring(L, 1);
  const std::size_t root_length = std::strcspn(module, ".");
  if (module[root_length] == '\0') return 0;
  const char* path = search_package_path(L, lua_pushlstring(L, module, root_length), "cpath");
  if (path == nullptr) return 1;
  const LinkResult result = link_opener(L, path, module);
  if (result != LinkResult::NoFunction) return return_loader(L, result == LinkResult::Linked, path);
  lua_pushfstring(L, "no module '%s' in file '%s'", module, path);
  return 1;
}

// What `require` keeps on its stack.
enum RequireSlot { kName = 1, kLoadedTable, kSearchers, kComplaints, kLoader, kLoaderData };

// Fills the slots from kSearchers on, or raises with what each searcher had to say.
void find_loader(lua_State* L) {
  Thread& thread = Thread::of(L);
  if (lua_getfield(L, kPackageTable, "searchers") != LUA_TTABLE) {
    library_error(L, "'package.searchers' must be a table");
  }
  push_formatted(thread, "module '%s' not found:", string_argument(L, kName).data());
  for (std::int64_t key = 1;; ++key) {
    const Value searcher = stack_slot(L, kSearchers).table()->get(key);
    if (searcher.is_nil()) library_error(L, "%s", string_argument(L, kComplaints).data());
    thread.top = &stack_slot(L, kLoader);
    thread.push(searcher);
    thread.push(stack_slot(L, kName));
    call(thread, &stack_slot(L, kLoader), 2);
    const Value& answer = stack_slot(L, kLoader);
    if (answer.is_function()) return;
    if (!answer.is_string() && !answer.is_number()) continue;
    const char* complaint = string_argument(L, kLoader).data();
    const String* all =
        push_formatted(thread, "%s\n\t%s", string_argument(L, kComplaints).data(), complaint);
    stack_slot(L, kComplaints) = Value::of(all);
  }
}

// `package.loaded` may have metamethods.
Value loaded_module(lua_State* L) {
  return get_index(Thread::of(L), stack_slot(L, kLoadedTable), stack_slot(L, kName));
}

void record_module(lua_State* L, const Value& module) {
  set_index(Thread::of(L), stack_slot(L, kLoadedTable), stack_slot(L, kName), module,
            KeyOrigin::Literal);
}

int package_require(lua_State* L) {
  Thread& thread = Thread::of(L);
  const std::string_view name = string_argument(L, kName).data();  // it ends at a NUL
  push_string(L, name);
  stack_slot(L, kName) = thread.top[-1];
  thread.top = &stack_slot(L, kLoadedTable);
  lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  if (const Value known = loaded_module(L); known.is_true()) return push_value(L, known);

  find_loader(L);
  for (const RequireSlot slot : {kLoader, kName, kLoaderData}) thread.push(stack_slot(L, slot));
  call(thread, thread.top - 3, 1);
  if (!thread.top[-1].is_nil()) record_module(L, thread.top[-1]);
  // A loader that returns nothing may have recorded the module itself.
  push_value(L, loaded_module(L));
  if (thread.top[-1].is_nil()) record_module(L, thread.top[-1] = Value::of(true));
  return 1 + push_value(L, stack_slot(L, kLoaderData));
}

int package_loadlib(lua_State* L) {
  const char* path = luaL_checkstring(L, 1);
  const LinkResult result = link_function(L, path, luaL_checkstring(L, 2));
  if (result == LinkResult::Linked) return 1;
  push_nil(L);
  lua_insert(L, -2);
  return 2 + push_string(L, result == LinkResult::NoLibrary ? "open" : "init");
}

int package_searchpath(lua_State* L) {
  const char* name = luaL_checkstring(L, 1);
  const char* templates = luaL_checkstring(L, 2);
  const char* separator = luaL_optstring(L, 3, ".");
  const char* replacement = luaL_optstring(L, 4, LUA_DIRSEP);
  if (search_templates(L, luaL_gsub(L, name, separator, replacement), templates)) return 1;
  push_nil(L);
  lua_insert(L, -2);
  return 2;
}

const char* path_from_environment(lua_State* L, const char* variable) {
  lua_getfield(L, LUA_REGISTRYINDEX, "LUA_NOENV");
  const bool ignored = lua_toboolean(L, -1) != 0;
  const char* versioned = std::getenv(lua_pushfstring(L, "%s" LUA_VERSUFFIX, variable));
  lua_pop(L, 2);
  if (ignored) return nullptr;
  return versioned != nullptr ? versioned : std::getenv(variable);
}

// In the environment's value, the first ";;" stands for the default.
void set_search_path(lua_State* L, const char* field, const char* variable, const char* standard) {
  const char* given = path_from_environment(L, variable);
  const char* gap = given != nullptr ? std::strstr(given, LUA_PATH_SEP LUA_PATH_SEP) : nullptr;
  if (gap == nullptr) return set_string_field(L, field, given != nullptr ? given : standard);
  TextBuffer path(L);
  if (gap != given) path.append({given, gap + 1});
  path.append(standard);
  if (gap[2] != '\0') path.append(gap + 1);
  path.finish();
  lua_setfield(L, -2, field);
}

void set_searchers(lua_State* L) {
  lua_newtable(L);
  int position = 0;
  for (const lua_CFunction searcher :
       {search_preload, search_lua_file, search_c_library, search_root_library}) {
    lua_pushvalue(L, -2);
    lua_pushcclosure(L, searcher, 1);
    lua_rawseti(L, -2, ++position);
  }
  lua_setfield(L, -2, "searchers");
}

constexpr luaL_Reg kPackageFunctions[] = {{"loadlib", package_loadlib},
                                          {"searchpath", package_searchpath}};

}  // namespace
}  // namespace perilune

int luaopen_package(lua_State* L) {
  using namespace perilune;
  prepare_shared_libraries(L);
  push_module(L, kPackageFunctions);
  set_searchers(L);
  set_search_path(L, "path", "LUA_PATH", LUA_PATH_DEFAULT);
  set_search_path(L, "cpath", "LUA_CPATH", kDefaultLibraryPath);
  set_string_field(L, "config",
                   LUA_DIRSEP "\n" LUA_PATH_SEP "\n" LUA_PATH_MARK "\n" LUA_EXEC_DIR "\n-\n");
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  lua_setfield(L, -2, "loaded");
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_setfield(L, -2, "preload");
  lua_pushvalue(L, -1);
  lua_pushcclosure(L, package_require, 1);
  lua_setglobal(L, "require");
  return 1;
}
