/* A C host that profiles its Lua code, with a zone of its own around each request.
 * It prints the folded stacks, and writes a report to the file that its argument names. */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <perilune/perilune.h>
#include <stdio.h>
#include <string.h>

static const char kServer[] =
    "function handle(id)\n"
    "  local rows = {}\n"
    "  for i = 1, 50 do rows[i] = string.format('<li>%d.%d</li>', id, i) end\n"
    "  return table.concat(rows)\n"
    "end\n";

/* Returns NULL, or the reason for failing. */
static const char* serve(lua_State* L, const char* report) {
  if (luaL_loadbuffer(L, kServer, strlen(kServer), "=server") || lua_pcall(L, 0, 0, 0)) {
    return lua_tostring(L, -1);
  }
  const char* failure = perilune_start(L, "--profile=trace");
  if (failure != NULL) return failure;

  for (int id = 1; id <= 200; ++id) {
    const perilune_zone zone = perilune_zone_begin(L, "request");
    lua_getglobal(L, "handle");
    lua_pushinteger(L, id);
    const int status = lua_pcall(L, 1, 0, 0);
    perilune_zone_end(L, zone);
    if (status != LUA_OK) return lua_tostring(L, -1);
  }

  perilune_stop(L);
  fputs(perilune_report(L, ".folded", NULL), stdout);
  return report != NULL ? perilune_dump(L, report) : NULL;
}

int main(int argc, char** argv) {
  lua_State* L = luaL_newstate();
  if (L == NULL) return 1;
  luaL_openlibs(L);
  const char* failure = serve(L, argc > 1 ? argv[1] : NULL);
  if (failure != NULL) fprintf(stderr, "host: %s\n", failure);
  lua_close(L);
  return failure != NULL;
}
