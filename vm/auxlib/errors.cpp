#include "vm/auxlib/errors.h"

#include <sys/wait.h>

#include <cerrno>
#include <cstdarg>
#include <cstring>

#include "runtime/vm.h"
#include "vm/auxlib/library_name.h"
#include "vm/interpreter/inspection.h"
#include "vm/interpreter/names.h"

namespace perilune {
namespace {

void push_located_message(lua_State* L, const char* format, va_list values) {
  luaL_where(L, 1);
  lua_pushvfstring(L, format, values);
  lua_concat(L, 2);
}

const char* describe_type(lua_State* L, int index) {
  if (luaL_getmetafield(L, index, "__name") == LUA_TSTRING) return lua_tostring(L, -1);
  return lua_islightuserdata(L, index) ? "light userdata" : luaL_typename(L, index);
}

}  // namespace

void raise_top(lua_State* L) {
  lua_error(L);
  __builtin_unreachable();
}

void allocation_failed(lua_State* L) { raise_out_of_memory(*Thread::of(L).vm); }

void library_error(lua_State* L, const char* format, ...) {
  va_list values;
  va_start(values, format);
  push_located_message(L, format, values);
  va_end(values);
  raise_top(L);
}

void argument_error(lua_State* L, int argument, const char* problem) {
  lua_Debug call;
  if (lua_getstack(L, 0, &call) == 0) library_error(L, "bad argument #%d (%s)", argument, problem);
  lua_getinfo(L, "n", &call);
  if (std::strcmp(call.namewhat, "method") == 0) {
    if (argument == 1) library_error(L, "calling '%s' on bad self (%s)", call.name, problem);
    --argument;
  }
  const char* name = call.name != nullptr ? call.name : push_library_name(L, L, call);
  library_error(L, "bad argument #%d to '%s' (%s)", argument, name != nullptr ? name : "?",
                problem);
}

void argument_type_error(lua_State* L, int argument, const char* expected) {
  const char* actual = describe_type(L, argument);
  argument_error(L, argument, lua_pushfstring(L, "%s expected, got %s", expected, actual));
}

}  // namespace perilune

int luaL_argerror(lua_State* L, int arg, const char* extramsg) {
  perilune::argument_error(L, arg, extramsg);
}

int luaL_typeerror(lua_State* L, int arg, const char* tname) {
  perilune::argument_type_error(L, arg, tname);
}

int luaL_error(lua_State* L, const char* fmt, ...) {
  va_list values;
  va_start(values, fmt);
  perilune::push_located_message(L, fmt, values);
  va_end(values);
  perilune::raise_top(L);
}

void luaL_where(lua_State* L, int lvl) {
  using namespace perilune;
  const Frame* frame = call_at_level(Thread::of(L), lvl);
  const int line = frame != nullptr && frame->is_lua() ? frame->prototype().line_of(frame->pc) : 0;
  const SourceLabel label = label_of_source(line > 0 ? frame->prototype().source : nullptr);
  lua_pushfstring(L, line > 0 ? "%s:%d: " : "", label.data(), line);
}

int luaL_fileresult(lua_State* L, int stat, const char* fname) {
  const int code = errno;  // any call below may change it
  if (stat != 0) {
    lua_pushboolean(L, 1);
    return 1;
  }
  const char* reason = code != 0 ? std::strerror(code) : "(no extra info)";
  luaL_pushfail(L);
  if (fname != nullptr) {
    lua_pushfstring(L, "%s: %s", fname, reason);
  } else {
    lua_pushstring(L, reason);
  }
  lua_pushinteger(L, code);
  return 3;
}

int luaL_execresult(lua_State* L, int stat) {
  if (stat != 0 && errno != 0) return luaL_fileresult(L, 0, nullptr);
  const bool signalled = WIFSIGNALED(stat);
  int code = stat;
  if (signalled) code = WTERMSIG(stat);
  if (WIFEXITED(stat)) code = WEXITSTATUS(stat);
  if (code == 0 && !signalled) {
    lua_pushboolean(L, 1);
  } else {
    luaL_pushfail(L);
  }
  lua_pushstring(L, signalled ? "signal" : "exit");
  lua_pushinteger(L, code);
  return 3;
}
