// The debug library, apart from hooks.

#include <cstdio>

#include "vm/auxlib/stack_access.h"
#include "vm/interpreter/inspection.h"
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
void store_info_fields(lua_State* L, char option, const Inspected& subject, const lua_Debug& info) {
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
    case 'f':
      push_value(L, subject.function);
      lua_setfield(L, -2, "func");
      break;
    default: push_active_lines(Thread::of(L), subject); lua_setfield(L, -2, "activelines");
  }
}

int debug_getinfo(lua_State* L) {
  const DebugTarget target(L);
  const int options_at = target.first + 1;
  const std::string_view options = string_argument(L, options_at, "flnSrtu").data();
  require_argument(L, !options.starts_with('>'), options_at, "invalid option '>'");
  Inspected subject{argument_at(L, target.first)};
  if (!subject.function.is_function()) {
    const Frame* frame = call_at_level(target.thread, int_argument(L, target.first));
    if (frame == nullptr) return push_nil(L);
    subject = {frame->function(), &target.thread, frame};
  }
  // All is learned before anything is allocated, which may move the frame.
  lua_Debug info;
  for (const char option : options) {
    require_argument(L, describe(subject, option, info), options_at, "invalid option");
  }
  push_value(L, subject.function);  // keeps the texts of `info` alive
  lua_newtable(L);
  for (const char option : options) store_info_fields(L, option, subject, info);
  return 1;
}

// The arguments are a level and then the number of one of its locals. The slot is good until
// anything is allocated.
Variable local_argument(lua_State* L, const DebugTarget& target) {
  const int level = int_argument(L, target.first);
  const int number = int_argument(L, target.first + 1);
  const Frame* frame = call_at_level(target.thread, level);
  require_argument(L, frame != nullptr, target.first, "level out of range");
  return find_local(target.thread, *frame, number);
}

int push_name(lua_State* L, const char* name) {
  return name != nullptr ? push_string(L, name) : push_nil(L);
}

// The value is read first, as making the name may move the stack that it is on.
int push_name_and_value(lua_State* L, const Variable& variable) {
  push_nil(L);
  push_value(L, *variable.slot);
  push_string(L, variable.name);
  Thread& thread = Thread::of(L);
  --thread.top;
  thread.top[-2] = *thread.top;
  return 2;
}

int debug_getlocal(lua_State* L) {
  const DebugTarget target(L);
  const int number = int_argument(L, target.first + 1);
  if (const Value& function = argument_at(L, target.first); function.is_function()) {
    return push_name(L, parameter_name(function, number));
  }
  const Variable local = local_argument(L, target);
  return local.name != nullptr ? push_name_and_value(L, local) : push_nil(L);
}

int debug_setlocal(lua_State* L) {
  const DebugTarget target(L);
  const Variable local = local_argument(L, target);
  const Value& value = any_argument(L, target.first + 2);
  if (local.name != nullptr) local.assign(vm_of(L), value);
  return push_name(L, local.name);
}

// The arguments are a function and then the number of one of its upvalues.
int upvalue_argument(lua_State* L, int function) {
  const int upvalue = int_argument(L, function + 1);
  luaL_checktype(L, function, LUA_TFUNCTION);
  return upvalue;
}

int debug_getupvalue(lua_State* L) {
  const int number = upvalue_argument(L, 1);
  const Variable upvalue = find_upvalue(stack_slot(L, 1), number);
  return upvalue.name != nullptr ? push_name_and_value(L, upvalue) : 0;
}

int debug_setupvalue(lua_State* L) {
  any_argument(L, 3);
  const int number = upvalue_argument(L, 1);
  const Variable upvalue = find_upvalue(stack_slot(L, 1), number);
  if (upvalue.name == nullptr) return 0;
  upvalue.assign(vm_of(L), stack_slot(L, argument_count(L)));
  return push_string(L, upvalue.name);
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
  const Value& heading = argument_at(L, target.first);
  const bool is_text = heading.is_string() || heading.is_number();
  // As a message handler, it lets an error object through.
  if (!is_text && !heading.is_nil()) return push_value(L, heading);
  const int own_frames = &target.thread == &Thread::of(L) ? 1 : 0;
  const auto level = static_cast<int>(integer_argument(L, target.first + 1, own_frames));
  luaL_traceback(L, target.thread.state(),
                 is_text ? string_argument(L, target.first).data() : nullptr, level);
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
