#include "agent/older_zones.h"

#include "agent/frames.h"
#include "agent/states.h"
#include "introspection/module.h"

namespace perilune::agent {
namespace {

using profiler::ZoneToken;

// Without a body there is no way to close a zone, so none is opened.
constexpr std::string_view kZoneFunction = R"lua(
  local open, close, inert = ...
  local function finish(token, ...) close(token) return ... end
  return function(name, body, ...)
    if body == nil then return inert end
    return finish(open(name), body(...))
  end
)lua";

AgentProfiler* running_agent(lua_State* L) {
  return static_cast<AgentProfiler*>(introspection::running_profiler(L));
}

int open_bound_zone(lua_State* L) {
  std::size_t length = 0;
  const char* name = luaL_checklstring(L, 1, &length);
  ZoneToken token = ZoneToken::None;
  if (AgentProfiler* const state = running_agent(L)) {
    const int depth = depth_of(L) - 1;
    state->stack().close_ended_zones(L, depth);
    token = state->session().open_zone({name, length});
    try {
      if (token != ZoneToken::None) state->stack().bind_zone_to_call(L, token, depth);
    } catch (const std::bad_alloc&) {
      state->profiler().note_lack_of_memory();
    }
  }
  lua_pushnumber(L, static_cast<lua_Number>(token));
  return 1;
}

// Its caller has replaced `zone` by a tail call, so the zone must not be taken for one that an
// error has ended.
int close_bound_zone(lua_State* L) {
  const auto token = static_cast<ZoneToken>(static_cast<std::uint64_t>(lua_tonumber(L, 1)));
  AgentProfiler* const state = token != ZoneToken::None ? find_profiler(L) : nullptr;
  if (state == nullptr) return 0;
  state->stack().unbind_zone(L, token);
  state->note_caller(L);
  state->profiler().close_zone(token);
  return 0;
}

}  // namespace

void push_older_zone_function(lua_State* L) {
  if (luaL_loadbuffer(L, kZoneFunction.data(), kZoneFunction.size(), kOwnChunk.data()) != LUA_OK) {
    lua_error(L);
  }
  lua_pushcfunction(L, open_bound_zone);
  lua_pushcfunction(L, close_bound_zone);
  lua_newtable(L);
  lua_callk(L, 3, 1, 0, nullptr);
}

bool is_older_zone_function(lua_CFunction function) {
  return function == open_bound_zone || function == close_bound_zone;
}

}  // namespace perilune::agent
