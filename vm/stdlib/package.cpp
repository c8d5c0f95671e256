// The package library and `require`. The searchers and `require` have the package table as their
// upvalue, so they keep working when the global is replaced.

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "vm/auxlib/text_buffer.h"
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

// The opener of "a.b-v2" is luaopen_a_b. Lua 5.1 dropped the part before the hyphen instead, so
// luaopen_v2 is tried next.
LinkResult link_opener(lua_State* L, const char* path, const char* module) {
  const char* name = luaL_gsub(L, module, ".", "_");
  if (const char* hyphen = std::strchr(name, '-')) {
    const char* stem = lua_pushlstring(L, name, static_cast<std::size_t>(hyphen - name));
    const LinkResult result = link_function(L, path, lua_pushfstring(L, "luaopen_%s", stem));
    if (result != LinkResult::NoFunction) return result;
    name = hyphen + 1;
  }
  return link_function(L, path, lua_pushfstring(L, "luaopen_%s", name));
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

// Leaves the module's loader and its extra value on top of the stack.
void find_loader(lua_State* L, const char* module) {
  if (lua_getfield(L, kPackageTable, "searchers") != LUA_TTABLE) {
    library_error(L, "'package.searchers' must be a table");
  }
  const int searchers = lua_gettop(L);
  const int attempts = searchers + 1;
  lua_pushliteral(L, "");
  for (int position = 1; lua_rawgeti(L, searchers, position) != LUA_TNIL; ++position) {
    lua_pushstring(L, module);
    lua_call(L, 1, 2);
    if (lua_isfunction(L, -2)) return;
    lua_pop(L, 1);
    if (lua_isstring(L, -1) != 0) {
      lua_pushliteral(L, "\n\t");
      lua_insert(L, -2);
      lua_concat(L, 3);
    }
    lua_settop(L, attempts);
  }
  library_error(L, "module '%s' not found:%s", module, lua_tostring(L, attempts));
}

int package_require(lua_State* L) {
  constexpr int kLoaded = 2;
  const char* module = luaL_checkstring(L, 1);
  lua_settop(L, 1);
  lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  lua_getfield(L, kLoaded, module);
  if (lua_toboolean(L, -1) != 0) return 1;
  find_loader(L, module);
  const int extra = lua_gettop(L);
  lua_pushvalue(L, extra - 1);
  lua_pushvalue(L, 1);
  lua_pushvalue(L, extra);
  lua_call(L, 2, 1);
  if (!lua_isnil(L, -1)) lua_setfield(L, kLoaded, module);
  if (lua_getfield(L, kLoaded, module) == LUA_TNIL) {
    lua_pushboolean(L, 1);
    lua_copy(L, -1, -2);
    lua_setfield(L, kLoaded, module);
  }
  lua_pushvalue(L, extra);
  return 2;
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
  set_search_path(L, "cpath", "LUA_CPATH", LUA_CPATH_DEFAULT);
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
