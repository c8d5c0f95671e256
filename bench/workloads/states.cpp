// A C module that opens further states, as a host of many small scripts does. They are states of
// whichever Lua has loaded it.

#include <cstdlib>

#include "vm/abi/lua_abi.h"

namespace {

struct Cap {
  std::size_t limit;
  std::size_t used = 0;
};

void* allocate_within_cap(void* context, void* block, std::size_t old_size, std::size_t size) {
  auto& cap = *static_cast<Cap*>(context);
  if (block == nullptr) old_size = 0;
  if (size > old_size && cap.used + size - old_size > cap.limit) return nullptr;
  cap.used += size - old_size;
  if (size != 0) return std::realloc(block, size);
  std::free(block);
  return nullptr;
}

bool run_job(lua_State* state, const char* source) {
  lua_pushcfunction(state, [](lua_State* L) {
    luaL_openlibs(L);
    if (luaL_loadstring(L, static_cast<const char*>(lua_touserdata(L, 1))) != LUA_OK) lua_error(L);
    lua_call(L, 0, 0);
    return 0;
  });
  lua_pushlightuserdata(state, const_cast<char*>(source));
  return lua_pcall(state, 1, 0, 0) == LUA_OK;
}

// run_capped(bytes, source): the bytes that the state holds afterwards, or false if it failed.
int run_capped(lua_State* L) {
  Cap cap{static_cast<std::size_t>(luaL_checkinteger(L, 1))};
  const char* source = luaL_checkstring(L, 2);
  lua_State* state = lua_newstate(allocate_within_cap, &cap);
  if (state != nullptr && run_job(state, source)) {
    lua_pushinteger(L, static_cast<lua_Integer>(cap.used));
  } else {
    lua_pushboolean(L, 0);
  }
  if (state != nullptr) lua_close(state);
  return 1;
}

// run_and_keep(source): leaves its state open.
int run_and_keep(lua_State* L) {
  const char* source = luaL_checkstring(L, 1);
  lua_State* state = luaL_newstate();
  lua_pushboolean(L, state != nullptr && run_job(state, source) ? 1 : 0);
  return 1;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int luaopen_bench_states(lua_State* L) {
  static constexpr luaL_Reg kFunctions[] = {
      {"run_capped", run_capped}, {"run_and_keep", run_and_keep}, {nullptr, nullptr}};
  lua_newtable(L);
  luaL_setfuncs(L, kFunctions, 0);
  return 1;
}
