#include "tools/perilune/session.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "tools/perilune/chunk_runner.h"
#include "tools/perilune/help.h"
#include "tools/perilune/interactive.h"
#include "tools/perilune/profiling.h"
#include "vm/auxlib/stack_access.h"
#include "vm/probes/lifecycle.h"

namespace perilune {
namespace {

class Session {
 public:
  Session(lua_State* L, const CommandLine& command_line, LineEditor& editor)
      : state_(L),
        line_(command_line),
        editor_(editor),
        runner_(Thread::of(L), command_line.program()) {}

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
      runner_.run_if_loaded(
          luaL_loadfile(state_, nullptr));  // `lua` exits with 0 even if this fails
    } else if (!has_work || line_.interactive) {
      if (!has_work) print_version();
      run_interactively(runner_, editor_);
    }
    return true;
  }

 private:
  bool run_text(std::string_view code, const char* name) const {
    return runner_.run_if_loaded(luaL_loadbuffer(state_, code.data(), code.size(), name));
  }

  // Nothing that the libraries make is garbage, so the collector starts after them.
  void prepare_state() const {
    Collector& collector = vm_of(state_).collector;
    collector.set_running(false);
    if (line_.ignore_environment) {
      push_boolean(state_, true);
      lua_setfield(state_, LUA_REGISTRYINDEX, "LUA_NOENV");
    }
    luaL_openlibs(state_);
    publish_words();
    collector.favour_speed();
    collector.set_generational(true);
    collector.set_running(true);
  }

  // In `arg`, the script's name has the key 0.
  void publish_words() const {
    Vm& vm = vm_of(state_);
    push_nil(state_);
    Table& words = *make_table(vm, runner_.at(runner_.top() - 1));
    auto key = -static_cast<std::int64_t>(line_.script);
    for (const char* word : line_.words) {
      push_string(state_, word);
      words.set(vm, key++, runner_.at(runner_.top() - 1));
      runner_.drop_from(runner_.top() - 1);
    }
    lua_setglobal(state_, "arg");
  }

  bool run_initial_code() const {
    for (const char* chunk_name : {"=LUA_INIT" LUA_VERSUFFIX, "=LUA_INIT"}) {
      const char* code = std::getenv(chunk_name + 1);
      if (code == nullptr) continue;
      return code[0] == '@' ? runner_.run_if_loaded(luaL_loadfile(state_, code + 1))
                            : run_text(code, chunk_name);
    }
    return true;
  }

  // "g=mod" sets the global g; plain "mod-v2" sets mod.
  bool require_module(std::string_view request) const {
    const std::size_t equals = request.find('=');
    const bool renames = equals != std::string_view::npos;
    const std::uint32_t global = runner_.top();
    push_string(state_, request.substr(0, renames ? equals : request.find('-')));
    lua_getglobal(state_, "require");
    push_string(state_, request.substr(renames ? equals + 1 : 0));
    const bool found = runner_.run(global + 1, 1);
    if (found) lua_setglobal(state_, runner_.at(global).string()->data());
    runner_.drop_from(global);
    return found;
  }

  bool perform(const CommandLine::Action& action) const {
    using enum CommandLine::Action::Kind;
    if (action.kind == Execute) return run_text(action.text, "=(command line)");
    if (action.kind == Require) return require_module(action.text);
    lua_warning(state_, "@on", 0);
    return true;
  }

  // They come from `arg`, which earlier code may have changed. The first takes that table's slot.
  void push_script_arguments() const {
    const std::uint32_t first = runner_.top();
    if (lua_getglobal(state_, "arg") != LUA_TTABLE) library_error(state_, "'arg' is not a table");
    const auto count =
        static_cast<int>(std::clamp<lua_Integer>(luaL_len(state_, -1), 0, kMaxStackSlots));
    reserve_results(state_, count, "too many arguments to script");
    const Table& list = *runner_.at(first).table();
    runner_.drop_from(first);
    for (std::int64_t key = 1; key <= count; ++key) push_value(state_, list.get(key));
  }

  bool run_script() const {
    const std::uint32_t chunk = runner_.top();
    const char* path = line_.script_is_stdin ? nullptr : line_.words[line_.script];
    if (!runner_.loaded(luaL_loadfile(state_, path))) {
      if (line_.actions.empty()) probes::discard_profile(state_);
      return false;
    }
    push_script_arguments();
    return runner_.run(chunk);
  }

  lua_State* state_;
  const CommandLine& line_;
  LineEditor& editor_;
  ChunkRunner runner_;
};

// What a session needs from outside Lua, where destructors run.
struct Setting {
  const CommandLine& command_line;
  LineEditor editor;
  bool succeeded;
};

// Chunks are called from a native function, which ends every traceback as "[C]: in ?".
int enter_session(lua_State* L) {
  Setting& setting = *static_cast<Setting*>(stack_slot(L, 1).pointer());
  setting.succeeded = Session(L, setting.command_line, setting.editor).run();
  return 0;
}

}  // namespace

bool run_session(lua_State* L, const CommandLine& command_line) {
  const NativeFunction own_functions[] = {enter_session, explain_error};
  probes::adopt_state(
      L,
      command_line.script != 0 ? command_line.words[command_line.script] : command_line.program(),
      own_functions);
  Setting setting{command_line, {}, false};
  push_value(L, Value::of(enter_session));
  push_value(L, Value::at(Tag::LightUserdata, &setting));
  if (lua_pcall(L, 1, 0, 0) != LUA_OK) print_error_on_top(Thread::of(L), command_line.program());
  return setting.succeeded;
}

}  // namespace perilune
