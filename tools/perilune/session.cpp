#include "tools/perilune/session.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "runtime/vm.h"
#include "tools/perilune/chunk_runner.h"
#include "tools/perilune/help.h"
#include "tools/perilune/interactive.h"
#include "tools/perilune/profiling.h"
#include "vm/probes/lifecycle.h"

namespace perilune {
namespace {

class Session {
 public:
  Session(lua_State* L, const CommandLine& command_line) : state_(L), line_(command_line) {}

  // This may raise.
  bool run() {
    if (line_.show_version) print_version();
    prepare_state();
    if (!start_profiling(state_, line_)) return false;
    if (!line_.ignore_environment && !run_initial_code()) return false;
    for (const CommandLine::Action& action : line_.actions) {
      if (!perform(action)) return false;
    }
    if (line_.script != 0 && !run_script()) return false;
    const bool has_work = line_.script != 0 || line_.executes_text() || line_.show_version;
    if (!has_work && isatty(STDIN_FILENO) == 0) {
      run_chunk(luaL_loadfile(state_, nullptr));  // `lua` exits with 0 even if this fails
    } else if (!has_work || line_.interactive) {
      if (!has_work) print_version();
      run_interactively(state_, editor_);
    }
    return true;
  }

 private:
  bool report(int status) const { return report_status(state_, status, line_.program()); }

  bool run_chunk(int load_status) const {
    return report(load_status == LUA_OK ? call_interruptibly(state_, 0, 0) : load_status);
  }

  bool run_text(const char* code, const char* name) const {
    return run_chunk(luaL_loadbuffer(state_, code, std::strlen(code), name));
  }

  void prepare_state() const {
    lua_State* L = state_;
    lua_gc(L, LUA_GCSTOP);
    if (line_.ignore_environment) {
      lua_pushboolean(L, 1);
      lua_setfield(L, LUA_REGISTRYINDEX, "LUA_NOENV");
    }
    luaL_openlibs(L);
    lua_newtable(L);
    auto index = -static_cast<lua_Integer>(line_.script);
    for (const char* word : line_.words) {
      lua_pushstring(L, word);
      lua_rawseti(L, -2, index++);
    }
    lua_setglobal(L, "arg");
    Thread::of(L).vm->collector.favour_speed();
    lua_gc(L, LUA_GCRESTART);
    lua_gc(L, LUA_GCGEN, 0, 0);
  }

  bool run_initial_code() const {
    for (const char* chunk_name : {"=LUA_INIT" LUA_VERSUFFIX, "=LUA_INIT"}) {
      const char* code = std::getenv(chunk_name + 1);
      if (code == nullptr) continue;
      return code[0] == '@' ? run_chunk(luaL_loadfile(state_, code + 1))
                            : run_text(code, chunk_name);
    }
    return true;
  }

  // "g=mod" sets the global g; plain "mod-v2" sets mod.
  bool require_module(const char* request) const {
    lua_State* L = state_;
    const char* equals = std::strchr(request, '=');
    const char* global = lua_pushlstring(L, request, std::strcspn(request, equals ? "=" : "-"));
    lua_getglobal(L, "require");
    lua_pushstring(L, equals != nullptr ? equals + 1 : request);
    if (!report(call_interruptibly(L, 1, 1))) return false;
    lua_setglobal(L, global);
    lua_pop(L, 1);
    return true;
  }

  bool perform(const CommandLine::Action& action) const {
    using enum CommandLine::Action::Kind;
    if (action.kind == Execute) return run_text(action.text, "=(command line)");
    if (action.kind == Require) return require_module(action.text);
    lua_warning(state_, "@on", 0);
    return true;
  }

  // They come from `arg`, which earlier code may have changed.
  int push_script_arguments() const {
    lua_State* L = state_;
    if (lua_getglobal(L, "arg") != LUA_TTABLE) luaL_error(L, "'arg' is not a table");
    const int table = lua_gettop(L);
    const auto count = static_cast<int>(luaL_len(L, table));
    luaL_checkstack(L, count + 3, "too many arguments to script");
    for (int index = 1; index <= count; ++index) lua_rawgeti(L, table, index);
    lua_remove(L, table);
    return count;
  }

  bool run_script() const {
    const char* path = line_.script_is_stdin ? nullptr : line_.words[line_.script];
    if (!report(luaL_loadfile(state_, path))) {
      if (line_.actions.empty()) probes::discard_profile(state_);
      return false;
    }
    return report(call_interruptibly(state_, push_script_arguments(), 0));
  }

  lua_State* state_;
  const CommandLine& line_;
  LineEditor editor_;
};

int enter_session(lua_State* L) {
  auto* session = static_cast<Session*>(lua_touserdata(L, 1));
  lua_pushboolean(L, session->run() ? 1 : 0);
  return 1;
}

}  // namespace

bool run_session(lua_State* L, const CommandLine& command_line) {
  Session session(L, command_line);
  const NativeFunction own_functions[] = {enter_session, add_traceback};
  probes::adopt_state(
      L,
      command_line.script != 0 ? command_line.words[command_line.script] : command_line.program(),
      own_functions);
  lua_pushcfunction(L, enter_session);
  lua_pushlightuserdata(L, &session);
  return report_status(L, lua_pcall(L, 1, 1, 0), command_line.program()) &&
         lua_toboolean(L, -1) != 0;
}

}  // namespace perilune
