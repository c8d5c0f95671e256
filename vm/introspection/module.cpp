#include "vm/introspection/module.h"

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

// Tables are read raw and with no call that can raise.
template <typename Visit>
void for_each_entry(const Table& table, Visit visit) {
  Value entry[2];
  for (auto at = table.next(0, entry); at != Table::kEnd; at = table.next(at, entry)) {
    visit(entry[0], entry[1]);
  }
}

absl::Status set_option(profiler::Config& config, std::string_view key, const Value& value) {
  if (value.is_string()) return config.set(key, value.string()->view());
  if (value.is_boolean()) return config.set(key, value.is_true() ? "true" : "false");
  if (value.is_integer()) return config.set(key, std::to_string(value.integer()));
  if (value.is_float()) {
    const double number = value.number();
    const bool is_whole = std::abs(number) < 0x1p62 && number == std::floor(number);
    return config.set(
        key, is_whole ? std::to_string(static_cast<std::int64_t>(number)) : absl::StrCat(number));
  }
  // An unknown key is the first thing to say.
  absl::Status status = profiler::Config().set(key, "");
  if (absl::StartsWith(status.message(), "unknown")) return status;
  return absl::InvalidArgumentError(absl::StrCat("bad value for ", std::string(key), ": a ",
                                                 type_name(type_of(value)), " is not allowed"));
}

absl::Status read_options(const Table& options, profiler::Config& config) {
  absl::Status status;
  for_each_entry(options, [&](const Value& key, const Value& value) {
    if (!key.is_string()) {
      status.Update(
          absl::InvalidArgumentError("profiler options have names, as in mode = 'trace'"));
    } else if (key.string()->view() == "out" && value.is_table()) {
      for_each_entry(*value.table(), [&](const Value&, const Value& path) {
        status.Update(set_option(config, "out", path));
      });
    } else {
      status.Update(set_option(config, key.string()->view(), value));
    }
  });
  return status;
}

int module_start(lua_State* L) {
  if (!lua_isnoneornil(L, 1)) luaL_checktype(L, 1, LUA_TTABLE);
  const Table* options = lua_istable(L, 1) ? Thread::of(L).frame->base[0].table() : nullptr;
  const auto start = [&](StateProfiler& state) {
    profiler::Config config;
    absl::Status status = options != nullptr ? read_options(*options, config) : absl::OkStatus();
    if (status.ok()) status = config.validate();
    return status.ok() ? state.start(config, Owner::Script) : status;
  };
  return answer(L, start, [](lua_State* L, const absl::Status& status) {
    if (!status.ok() && !absl::IsFailedPrecondition(status)) raise_status(L, status);
    return push_outcome(L, status);
  });
}

int module_stop(lua_State* L) {
  return answer(L, [](StateProfiler& state) { return state.stop(Owner::Script); }, push_outcome);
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

int module_dump(lua_State* L) {
  std::size_t length = 0;
  const char* path = luaL_checklstring(L, 1, &length);
  luaL_argcheck(L, std::strlen(path) == length, 1, "the file name contains a zero");
  return answer(L, [&](StateProfiler& state) { return state.dump(path); }, push_outcome);
}

int module_task_name(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTHREAD);
  std::size_t length = 0;
  const char* name = luaL_checklstring(L, 2, &length);
  Thread& thread = Thread::of(lua_tothread(L, 1));
  if (&thread == thread.vm->main_thread) return 0;
  try {
    StateProfiler& state = StateProfiler::of(*thread.vm);
    if (profiler::Coroutine* coroutine = state.stack().coroutine_of(thread)) {
      state.profiler().name_coroutine(*coroutine, {name, length});
    }
  } catch (const std::bad_alloc&) {
    // The coroutine keeps the name of its body.
  }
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
    {"dump", module_dump},
    {"task_name", module_task_name},
    {"metric", module_metric},
    {"metric_unit", module_metric_unit},
    {"frame_mark", module_frame_mark},
    {"last_frame", module_last_frame},
    {"flush", module_flush},
};

}  // namespace

bool is_module_function(NativeFunction function) {
  return function == luaopen_perilune_profiler || is_zone_function(function) ||
         is_capture_function(function) ||
         std::ranges::find(kModuleFunctions, function, &luaL_Reg::func) !=
             std::end(kModuleFunctions);
}

int detail::push_protected(lua_State* L, int (*push)(lua_State*, const void*),
                           const void* context) {
  Thread& thread = Thread::of(L);
  Collector& collector = thread.vm->collector;
  ProtectedPush request{push, context};
  const int top = lua_gettop(L);
  const bool had_hooks = std::exchange(thread.hooks_allowed, false);
  const bool was_collecting = collector.running();
  collector.set_running(false);
  lua_pushcfunction(L, run_protected_push);
  lua_pushlightuserdata(L, &request);
  const int status = lua_pcall(L, 1, LUA_MULTRET, 0);
  collector.set_running(was_collecting);
  thread.hooks_allowed = had_hooks;
  return status == LUA_OK ? lua_gettop(L) - top : -1;
}

void detail::raise_failure(lua_State* L, bool out_of_memory) {
  if (!out_of_memory) lua_error(L);
  raise_out_of_memory(*Thread::of(L).vm);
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

}  // namespace perilune::introspection

int luaopen_perilune_profiler(lua_State* L) {
  using namespace perilune::introspection;
  lua_createtable(L, 0, std::size(kModuleFunctions) + 1);
  for (const luaL_Reg& function : kModuleFunctions) {
    lua_pushcfunction(L, function.func);
    lua_setfield(L, -2, function.name);
  }
  push_zone_function(L);
  lua_setfield(L, -2, "zone");
  return 1;
}
