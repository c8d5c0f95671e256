#include "vm/stdlib/base_chunks.h"

#include <utility>

#include "vm/auxlib/stack_access.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/inspection.h"

namespace perilune {
namespace {

constexpr int kNoEnvironment = 0;

int environment_argument(lua_State* L, int argument) {
  return argument <= argument_count(L) ? argument : kNoEnvironment;
}

// The top of the stack has the chunk or the message.
int return_chunk(lua_State* L, int status, int environment) {
  Value& outcome = Thread::of(L).top[-1];
  if (status != LUA_OK) return 1 + push_value(L, std::exchange(outcome, kNil));
  const Variable globals = find_upvalue(outcome, 1);
  if (environment != kNoEnvironment && globals.slot != nullptr) {
    globals.assign(vm_of(L), stack_slot(L, environment));
  }
  return 1;
}

// `data` points to the index of a slot that keeps the latest piece alive while it is read.
const char* read_piece(lua_State* L, void* data, size_t* size) {
  Thread& thread = Thread::of(L);
  ensure_stack(thread, 1);
  thread.push(stack_slot(L, 1));
  call(thread, thread.top - 1, 1);
  const int keeper = *static_cast<const int*>(data);
  const Value& piece = stack_slot(L, keeper) = *--thread.top;
  if (!piece.is_nil() && !piece.is_string() && !piece.is_number()) {
    library_error(L, "reader function must return a string");
  }
  const std::string_view text = string_argument(L, keeper, {});
  *size = text.size();
  return text.data();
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
  push_nil(L);
  int keeper = argument_count(L);
  return return_chunk(L, lua_load(L, read_piece, &keeper, name, mode), environment);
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
