#include "vm/stdlib/shared_libraries.h"

#include <dlfcn.h>

#include "vm/stdlib/module_table.h"

namespace perilune {
namespace {

// In the registry: the handles in order of loading, and also by path.
constexpr const char* kLibraryTable = "_CLIBS";

int close_shared_libraries(lua_State* L) {
  for (auto position = static_cast<lua_Integer>(lua_rawlen(L, 1)); position > 0; --position) {
    if (lua_rawgeti(L, 1, position) == LUA_TLIGHTUSERDATA) dlclose(lua_touserdata(L, -1));
    lua_pop(L, 1);
  }
  return 0;
}

void* open_shared_library(lua_State* L, const char* path, bool global) {
  luaL_getsubtable(L, LUA_REGISTRYINDEX, kLibraryTable);
  const int libraries = lua_gettop(L);
  lua_getfield(L, libraries, path);
  void* handle = lua_touserdata(L, -1);
  if (handle == nullptr) {
    // The slot is made first, so that lack of memory can't lose a handle.
    const auto position = static_cast<lua_Integer>(lua_rawlen(L, libraries)) + 1;
    lua_pushboolean(L, 0);
    lua_rawseti(L, libraries, position);
    handle = dlopen(path, RTLD_NOW | (global ? RTLD_GLOBAL : RTLD_LOCAL));
    if (handle != nullptr) lua_pushlightuserdata(L, handle);  // over the nil that was found
    lua_pushvalue(L, -1);
    lua_rawseti(L, libraries, position);
    if (handle != nullptr) lua_setfield(L, libraries, path);
  }
  lua_settop(L, libraries - 1);
  return handle;
}

}  // namespace

void prepare_shared_libraries(lua_State* L) {
  static constexpr luaL_Reg kMetamethods[] = {{"__gc", close_shared_libraries}};
  luaL_getsubtable(L, LUA_REGISTRYINDEX, kLibraryTable);
  push_module(L, kMetamethods);
  lua_setmetatable(L, -2);
  lua_pop(L, 1);
}

LinkResult link_function(lua_State* L, const char* path, const char* symbol) {
  const bool only_link = symbol[0] == '*';
  void* library = open_shared_library(L, path, only_link);
  if (library == nullptr) {
    lua_pushstring(L, dlerror());
    return LinkResult::NoLibrary;
  }
  if (only_link) {
    lua_pushboolean(L, 1);
    return LinkResult::Linked;
  }
  void* function = dlsym(library, symbol);
  if (function == nullptr) {
    lua_pushstring(L, dlerror());
    return LinkResult::NoFunction;
  }
  lua_pushcfunction(L, reinterpret_cast<lua_CFunction>(function));
  return LinkResult::Linked;
}

}  // namespace perilune
