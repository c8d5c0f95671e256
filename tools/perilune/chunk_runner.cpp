#include "tools/perilune/chunk_runner.h"

#include <atomic>
#include <csignal>
#include <cstdio>

#include "profiler/system/fatal_signals.h"

namespace perilune {
namespace {

// A signal handler has no other way to find the state.
std::atomic<lua_State*> interruptible_state = nullptr;

void raise_interruption(lua_State* L, lua_Debug* /*event*/) {
  lua_sethook(L, nullptr, 0, 0);
  luaL_error(L, "interrupted!");
}

// Blocked system calls are not restarted.
void set_interrupt_handler(void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  sigaction(SIGINT, &action, nullptr);
}

// It serves once, so a second Ctrl-C ends a script that is stuck in C code.
void on_interrupt(int /*signal*/) {
  set_interrupt_handler(profiler::default_signal_action());
  lua_sethook(interruptible_state, raise_interruption,
              LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT, 1);
}

}  // namespace

int add_traceback(lua_State* L) {
  const char* message = lua_tostring(L, 1);
  if (message == nullptr) {
    if (luaL_callmeta(L, 1, "__tostring") != 0 && lua_type(L, -1) == LUA_TSTRING) return 1;
    message = lua_pushfstring(L, "(error object is a %s value)", luaL_typename(L, 1));
  }
  luaL_traceback(L, L, message, 1);
  return 1;
}

int call_interruptibly(lua_State* L, int arguments, int results) {
  const int handler = lua_gettop(L) - arguments;
  lua_pushcfunction(L, add_traceback);
  lua_insert(L, handler);
  interruptible_state = L;
  set_interrupt_handler(on_interrupt);
  const int status = lua_pcall(L, arguments, results, handler);
  set_interrupt_handler(profiler::default_signal_action());
  lua_remove(L, handler);
  return status;
}

void print_error(const char* program, const char* message) {
  if (program != nullptr) std::fprintf(stderr, "%s: ", program);
  std::fprintf(stderr, "%s\n", message);
  std::fflush(stderr);
}

bool report_status(lua_State* L, int status, const char* program) {
  if (status == LUA_OK) return true;
  const char* message = lua_tostring(L, -1);
  print_error(program, message != nullptr ? message : "(error message not a string)");
  lua_pop(L, 1);
  return false;
}

}  // namespace perilune
