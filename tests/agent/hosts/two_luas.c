/* Loads two modules that link different Luas, as a host with plug-ins does, and runs each. Built
 * with PLUG_IN, it is one of those modules. */
#include <stdio.h>

#ifdef PLUG_IN
#include <lauxlib.h>
#include <lualib.h>

__attribute__((visibility("default"))) void run(const char* code) {
  lua_State* L = luaL_newstate();
  luaL_openlibs(L);
  if (luaL_dostring(L, code)) puts(lua_tostring(L, -1));
  lua_close(L);
}
#else
#include <dlfcn.h>

int main(int argc, char** argv) {
  for (int index = 2; index < argc; ++index) {
    void (*run)(const char*) = (void (*)(const char*))dlsym(dlopen(argv[index], RTLD_NOW), "run");
    run(argv[1]);
  }
  return 0;
}
#endif
