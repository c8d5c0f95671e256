/* Profiles a script, and prints its calls as folded stacks. */
#include <lauxlib.h>
#include <lualib.h>
#include <perilune/perilune.h>
#include <stdio.h>

int main(void) {
  lua_State* L = luaL_newstate();
  luaL_openlibs(L);
  if (perilune_start(L, "--profile=trace --profile-weight=calls") != NULL) return 1;
  if (luaL_dostring(L, "local function greet() end for i = 1, 3 do greet() end")) return 1;
  fputs(perilune_report(L, ".folded", NULL), stdout);
  lua_close(L);
  return 0;
}
