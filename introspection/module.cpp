#include "introspection/module.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "include/perilune/perilune.h"

namespace perilune::introspection {
namespace {

struct ProtectedPush {
  int (*push)(lua_State*, const void*);
  const void* context;
};

int run_protected_push(lua_State* L) {
  const auto& request = *static_cast<const ProtectedPush*>(lua_touserdata(L, 1));
  return request.push(L, request.context);
}

// Calls `visit()` with each key and value on top of the stack. Nothing here can raise.
template <typename Visit>
void for_each_entry(lua_State* L, int table, Visit visit) {
  for (lua_pushnil(L); lua_next(L, table) != 0; lua_pop(L, 1)) visit();
}

std::string_view text_at(lua_State* L, int index) {
  std::size_t length = 0;
  const char* text = lua_tolstring(L, index, &length);
  return {text, length};
}

// The value is on top of the stack.
absl::Status set_option(lua_State* L, profiler::Config& config, std::string_view key) {
  const int type = lua_type(L, -1);
  if (type == LUA_TSTRING) return config.set(key, text_at(L, -1));
  if (type == LUA_TBOOLEAN) return config.set(key, lua_toboolean(L, -1) != 0 ? "true" : "false");
  if (type == LUA_TNUMBER) {
    const double number = lua_tonumber(L, -1);
    const bool is_whole = std::abs(number) < 0x1p62 && number == std::floor(number);
    return config.set(
        key, is_whole ? std::to_string(static_cast<std::int64_t>(number)) : absl::StrCat(number));
  }
  // An unknown key is the first thing to say.
  absl::Status status = profiler::Config().set(key, "");
  if (absl::StartsWith(status.message(), "unknown")) return status;
  return absl::InvalidArgumentError(absl::StrCat("bad value for ", std::string(key), ": a ",
                                                 lua_typename(L, type), " is not allowed"));
}

absl::Status read_options(lua_State* L, int options, profiler::Config& config) {
  absl::Status status;
  for_each_entry(L, options, [&] {
    if (lua_type(L, -2) != LUA_TSTRING) {
      status.Update(
          absl::InvalidArgumentError("profiler options have names, as in mode = 'trace'"));
    } else if (text_at(L, -2) == "out" && lua_istable(L, -1)) {
      for_each_entry(L, lua_gettop(L), [&] { status.Update(set_option(L, config, "out")); });
    } else {
      status.Update(set_option(L, config, text_at(L, -2)));
    }
  });
  return status;
}

int module_start(lua_State* L) {
  if (!lua_isnoneornil(L, 1)) luaL_checktype(L, 1, LUA_TTABLE);
  const auto start = [&](StateProfiler& state) {
    profiler::Config config{.mode = default_mode()};
    absl::Status status = lua_istable(L, 1) ? read_options(L, 1, config) : absl::OkStatus();
    if (status.ok()) status = config.validate();
    return status.ok() ? state.session().start(config, profiler::Owner::Script) : status;
  };
  return answer(L, start, [](lua_State* L, const absl::Status& status) {
    if (!status.ok() && !absl::IsFailedPrecondition(status)) raise_status(L, status);
    return push_outcome(L, status);
  });
}

int module_stop(lua_State* L) {
  return answer(
      L, [](StateProfiler& state) { return state.session().stop(profiler::Owner::Script); },
      push_outcome);
}

int module_pause(lua_State* L) {
  perilune_pause(L);
  return 0;
}

int module_resume(lua_State* L) {
  perilune_resume(L);
  return 0;
}

int module_reset(lua_State* L) {
  perilune_reset(L);
  return 0;
}

int module_running(lua_State* L) {
  lua_pushboolean(L, perilune_running(L));
  return 1;
}

template <absl::Status (profiler::Session::*kWrite)(const std::string&)>
int module_write(lua_State* L) {
  std::size_t length = 0;
  const char* path = luaL_checklstring(L, 1, &length);
  luaL_argcheck(L, std::strlen(path) == length, 1, "the file name contains a zero");
  return answer(
      L, [&](StateProfiler& state) { return (state.session().*kWrite)(path); }, push_outcome);
}

int module_task_name(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTHREAD);
  std::size_t length = 0;
  const char* name = luaL_checklstring(L, 2, &length);
  try {
    StateProfiler& state = StateProfiler::of(L);
    if (profiler::Coroutine* coroutine = state.coroutine_of(lua_tothread(L, 1))) {
      state.profiler().name_coroutine(*coroutine, {name, length});
    }
  } catch (const std::exception&) {
    // The coroutine keeps the name of its body.
  }
  return 0;
}

int module_zone_text(lua_State* L) {
  std::size_t length = 0;
  const char* text = luaL_checklstring(L, 1, &length);
  if (StateProfiler* state = running_profiler(L)) state->profiler().set_zone_text({text, length});
  return 0;
}

constexpr luaL_Reg kModuleFunctions[] = {
    {"start", module_start},
    {"stop", module_stop},
    {"pause", module_pause},
    {"resume", module_resume},
    {"reset", module_reset},
    {"running", module_running},
    {"report", module_report},
    {"flame_tree", module_flame_tree},
    {"folded", module_folded},
    {"events", module_events},
    {"dump", module_write<&profiler::Session::dump>},
    {"heap_snapshot", module_write<&profiler::Session::dump_heap>},
    {"zone_text", module_zone_text},
    {"task_name", module_task_name},
    {"metric", module_metric},
    {"metric_unit", module_metric_unit},
    {"frame_mark", module_frame_mark},
    {"last_frame", module_last_frame},
    {"flush", module_flush},
};

}  // namespace

bool is_module_function(lua_CFunction function) {
  return function == luaopen_perilune_profiler || is_zone_function(function) ||
         is_capture_function(function) ||
         std::ranges::find(kModuleFunctions, function, &luaL_Reg::func) !=
             std::end(kModuleFunctions);
}

int detail::push_protected(lua_State* L, int (*push)(lua_State*, const void*),
                           const void* context) {
  ProtectedPush request{push, context};
  const int top = lua_gettop(L);
  lua_pushcfunction(L, run_protected_push);
  lua_pushlightuserdata(L, &request);
  const int status = StateProfiler::find(L)->call_unseen(L);
  return status == LUA_OK ? lua_gettop(L) - top : -1;
}

void detail::raise_failure(lua_State* L, bool out_of_memory) {
  if (!out_of_memory) lua_error(L);
  raise_out_of_memory(L);
}

int push_outcome(lua_State* L, const absl::Status& status) {
  if (status.ok()) {
    lua_pushboolean(L, 1);
    return 1;
  }
  lua_pushnil(L);
  lua_pushlstring(L, status.message().data(), status.message().size());
  return 2;
}

void raise_status(lua_State* L, const absl::Status& status) {
  luaL_where(L, 2);
  lua_pushlstring(L, status.message().data(), status.message().size());
  lua_concat(L, 2);
  detail::raise_failure(L, false);
}

void push_profiler_module(lua_State* L) {
  lua_createtable(L, 0, std::size(kModuleFunctions) + 1);
  for (const luaL_Reg& function : kModuleFunctions) {
    lua_pushcfunction(L, function.func);
    lua_setfield(L, -2, function.name);
  }
  push_zone_function(L);
  lua_setfield(L, -2, "zone");
}

}  // namespace perilune::introspection
