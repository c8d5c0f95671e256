#include "vm/stdlib/debug_hooks.h"

#include <cstring>

#include "vm/auxlib/stack_access.h"
#include "vm/stdlib/debug_target.h"
#include "vm/stdlib/module_table.h"

namespace perilune {
namespace {

// Debuggers look this key up.
constexpr const char* kHookTable = "_HOOKKEY";

struct MaskLetter {
  char letter;
  int bit;
};
constexpr MaskLetter kMaskLetters[] = {
    {'c', LUA_MASKCALL}, {'r', LUA_MASKRET}, {'l', LUA_MASKLINE}};

void push_hook_table(lua_State* L) {
  if (lua_getfield(L, LUA_REGISTRYINDEX, kHookTable) == LUA_TTABLE) return;
  lua_newtable(L);
  set_string_field(L, "__mode", "k");
  lua_pushvalue(L, -1);
  lua_setmetatable(L, -2);
  lua_copy(L, -1, -2);
  lua_setfield(L, LUA_REGISTRYINDEX, kHookTable);
}

void push_target_thread(const DebugTarget& target) {
  if (target.thread == target.caller) {
    lua_pushthread(target.caller);
  } else {
    lua_pushvalue(target.caller, 1);
  }
}

void call_lua_hook(lua_State* L, lua_Debug* event) {
  static constexpr const char* kEventNames[] = {"call", "return", "line", "count", "tail call"};
  push_hook_table(L);
  lua_pushthread(L);
  if (lua_rawget(L, -2) != LUA_TFUNCTION) return;
  lua_pushstring(L, kEventNames[event->event]);
  if (event->currentline >= 0) {
    lua_pushinteger(L, event->currentline);
  } else {
    lua_pushnil(L);
  }
  lua_call(L, 2, 0);
}

}  // namespace

int debug_sethook(lua_State* L) {
  const DebugTarget target(L);
  const bool removing = is_omitted(L, target.first);
  int mask = 0;
  int count = 0;
  if (removing) {
    lua_settop(L, target.first);
  } else {
    const char* letters = luaL_checkstring(L, target.first + 1);
    luaL_checktype(L, target.first, LUA_TFUNCTION);
    count = static_cast<int>(integer_argument(L, target.first + 2, 0));
    if (count > 0) mask = LUA_MASKCOUNT;
    for (const auto [letter, bit] : kMaskLetters) {
      if (std::strchr(letters, letter) != nullptr) mask |= bit;
    }
  }
  push_hook_table(L);
  push_target_thread(target);
  lua_pushvalue(L, target.first);
  lua_rawset(L, -3);
  lua_sethook(target.thread, removing ? nullptr : call_lua_hook, mask, count);
  return 0;
}

int debug_gethook(lua_State* L) {
  const DebugTarget target(L);
  const lua_Hook hook = lua_gethook(target.thread);
  if (hook == nullptr) return push_nil(L);
  if (hook == call_lua_hook) {
    push_hook_table(L);
    push_target_thread(target);
    lua_rawget(L, -2);
  } else {
    lua_pushliteral(L, "external hook");
  }
  char letters[std::size(kMaskLetters)];
  std::size_t length = 0;
  for (const auto [letter, bit] : kMaskLetters) {
    if ((lua_gethookmask(target.thread) & bit) != 0) letters[length++] = letter;
  }
  push_string(L, {letters, length});
  push_integer(L, lua_gethookcount(target.thread));
  return 3;
}

}  // namespace perilune
