// luaL_openlibs.

#include "include/perilune/perilune.h"
#include "vm/stdlib/lazy.h"
#include "vm/stdlib/module_table.h"

namespace perilune {
namespace {

constexpr luaL_Reg kStandardLibraries[] = {
    {LUA_GNAME, luaopen_base},          {LUA_LOADLIBNAME, luaopen_package},
    {LUA_COLIBNAME, luaopen_coroutine}, {LUA_TABLIBNAME, luaopen_table},
    {LUA_IOLIBNAME, luaopen_io},        {LUA_OSLIBNAME, luaopen_os},
    {LUA_STRLIBNAME, luaopen_string},   {LUA_MATHLIBNAME, luaopen_math},
    {LUA_UTF8LIBNAME, luaopen_utf8},    {LUA_DBLIBNAME, luaopen_debug},
};

// These wait in package.preload, so that they add nothing to the globals.
constexpr luaL_Reg kPreloadedModules[] = {
    {"perilune.capture", luaopen_perilune_capture},
    {"perilune.lazy", open_lazy},
    {"perilune.profiler", luaopen_perilune_profiler},
};

}  // namespace
}  // namespace perilune

void luaL_openlibs(lua_State* L) {
  for (const luaL_Reg& library : perilune::kStandardLibraries) {
    luaL_requiref(L, library.name, library.func, 1);
    lua_pop(L, 1);
  }
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  perilune::set_functions(L, perilune::kPreloadedModules);
  lua_pop(L, 1);
}
