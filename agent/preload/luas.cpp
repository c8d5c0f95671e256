#include "agent/preload/luas.h"

#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "profiler/system/program.h"

namespace perilune::preload {
namespace {

constexpr const char* kNames[kFunctionCount] = {
    "lua_newstate",     "luaL_newstate", "luaL_openlibs", "luaL_openselectedlibs",
    "lua_close",        "lua_sethook",   "lua_gethook",   "lua_gethookmask",
    "lua_gethookcount", "lua_call",      "lua_pcall",     "lua_resume"};
// Every Lua has it, and this library doesn't.
constexpr const char* kIdentity = "lua_gettop";

// Entries are only added, and two threads may add the same Lua, so no lock is needed.
constexpr std::size_t kMostLuas = 64;
Lua luas[kMostLuas];
std::atomic<bool> is_ready[kMostLuas];
std::atomic<std::size_t> lua_count;
std::atomic<const agent::AgentCalls*> first_agent;

// A caller's address, times kMostLuas, plus the index of its Lua.
constexpr std::size_t kRememberedCallers = 256;
std::atomic<std::uintptr_t> callers[kRememberedCallers];

// Which Lua made each open state. A state that finds no room here is known only by its caller.
struct OpenState {
  std::atomic<const lua_State*> state;
  std::atomic<Lua*> lua;
};
OpenState open_states[1024];

Dl_info object_of(const void* address) {
  Dl_info object{};
  if (address != nullptr) dladdr(address, &object);
  return object;
}

bool is_in_program(const void* address) {
  return object_of(address).dli_fbase == object_of(profiler::address_in_program()).dli_fbase;
}

// A handle searches its library and those that it needs, and never a preloaded one.
void* find_from_library(const char* path, const char* name) {
  void* const library =
      path != nullptr && *path != 0 ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (library != nullptr) dlclose(library);
  dlerror();
  return symbol;
}

const void* find_in_newest_library() {
  const void* newest = nullptr;
  profiler::for_each_library([&](const char* path) {
    if (const void* found = find_from_library(path, kIdentity)) newest = found;
  });
  return newest;
}

// A module links to no Lua, and takes the global one. After a tail call, the caller may be any
// code.
const void* identity_for(const void* caller) {
  const void* identity =
      is_in_program(caller) ? nullptr : find_from_library(object_of(caller).dli_fname, kIdentity);
  if (identity == nullptr) identity = dlsym(RTLD_NEXT, kIdentity);
  if (identity == nullptr) identity = find_in_newest_library();
  return identity;
}

Lua& lua_with(const void* identity) {
  for (std::size_t index = 0; index < lua_count && index < kMostLuas; ++index) {
    if (is_ready[index] && luas[index].identity == identity) return luas[index];
  }
  const std::size_t index = lua_count++;
  if (identity == nullptr || index >= kMostLuas) {
    std::fputs("perilune: a Lua function was called, and its Lua cannot be found\n", stderr);
    std::abort();
  }
  Lua& lua = luas[index];
  lua.identity = identity;
  // Its functions are kept, so it must stay loaded.
  if (!is_in_program(identity)) dlopen(object_of(identity).dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  for (int function = 0; function < kFunctionCount; ++function) {
    lua.functions[function] = symbol_of(lua, kNames[function]);
  }
  is_ready[index] = true;
  return lua;
}

const agent::AgentCalls* load_agent(const Lua& lua) {
  char own[PATH_MAX], path[PATH_MAX + 64];
  if (realpath(own_path(), own) == nullptr) return nullptr;
  *std::strrchr(own, '/') = 0;
  std::snprintf(path, sizeof path, "%s/../%s", own, PERILUNE_AGENT_FILE);
  void* const library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  void* const enter = library != nullptr ? dlsym(library, "perilune_agent_preloaded") : nullptr;
  if (enter != nullptr) {
    return reinterpret_cast<decltype(&perilune_agent_preloaded)>(enter)(lua.identity);
  }
  std::fprintf(stderr, "perilune: not profiling: %s\n", dlerror());
  return nullptr;
}

}  // namespace

void* symbol_of(const Lua& lua, const char* name) {
  const Dl_info object = object_of(lua.identity);
  void* const symbol = is_in_program(lua.identity) ? dlsym(RTLD_DEFAULT, name)
                                                   : find_from_library(object.dli_fname, name);
  dlerror();
  return object_of(symbol).dli_fbase == object.dli_fbase ? symbol : nullptr;
}

Lua& lua_of(const void* caller) {
  const int saved_errno = errno;
  Lua& lua = lua_with(identity_for(caller));
  errno = saved_errno;
  return lua;
}

Lua& lua_of(const lua_State* L, const void* caller) {
  if (lua_count == 1 && is_ready[0]) return luas[0];
  for (const OpenState& each : open_states) {
    if (each.state == L) return *each.lua;
  }
  const auto address = reinterpret_cast<std::uintptr_t>(caller);
  std::atomic<std::uintptr_t>& remembered = callers[address % kRememberedCallers];
  const std::uintptr_t known = remembered.load(std::memory_order_acquire);
  if (known / kMostLuas == address) return luas[known % kMostLuas];
  Lua& lua = lua_of(caller);
  remembered = (address * kMostLuas) + static_cast<std::uintptr_t>(&lua - luas);
  return lua;
}

void remember_state(const lua_State* L, Lua& lua) {
  for (OpenState& each : open_states) {
    Lua* none = nullptr;
    if (each.lua != nullptr || !each.lua.compare_exchange_strong(none, &lua)) continue;
    each.state = L;
    return;
  }
}

void forget_state(const lua_State* L) {
  for (OpenState& each : open_states) {
    if (each.state != L) continue;
    each.state = nullptr;
    each.lua = nullptr;
    return;
  }
}

const agent::AgentCalls* serve(Lua& lua) {
  if (lua.agent != nullptr || symbol_of(lua, "perilune_start") != nullptr) return lua.agent;
  const agent::AgentCalls* const calls = load_agent(lua);
  if (calls != nullptr) first_agent = lua.agent = calls;
  return calls;
}

const agent::AgentCalls* loaded_agent() { return first_agent; }

Lua* programs_own_lua() {
  const void* const identity = dlsym(RTLD_DEFAULT, kIdentity);
  dlerror();
  if (identity == nullptr || !is_in_program(identity)) return nullptr;
  Lua& lua = lua_with(identity);
  return symbol_of(lua, "perilune_start") == nullptr ? &lua : nullptr;
}

const char* own_path() { return object_of(reinterpret_cast<void*>(own_path)).dli_fname; }

}  // namespace perilune::preload
