#include "vm/stdlib/base_chunks.h"

#include "vm/auxlib/stack_access.h"

namespace perilune {
namespace {

constexpr int kNoEnvironment = 0;

int environment_argument(lua_State* L, int argument) {
  return argument <= argument_count(L) ? argument : kNoEnvironment;
}

// The top of the stack has the chunk or the message.
int return_chunk(lua_State* L, int status, int environment) {
  if (status != LUA_OK) {
    push_nil(L);
    lua_insert(L, -2);
    return 2;
  }
  if (environment != kNoEnvironment) {
    const int chunk = lua_gettop(L);
    lua_pushvalue(L, environment);
    lua_setupvalue(L, chunk, 1);
    lua_settop(L, chunk);
  }
  return 1;
}

// After `load`'s arguments; it keeps the latest piece alive while the compiler reads it.
constexpr int kPieceSlot = 5;

const char* read_piece(lua_State* L, void* /*data*/, size_t* size) {
  luaL_checkstack(L, 2, "too many nested functions");
  lua_pushvalue(L, 1);
  lua_call(L, 0, 1);
  lua_replace(L, kPieceSlot);
  const char* piece = lua_tolstring(L, kPieceSlot, size);
  if (piece == nullptr && !lua_isnil(L, kPieceSlot)) {
    library_error(L, "reader function must return a string");
  }
  return piece;
}

int return_file_results(lua_State* L, int /*status*/, lua_KContext /*context*/) {
  return lua_gettop(L) - 1;
}

}  // namespace

int base_load(lua_State* L) {
  const char* mode = luaL_optstring(L, 3, "bt");
  const int environment = environment_argument(L, 4);
  std::size_t size = 0;
  if (const char* text = lua_tolstring(L, 1, &size)) {
    const char* name = luaL_optstring(L, 2, text);
    return return_chunk(L, luaL_loadbufferx(L, text, size, name, mode), environment);
  }
  const char* name = luaL_optstring(L, 2, "=(load)");
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_settop(L, kPieceSlot);
  return return_chunk(L, lua_load(L, read_piece, nullptr, name, mode), environment);
}

int base_loadfile(lua_State* L) {
  const char* path = luaL_optstring(L, 1, nullptr);
  const char* mode = luaL_optstring(L, 2, nullptr);
  const int environment = environment_argument(L, 3);
  return return_chunk(L, luaL_loadfilex(L, path, mode), environment);
}

int base_dofile(lua_State* L) {
  const char* path = luaL_optstring(L, 1, nullptr);
  lua_settop(L, 1);
  if (luaL_loadfile(L, path) != LUA_OK) raise_top(L);
  lua_callk(L, 0, LUA_MULTRET, 0, return_file_results);
  return return_file_results(L, LUA_OK, 0);
}

}  // namespace perilune
