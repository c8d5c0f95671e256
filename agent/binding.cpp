#include "agent/binding.h"

#include <dlfcn.h>

#include <atomic>
#include <climits>
#include <initializer_list>

#include "agent/anatomy.h"
#include "agent/host_lua.h"
#include "profiler/system/locks.h"

namespace perilune::agent {
namespace {

using Find = absl::FunctionRef<void*(const char*)>;

profiler::Mutex binding;
std::atomic<bool> is_bound = false;
const char* refusal = nullptr;

// By a function that each version was the first to have.
int version_of(Find find) {
  if (find("luaJIT_setmode") != nullptr) return 501;
  if (find("luaL_openselectedlibs") != nullptr) return 505;
  if (find("lua_newuserdatauv") != nullptr) return 504;
  if (find("lua_rotate") != nullptr) return 503;
  if (find("lua_callk") != nullptr) return 502;
  return find("lua_getfield") != nullptr ? 501 : 0;
}

int usual_registry_index(int version) {
  return version == 501 ? -10'000 : version == 505 ? -((INT_MAX / 2) + 1000) : -1'001'000;
}

// False if a function is missing.
bool find_functions(Find find, HostLua& lua) {
  bool is_whole = true;
  const auto may = [&]<typename Function>(Function*& member, const char* name) {
    member = reinterpret_cast<Function*>(find(name));
    return member != nullptr;
  };
  const auto must = [&](auto& member, const char* name, const char* older_name = nullptr) {
    is_whole &= may(member, name) || (older_name != nullptr && may(member, older_name));
  };
  must(lua.newstate, "lua_newstate");
  must(lua.close, "lua_close");
  must(lua.newthread, "lua_newthread");
  must(lua.openlibs, "luaL_openselectedlibs", "luaL_openlibs");
  must(lua.loadbuffer, "luaL_loadbufferx", "luaL_loadbuffer");
  must(lua.pcall, "lua_pcallk", "lua_pcall");
  must(lua.call, "lua_callk", "lua_call");
  must(lua.error, "lua_error");
  must(lua.status, "lua_status");
  must(lua.gc, "lua_gc");
  must(lua.getallocf, "lua_getallocf");
  must(lua.setallocf, "lua_setallocf");
  must(lua.gettop, "lua_gettop");
  must(lua.settop, "lua_settop");
  must(lua.checkstack, "lua_checkstack");
  must(lua.pushvalue, "lua_pushvalue");
  must(lua.type, "lua_type");
  must(lua.type_name, "lua_typename");
  must(lua.rawequal, "lua_rawequal");
  must(lua.rawlen, "lua_rawlen", "lua_objlen");
  must(lua.toboolean, "lua_toboolean");
  must(lua.tonumber, "lua_tonumberx", "lua_tonumber");
  must(lua.tolstring, "lua_tolstring");
  must(lua.touserdata, "lua_touserdata");
  must(lua.tothread, "lua_tothread");
  must(lua.tocfunction, "lua_tocfunction");
  must(lua.iscfunction, "lua_iscfunction");
  must(lua.topointer, "lua_topointer");
  must(lua.pushnil, "lua_pushnil");
  must(lua.pushboolean, "lua_pushboolean");
  must(lua.pushinteger, "lua_pushinteger");
  must(lua.pushnumber, "lua_pushnumber");
  must(lua.pushlstring, "lua_pushlstring");
  must(lua.pushlightuserdata, "lua_pushlightuserdata");
  must(lua.pushcclosure, "lua_pushcclosure");
  must(lua.pushthread, "lua_pushthread");
  must(lua.newuserdata, "lua_newuserdatauv", "lua_newuserdata");
  must(lua.concat, "lua_concat");
  must(lua.createtable, "lua_createtable");
  must(lua.getfield, "lua_getfield");
  must(lua.setfield, "lua_setfield");
  must(lua.rawget, "lua_rawget");
  must(lua.rawset, "lua_rawset");
  must(lua.rawgeti, "lua_rawgeti");
  must(lua.rawseti, "lua_rawseti");
  must(lua.next, "lua_next");
  must(lua.getmetatable, "lua_getmetatable");
  must(lua.setmetatable, "lua_setmetatable");
  must(lua.getuservalue, lua.version == 501 ? "lua_getfenv" : "lua_getiuservalue",
       "lua_getuservalue");
  must(lua.xmove, "lua_xmove");
  must(lua.getstack, "lua_getstack");
  must(lua.getinfo, "lua_getinfo");
  must(lua.getlocal, "lua_getlocal");
  must(lua.getupvalue, "lua_getupvalue");
  must(lua.sethook, "lua_sethook");
  must(lua.gethook, "lua_gethook");
  must(lua.gethookmask, "lua_gethookmask");
  must(lua.gethookcount, "lua_gethookcount");
  must(lua.argerror, "luaL_argerror");
  must(lua.checktype, "luaL_checktype");
  must(lua.checklstring, "luaL_checklstring");
  must(lua.checknumber, "luaL_checknumber");
  must(lua.checkudata, "luaL_checkudata");
  must(lua.newmetatable, "luaL_newmetatable");
  must(lua.where, "luaL_where");
  if (lua.version == 501) must(lua.cpcall, "lua_cpcall");
  if (lua.version >= 504) {
    must(lua.copy, "lua_copy");
    must(lua.isyieldable, "lua_isyieldable");
    must(lua.toclose, "lua_toclose");
    must(lua.typeerror, "luaL_typeerror");
  }
  if (find("luaJIT_setmode") != nullptr) {
    must(lua.profile_start, "luaJIT_profile_start");
    must(lua.profile_dumpstack, "luaJIT_profile_dumpstack");
    must(lua.profile_stop, "luaJIT_profile_stop");
  }
  return is_whole;
}

const char* bind_first(Find find, int registry_index) {
  HostLua lua{};
  lua.version = version_of(find);
  lua.registry_index = registry_index != 0 ? registry_index : usual_registry_index(lua.version);
  const bool is_whole = find_functions(find, lua);
  host = lua;
  if (lua.version == 0 || !is_whole) {
    return "this Lua lacks functions that the agent needs; it serves 5.1 to 5.5 and LuaJIT 2.1";
  }
  return measure_anatomy(find("lua_closethread") != nullptr);
}

}  // namespace

const char* bind(Find find, int registry_index) {
  const void* const identity = find("lua_gettop");
  if (identity == nullptr)
    return "this program doesn't export Lua's functions; link perilune::agent";
  if (!is_bound) {
    const profiler::Lock lock(binding);
    if (!is_bound) refusal = bind_first(find, registry_index);
    is_bound = true;
  }
  if (identity == reinterpret_cast<const void*>(host.gettop)) return refusal;
  return "this process has two different Luas, and the agent serves only the first";
}

void* find_beside(const void* address, const char* name) {
  Dl_info object{}, found{};
  if (dladdr(address, &object) == 0) return nullptr;
  // The program itself has no handle by name. A library's is kept, so that it stays loaded.
  void* const library = dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  void* const symbol = dlsym(library != nullptr ? library : RTLD_DEFAULT, name);
  dlerror();
  const bool is_beside =
      symbol != nullptr && dladdr(symbol, &found) != 0 && found.dli_fbase == object.dli_fbase;
  return is_beside ? symbol : nullptr;
}

const char* bind_to_object(const void* address) {
  return bind([address](const char* name) { return find_beside(address, name); }, 0);
}

const char* bind_to_any() {
  return is_bound ? refusal : bind_to_object(dlsym(RTLD_DEFAULT, "lua_gettop"));
}

std::string vm_name() {
  return host.is_jit() ? "LuaJIT 2.1" : "Lua 5." + std::to_string(host.version % 100);
}

}  // namespace perilune::agent
