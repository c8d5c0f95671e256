/* Usage: vendored_lua SCRIPT [ARGUMENT...]. A host with Lua linked in, and the agent's modules. */
#include <lauxlib.h>
#include <lualib.h>
#include <perilune/perilune.h>

int main(int argc, char** argv) {
  lua_State* L = luaL_newstate();
  luaL_openlibs(L);
  luaL_requiref(L, "perilune.profiler", luaopen_perilune_profiler, 0);
  luaL_requiref(L, "perilune.capture", luaopen_perilune_capture, 0);
  lua_newtable(L);
  for (int index = 1; index < argc; ++index) {
    lua_pushstring(L, argv[index]);
    lua_rawseti(L, -2, index - 1);
  }
  lua_setglobal(L, "arg");
  const int has_failed = luaL_dofile(L, argv[1]);
  if (has_failed) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return has_failed;
}
