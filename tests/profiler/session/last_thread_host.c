/* A host whose main thread ends first. It must exit with its last thread, and lose no output. */
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>

static void* work(void* main_thread) {
  pthread_join(*(pthread_t*)main_thread, NULL);
  lua_State* L = luaL_newstate();
  luaL_openlibs(L);
  (void)luaL_dostring(L, "io.write 'buffered'");
  return L;
}

int main(void) {
  static pthread_t main_thread, worker;
  main_thread = pthread_self();
  pthread_create(&worker, NULL, work, &main_thread);
  pthread_exit(NULL);
}
