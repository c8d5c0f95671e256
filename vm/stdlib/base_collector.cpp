#include "vm/stdlib/base_collector.h"

#include "vm/auxlib/stack_access.h"

namespace perilune {
namespace {

struct CollectorOption {
  std::string_view name;
  int request;
  int parameters;
};

constexpr CollectorOption kCollectorOptions[] = {
    {"collect", LUA_GCCOLLECT, 0},   {"count", LUA_GCCOUNT, 0},
    {"step", LUA_GCSTEP, 1},         {"stop", LUA_GCSTOP, 0},
    {"restart", LUA_GCRESTART, 0},   {"isrunning", LUA_GCISRUNNING, 0},
    {"setpause", LUA_GCSETPAUSE, 1}, {"setstepmul", LUA_GCSETSTEPMUL, 1},
    {"generational", LUA_GCGEN, 2},  {"incremental", LUA_GCINC, 3},
};

const CollectorOption& collector_option_argument(lua_State* L) {
  const std::string_view name = string_argument(L, 1, "collect");
  for (const CollectorOption& option : kCollectorOptions) {
    if (option.name == name) return option;
  }
  argument_error(L, 1, lua_pushfstring(L, "invalid option '%s'", name.data()));
}

}  // namespace

int base_collectgarbage(lua_State* L) {
  const CollectorOption& option = collector_option_argument(L);
  int parameters[3] = {};
  for (int index = 0; index < option.parameters; ++index) {
    parameters[index] = static_cast<int>(integer_argument(L, 2 + index, 0));
  }
  const int answer = lua_gc(L, option.request, parameters[0], parameters[1], parameters[2]);
  if (answer == -1) return push_nil(L);  // inside a finalizer
  switch (option.request) {
    case LUA_GCCOUNT: return push_number(L, answer + lua_gc(L, LUA_GCCOUNTB) / 1024.0);
    case LUA_GCSTEP:
    case LUA_GCISRUNNING: return push_boolean(L, answer != 0);
    case LUA_GCGEN:
    case LUA_GCINC: return push_string(L, answer == LUA_GCGEN ? "generational" : "incremental");
    default: return push_integer(L, answer);
  }
}

}  // namespace perilune
