// `profiler.zone`.
//
// A zone is closed by a to-be-closed object that holds its token. Closed objects are kept for
// reuse, so that zones leave the program's garbage and its collections as they were.
#include <utility>

#include "introspection/module.h"

namespace perilune::introspection {
namespace {

using profiler::ZoneToken;

// Both functions have a list of spare objects, whose entry 0 is one that closes nothing, and the
// number of them. Entries past that are in use.
int spare_zones() { return lua_upvalueindex(1); }
int& spare_count(lua_State* L) {
  return *static_cast<int*>(lua_touserdata(L, lua_upvalueindex(2)));
}
int zone_metatable() { return lua_upvalueindex(3); }
constexpr int kMostSpareZones = 16;

struct ZoneObject {
  const int* spares;  // Tells it from any other userdata.
  ZoneToken token = ZoneToken::None;
};

int close_zone_object(lua_State* L) {
  int& spares = spare_count(L);
  auto* const zone = static_cast<ZoneObject*>(lua_touserdata(L, 1));
  const bool is_zone =
      zone != nullptr && lua_rawlen(L, 1) == sizeof *zone && zone->spares == &spares;
  luaL_argexpected(L, is_zone, 1, "zone");
  const ZoneToken token = std::exchange(zone->token, ZoneToken::None);
  if (token == ZoneToken::None) return 0;
  if (StateProfiler* state = running_profiler(L)) state->profiler().close_zone(token);
  if (spares == kMostSpareZones) return 0;
  lua_pushvalue(L, 1);
  lua_rawseti(L, spare_zones(), ++spares);
  return 0;
}

int push_blank_zone(lua_State* L, const int* spares) {
  *static_cast<ZoneObject*>(lua_newuserdatauv(L, sizeof(ZoneObject), 0)) = {spares};
  return 1;
}

void push_zone_object(lua_State* L, ZoneToken token) {
  if (token == ZoneToken::None) {
    lua_rawgeti(L, spare_zones(), 0);
    return;
  }
  if (int& spares = spare_count(L); spares > 0) {
    lua_rawgeti(L, spare_zones(), spares--);
  } else {
    answer(L, [&spares](StateProfiler&) -> const int* { return &spares; }, push_blank_zone);
    lua_pushvalue(L, zone_metatable());
    lua_setmetatable(L, -2);
  }
  static_cast<ZoneObject*>(lua_touserdata(L, -1))->token = token;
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
  auto* const spares = static_cast<int*>(lua_newuserdatauv(L, sizeof(int), 0));
  *spares = 0;
  lua_createtable(L, 0, 2);
  lua_pushliteral(L, "zone");
  lua_setfield(L, -2, "__name");
  lua_pushvalue(L, -3);
  lua_pushvalue(L, -3);
  lua_pushcclosure(L, close_zone_object, 2);
  lua_setfield(L, -2, "__close");

  push_blank_zone(L, spares);
  lua_pushvalue(L, -2);
  lua_setmetatable(L, -2);
  lua_rawseti(L, -4, 0);
  lua_pushcclosure(L, open_zone_object, 3);
}

bool is_zone_function(lua_CFunction function) {
  return function == open_zone_object || function == close_zone_object;
}

}  // namespace perilune::introspection
