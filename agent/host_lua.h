// The Lua that the agent serves, reached through the addresses of its public functions.
//
// One build of the agent serves 5.1 to 5.5 and LuaJIT, so it links to no Lua and includes the
// headers of none. portable/lua.h gives these functions their usual names. Where a later Lua added
// arguments to a function, the earlier one is called with them too, and ignores them.
#pragma once

#include <cstddef>
#include <cstdint>

struct lua_State;

// As each version's lua.h has it, up to the fields that the agent reads.
struct lua_Debug {
  template <bool kHasSourceLength>
  struct Later {
    const char* skipped[kHasSourceLength ? 2 : 1];
    int currentline, linedefined, lastlinedefined;
    unsigned char nups, nparams;
  };
  struct First {
    const char* skipped;
    int currentline, nups, linedefined, lastlinedefined;
  };

  int event;
  const char *name, *namewhat, *what;
  union {
    const char* source;
    First in_51;
    Later<false> in_52;
    Later<true> in_54;
    // Room for the rest, even where LUA_IDSIZE has been raised.
    std::uintptr_t words[128];
  };
};

using lua_Integer = long long;
using lua_Number = double;
using lua_KContext = std::intptr_t;
using lua_CFunction = int (*)(lua_State*);
using lua_KFunction = int (*)(lua_State*, int, lua_KContext);
using lua_Hook = void (*)(lua_State*, lua_Debug*);
using lua_Alloc = void* (*)(void*, void*, std::size_t, std::size_t);

namespace perilune::agent {

using JitCallback = void (*)(void* data, lua_State* L, int samples, int vm_state);

struct HostLua {
  int version = 0;  // As LUA_VERSION_NUM; 0 until it is bound.
  int registry_index = 0;
  [[nodiscard]] bool is_jit() const { return profile_start != nullptr; }

  lua_State* (*newstate)(lua_Alloc, void*, unsigned seed);
  void (*close)(lua_State*);
  lua_State* (*newthread)(lua_State*);
  void (*openlibs)(lua_State*, int load, int preload);
  int (*loadbuffer)(lua_State*, const char*, std::size_t, const char* name, const char* mode);
  int (*pcall)(lua_State*, int, int, int, lua_KContext, lua_KFunction);
  void (*call)(lua_State*, int, int, lua_KContext, lua_KFunction);
  int (*cpcall)(lua_State*, lua_CFunction, void*);  // Only in 5.1.
  int (*error)(lua_State*);
  int (*status)(lua_State*);
  int (*isyieldable)(lua_State*);  // Only from 5.4.
  int (*gc)(lua_State*, int, ...);
  lua_Alloc (*getallocf)(lua_State*, void**);
  void (*setallocf)(lua_State*, lua_Alloc, void*);

  int (*gettop)(lua_State*);
  void (*settop)(lua_State*, int);
  int (*checkstack)(lua_State*, int);
  void (*pushvalue)(lua_State*, int);
  void (*copy)(lua_State*, int, int);  // From 5.2.
  void (*toclose)(lua_State*, int);    // From 5.4.
  int (*type)(lua_State*, int);
  const char* (*type_name)(lua_State*, int);
  int (*rawequal)(lua_State*, int, int);
  std::size_t (*rawlen)(lua_State*, int);
  int (*toboolean)(lua_State*, int);
  lua_Number (*tonumber)(lua_State*, int, int*);
  const char* (*tolstring)(lua_State*, int, std::size_t*);
  void* (*touserdata)(lua_State*, int);
  lua_State* (*tothread)(lua_State*, int);
  lua_CFunction (*tocfunction)(lua_State*, int);
  int (*iscfunction)(lua_State*, int);
  const void* (*topointer)(lua_State*, int);

  void (*pushnil)(lua_State*);
  void (*pushboolean)(lua_State*, int);
  void (*pushinteger)(lua_State*, lua_Integer);
  void (*pushnumber)(lua_State*, lua_Number);
  void (*pushlstring)(lua_State*, const char*, std::size_t);
  void (*pushlightuserdata)(lua_State*, void*);
  void (*pushcclosure)(lua_State*, lua_CFunction, int);
  int (*pushthread)(lua_State*);
  void* (*newuserdata)(lua_State*, std::size_t, int);
  void (*concat)(lua_State*, int);

  void (*createtable)(lua_State*, int, int);
  void (*getfield)(lua_State*, int, const char*);
  void (*setfield)(lua_State*, int, const char*);
  void (*rawget)(lua_State*, int);
  void (*rawset)(lua_State*, int);
  void (*rawgeti)(lua_State*, int, lua_Integer);
  void (*rawseti)(lua_State*, int, lua_Integer);
  int (*next)(lua_State*, int);
  int (*getmetatable)(lua_State*, int);
  int (*setmetatable)(lua_State*, int);
  int (*getuservalue)(lua_State*, int, int number);  // In 5.1, `lua_getfenv`.
  void (*xmove)(lua_State*, lua_State*, int);

  int (*getstack)(lua_State*, int, lua_Debug*);
  int (*getinfo)(lua_State*, const char*, lua_Debug*);
  const char* (*getlocal)(lua_State*, const lua_Debug*, int);
  const char* (*getupvalue)(lua_State*, int, int);
  void (*sethook)(lua_State*, lua_Hook, int, int);
  lua_Hook (*gethook)(lua_State*);
  int (*gethookmask)(lua_State*);
  int (*gethookcount)(lua_State*);

  int (*argerror)(lua_State*, int, const char*);
  void (*checktype)(lua_State*, int, int);
  const char* (*checklstring)(lua_State*, int, std::size_t*);
  lua_Number (*checknumber)(lua_State*, int);
  void* (*checkudata)(lua_State*, int, const char*);
  int (*newmetatable)(lua_State*, const char*);
  int (*typeerror)(lua_State*, int, const char*);  // From 5.4.
  void (*where)(lua_State*, int);

  // Only in LuaJIT.
  void (*profile_start)(lua_State*, const char* mode, JitCallback, void* data);
  void (*profile_stop)(lua_State*);
  const char* (*profile_dumpstack)(lua_State*, const char* format, int depth, std::size_t*);
};

// It is bound once, to the first Lua that asks.
inline constinit HostLua host{};

}  // namespace perilune::agent
