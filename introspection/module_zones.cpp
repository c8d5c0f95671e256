// `profiler.zone`.
//
// A zone is closed by a to-be-closed object that holds its token. Closed objects are kept for
// reuse, so that zones leave the program's garbage and its collections as they were.
#include <utility>

#include "introspection/module.h"

namespace perilune::introspection {
namespace {

using profiler::ZoneToken;

// Both functions have a list of spare objects. Its entry 0 is one that closes nothing.
int spare_zones() { return lua_upvalueindex(1); }
int zone_metatable() { return lua_upvalueindex(2); }
constexpr int kMostSpareZones = 16;

int close_zone_object(lua_State* L) {
  const bool is_zone = lua_type(L, 1) == LUA_TUSERDATA && lua_getmetatable(L, 1) != 0 &&
                       lua_rawequal(L, -1, zone_metatable()) != 0 &&
                       lua_rawlen(L, 1) == sizeof(ZoneToken);
  luaL_argexpected(L, is_zone, 1, "zone");
  const auto token = std::exchange(*static_cast<ZoneToken*>(lua_touserdata(L, 1)), ZoneToken::None);
  if (token == ZoneToken::None) return 0;
  if (StateProfiler* state = running_profiler(L)) state->profiler().close_zone(token);
  const auto spares = static_cast<lua_Integer>(lua_rawlen(L, spare_zones()));
  if (spares == kMostSpareZones) return 0;
  lua_settop(L, 1);
  lua_rawseti(L, spare_zones(), spares + 1);
  return 0;
}

int push_blank_zone(lua_State* L, bool /*unused*/) {
  *static_cast<ZoneToken*>(lua_newuserdatauv(L, sizeof(ZoneToken), 0)) = ZoneToken::None;
  return 1;
}

void push_zone_object(lua_State* L, ZoneToken token) {
  if (token == ZoneToken::None) {
    lua_rawgeti(L, spare_zones(), 0);
    return;
  }
  if (const auto spares = static_cast<lua_Integer>(lua_rawlen(L, spare_zones())); spares > 0) {
    lua_rawgeti(L, spare_zones(), spares);
    lua_pushnil(L);
    lua_rawseti(L, spare_zones(), spares);
  } else {
    answer(L, [](StateProfiler&) { return true; }, push_blank_zone);
    lua_pushvalue(L, zone_metatable());
    lua_setmetatable(L, -2);
  }
  *static_cast<ZoneToken*>(lua_touserdata(L, -1)) = token;
}

int zone_body_returned(lua_State* L, int /*status*/, lua_KContext /*context*/) {
  return lua_gettop(L) - 1;
}

int open_zone_object(lua_State* L) {
  std::size_t length = 0;
  const char* name = luaL_checklstring(L, 1, &length);
  const bool has_body = lua_gettop(L) > 1;
  if (has_body) luaL_argexpected(L, !lua_isnil(L, 2), 2, "function");
  StateProfiler* state = running_profiler(L);
  push_zone_object(L,
                   state != nullptr ? state->session().open_zone({name, length}) : ZoneToken::None);
  if (!has_body) return 1;
  lua_replace(L, 1);
  if (state != nullptr) lua_toclose(L, 1);
  lua_callk(L, lua_gettop(L) - 2, LUA_MULTRET, 0, zone_body_returned);
  return zone_body_returned(L, LUA_OK, 0);
}

}  // namespace

void push_zone_function(lua_State* L) {
  lua_createtable(L, kMostSpareZones, 1);
  lua_createtable(L, 0, 2);
  lua_pushliteral(L, "zone");
  lua_setfield(L, -2, "__name");
  lua_pushvalue(L, -2);
  lua_pushvalue(L, -2);
  lua_pushcclosure(L, close_zone_object, 2);
  lua_setfield(L, -2, "__close");

  push_blank_zone(L, true);
  lua_pushvalue(L, -2);
  lua_setmetatable(L, -2);
  lua_rawseti(L, -3, 0);
  lua_pushcclosure(L, open_zone_object, 2);
}

bool is_zone_function(lua_CFunction function) {
  return function == open_zone_object || function == close_zone_object;
}

}  // namespace perilune::introspection
