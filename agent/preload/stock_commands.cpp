// Gets into a command such as `lua5.3` or `luajit`, which has its Lua linked in, so that no
// function can be stood in front of. It does run LUA_INIT first. So that variable is changed as the
// process starts, to code that calls back here, and is then given its old value again.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "agent/preload/luas.h"
#include "agent/preload/variables.h"
#include "profiler/system/program.h"

namespace perilune::preload {
namespace {

// Keeps what the user had, as NAME=VALUE, for a child of a program that never runs LUA_INIT.
constexpr const char* kSavedInit = "PERILUNE_SAVED_INIT";
constexpr const char* kEntry = "perilune_enter_command";

// The variable that this Lua reads first.
const char* init_variable(const Lua& lua) {
  if (symbol_of(lua, "luaJIT_setmode") != nullptr) return "LUA_INIT";
  if (symbol_of(lua, "luaL_openselectedlibs") != nullptr) return "LUA_INIT_5_5";
  if (symbol_of(lua, "lua_newuserdatauv") != nullptr) return "LUA_INIT_5_4";
  if (symbol_of(lua, "lua_rotate") != nullptr) return "LUA_INIT_5_3";
  return symbol_of(lua, "lua_callk") != nullptr ? "LUA_INIT_5_2" : "LUA_INIT";
}

void restore_init() {
  const char* const saved = std::getenv(kSavedInit);
  char* const name = saved != nullptr ? strdup(saved) : nullptr;
  if (name == nullptr) return;
  unsetenv(kSavedInit);
  if (char* const equals = std::strchr(name, '=')) {
    *equals = 0;
    setenv(name, equals + 1, 1);
  } else {
    unsetenv(name);
  }
  std::free(name);
}

void replace_init(const char* variable) {
  const char* const value = std::getenv(variable);
  char *saved = nullptr, *code = nullptr;
  if (asprintf(&saved, "%s%s%s", variable, value ? "=" : "", value ? value : "") < 0 ||
      asprintf(&code,
               "local init = assert(package.loadlib([==[%s]==], '%s'))() return init and init()",
               own_path(), kEntry) < 0) {
    return;
  }
  setenv(kSavedInit, saved, 1);
  setenv(variable, code, 1);
  std::free(saved);
  std::free(code);
}

// A host that merely exports its Lua has another name.
bool is_stock_command() {
  const auto path = profiler::program_path();
  if (path[0] == 0) return false;
  const char* const name = std::strrchr(path.data(), '/') + 1;
  return std::strncmp(name, "lua", 3) == 0 && name[3 + std::strspn(name + 3, "0123456789.-")] == 0;
}

[[gnu::constructor]] void prepare_command(int /*count*/, char** arguments) {
  restore_init();
  const Lua* const lua = programs_own_lua();
  if (lua == nullptr) return;
  const char* const variable = init_variable(*lua);
  const char* const replacement = std::getenv(kVmVariable);
  if (replacement != nullptr && std::strcmp(variable, "LUA_INIT_5_4") == 0 && is_stock_command()) {
    execv(replacement, arguments);
  }
  replace_init(variable);
}

}  // namespace
}  // namespace perilune::preload

// Gives the user's own LUA_INIT, as a function.
extern "C" [[gnu::visibility("default")]] int perilune_enter_command(lua_State* L) {
  using namespace perilune::preload;
  restore_init();
  Lua& lua = *programs_own_lua();
  const perilune::agent::AgentCalls* const agent = serve(lua);
  const char* variable = init_variable(lua);
  if (std::getenv(variable) == nullptr) variable = "LUA_INIT";
  char chunk_name[16];
  std::snprintf(chunk_name, sizeof chunk_name, "=%s", variable);
  if (agent != nullptr) {
    agent->libraries_opened(L);
    agent->state_opened(L);
  }
  const char* const code = std::getenv(variable);
  if (code == nullptr) return 0;

  // These take no number, and so work even in a Lua that the agent can't serve.
  const auto find = [&](const char* name, const char* older_name) {
    void* const function = symbol_of(lua, name);
    return function != nullptr ? function : symbol_of(lua, older_name);
  };
  using LoadFile = int(lua_State*, const char*, const char*);
  using LoadText = int(lua_State*, const char*, std::size_t, const char*, const char*);
  const int status = code[0] == '@'
                         ? reinterpret_cast<LoadFile*>(find("luaL_loadfilex", "luaL_loadfile"))(
                               L, code + 1, nullptr)
                         : reinterpret_cast<LoadText*>(find("luaL_loadbufferx", "luaL_loadbuffer"))(
                               L, code, std::strlen(code), chunk_name, nullptr);
  return status == 0 ? 1 : reinterpret_cast<lua_CFunction>(symbol_of(lua, "lua_error"))(L);
}
