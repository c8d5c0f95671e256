// The debug library, apart from hooks.

#include <cstdio>
#include <cstring>

#include "vm/auxlib/stack_access.h"
#include "vm/stdlib/debug_hooks.h"
#include "vm/stdlib/debug_target.h"
#include "vm/stdlib/io_reading.h"
#include "vm/stdlib/module_table.h"

namespace perilune {
namespace {

int int_argument(lua_State* L, int argument) {
  return static_cast<int>(integer_argument(L, argument));
}

// Into the table on top of the stack.
void store_info_fields(lua_State* L, char option, const lua_Debug& info) {
  switch (option) {
    case 'S':
      push_string(L, {info.source, info.srclen});
      lua_setfield(L, -2, "source");
      set_string_field(L, "short_src", info.short_src);
      set_integer_field(L, "linedefined", info.linedefined);
      set_integer_field(L, "lastlinedefined", info.lastlinedefined);
      set_string_field(L, "what", info.what);
      break;
    case 'l': set_integer_field(L, "currentline", info.currentline); break;
    case 'u':
      set_integer_field(L, "nups", info.nups);
      set_integer_field(L, "nparams", info.nparams);
      set_boolean_field(L, "isvararg", info.isvararg != 0);
      break;
    case 'n':
      set_string_field(L, "name", info.name);
      set_string_field(L, "namewhat", info.namewhat);
      break;
    case 'r':
      set_integer_field(L, "ftransfer", info.ftransfer);
      set_integer_field(L, "ntransfer", info.ntransfer);
      break;
    case 't': set_boolean_field(L, "istailcall", info.istailcall != 0); break;
    default: break;
  }
}

// Moves the value below the table on top of the stack into it.
void store_pushed_info(lua_State* L, const char* key) {
  lua_insert(L, -2);
  lua_setfield(L, -2, key);
}

int debug_getinfo(lua_State* L) {
  const DebugTarget target(L);
  const char* options = luaL_optstring(L, target.first + 1, "flnSrtu");
  target.reserve(3);
  require_argument(L, options[0] != '>', target.first + 1, "invalid option '>'");
  lua_Debug info;
  if (lua_isfunction(L, target.first)) {
    options = lua_pushfstring(L, ">%s", options);
    lua_pushvalue(L, target.first);
    lua_xmove(L, target.thread, 1);
  } else if (lua_getstack(target.thread, int_argument(L, target.first), &info) == 0) {
    return push_nil(L);
  }
  const bool valid = lua_getinfo(target.thread, options, &info) != 0;
  const bool has_function = std::strchr(options, 'f') != nullptr;
  const bool has_lines = std::strchr(options, 'L') != nullptr;
  require_argument(L, valid, target.first + 1, "invalid option");
  lua_xmove(target.thread, L, (has_function ? 1 : 0) + (has_lines ? 1 : 0));
  lua_newtable(L);
  for (const char* option = options; *option != '\0'; ++option) store_info_fields(L, *option, info);
  if (has_lines) store_pushed_info(L, "activelines");
  if (has_function) store_pushed_info(L, "func");
  return 1;
}

lua_Debug call_at_level(const DebugTarget& target, int level) {
  lua_Debug call;
  require_argument(target.caller, lua_getstack(target.thread, level, &call) != 0, target.first,
                   "level out of range");
  return call;
}

int debug_getlocal(lua_State* L) {
  const DebugTarget target(L);
  const int local = int_argument(L, target.first + 1);
  if (lua_isfunction(L, target.first)) {
    lua_pushvalue(L, target.first);
    lua_pushstring(L, lua_getlocal(L, nullptr, local));
    return 1;
  }
  const lua_Debug call = call_at_level(target, int_argument(L, target.first));
  target.reserve(1);
  const char* name = lua_getlocal(target.thread, &call, local);
  if (name == nullptr) return push_nil(L);
  lua_xmove(target.thread, L, 1);
  lua_pushstring(L, name);
  lua_insert(L, -2);
  return 2;
}

int debug_setlocal(lua_State* L) {
  const DebugTarget target(L);
  const int level = int_argument(L, target.first);
  const int local = int_argument(L, target.first + 1);
  const lua_Debug call = call_at_level(target, level);
  luaL_checkany(L, target.first + 2);
  lua_settop(L, target.first + 2);
  target.reserve(1);
  lua_xmove(L, target.thread, 1);
  const char* name = lua_setlocal(target.thread, &call, local);
  if (name == nullptr) lua_pop(target.thread, 1);
  lua_pushstring(L, name);
  return 1;
}

// The arguments are a function and then the number of one of its upvalues.
int upvalue_argument(lua_State* L, int function) {
  const int upvalue = int_argument(L, function + 1);
  luaL_checktype(L, function, LUA_TFUNCTION);
  return upvalue;
}

int debug_getupvalue(lua_State* L) {
  const char* name = lua_getupvalue(L, 1, upvalue_argument(L, 1));
  if (name == nullptr) return 0;
  lua_pushstring(L, name);
  lua_insert(L, -2);
  return 2;
}

int debug_setupvalue(lua_State* L) {
  luaL_checkany(L, 3);
  const char* name = lua_setupvalue(L, 1, upvalue_argument(L, 1));
  return name != nullptr ? push_string(L, name) : 0;
}

int debug_upvalueid(lua_State* L) {
  void* identity = lua_upvalueid(L, 1, upvalue_argument(L, 1));
  if (identity == nullptr) return push_nil(L);
  lua_pushlightuserdata(L, identity);
  return 1;
}

int existing_upvalue_argument(lua_State* L, int function) {
  const int upvalue = upvalue_argument(L, function);
  require_argument(L, lua_upvalueid(L, function, upvalue) != nullptr, function + 1,
                   "invalid upvalue index");
  return upvalue;
}

int debug_upvaluejoin(lua_State* L) {
  const int replaced = existing_upvalue_argument(L, 1);
  const int shared = existing_upvalue_argument(L, 3);
  for (const int function : {1, 3}) {
    require_argument(L, lua_iscfunction(L, function) == 0, function, "Lua function expected");
  }
  lua_upvaluejoin(L, 1, replaced, 3, shared);
  return 0;
}

int debug_getmetatable(lua_State* L) {
  luaL_checkany(L, 1);
  return lua_getmetatable(L, 1) != 0 ? 1 : push_nil(L);
}

int debug_setmetatable(lua_State* L) {
  if (!lua_isnil(L, 2) && !lua_istable(L, 2)) argument_type_error(L, 2, "nil or table");
  lua_settop(L, 2);
  lua_setmetatable(L, 1);
  return 1;
}

int debug_getregistry(lua_State* L) {
  lua_pushvalue(L, LUA_REGISTRYINDEX);
  return 1;
}

int debug_getuservalue(lua_State* L) {
  const auto slot = static_cast<int>(integer_argument(L, 2, 1));
  if (lua_type(L, 1) != LUA_TUSERDATA) return push_nil(L);
  return lua_getiuservalue(L, 1, slot) == LUA_TNONE ? 1 : 1 + push_boolean(L, true);
}

int debug_setuservalue(lua_State* L) {
  const auto slot = static_cast<int>(integer_argument(L, 3, 1));
  luaL_checktype(L, 1, LUA_TUSERDATA);
  luaL_checkany(L, 2);
  lua_settop(L, 2);
  return lua_setiuservalue(L, 1, slot) != 0 ? 1 : push_nil(L);
}

int debug_traceback(lua_State* L) {
  const DebugTarget target(L);
  const char* message = lua_tostring(L, target.first);
  if (message == nullptr && !is_omitted(L, target.first)) {
    lua_pushvalue(L, target.first);
    return 1;
  }
  const std::int64_t level = integer_argument(L, target.first + 1, target.thread == L ? 1 : 0);
  luaL_traceback(L, target.thread, message, static_cast<int>(level));
  return 1;
}

int debug_debug(lua_State* L) {
  for (;; lua_settop(L, 0)) {
    lua_writestringerror("%s", "lua_debug> ");
    if (!read_line(L, stdin, LineEnd::Dropped)) return 0;
    const std::string_view command = string_argument(L, lua_gettop(L));
    if (command == "cont") return 0;
    if (luaL_loadbuffer(L, command.data(), command.size(), "=(debug command)") != LUA_OK ||
        lua_pcall(L, 0, 0, 0) != LUA_OK) {
      lua_writestringerror("%s\n", luaL_tolstring(L, -1, nullptr));
    }
  }
}

int debug_setcstacklimit(lua_State* L) {
  return push_integer(L, lua_setcstacklimit(L, static_cast<unsigned>(int_argument(L, 1))));
}

constexpr luaL_Reg kDebugFunctions[] = {
    {"debug", debug_debug},
    {"gethook", debug_gethook},
    {"getinfo", debug_getinfo},
    {"getlocal", debug_getlocal},
    {"getmetatable", debug_getmetatable},
    {"getregistry", debug_getregistry},
    {"getupvalue", debug_getupvalue},
    {"getuservalue", debug_getuservalue},
    {"setcstacklimit", debug_setcstacklimit},
    {"sethook", debug_sethook},
    {"setlocal", debug_setlocal},
    {"setmetatable", debug_setmetatable},
    {"setupvalue", debug_setupvalue},
    {"setuservalue", debug_setuservalue},
    {"traceback", debug_traceback},
    {"upvalueid", debug_upvalueid},
    {"upvaluejoin", debug_upvaluejoin},
};

}  // namespace
}  // namespace perilune

int luaopen_debug(lua_State* L) { return perilune::push_module(L, perilune::kDebugFunctions); }
