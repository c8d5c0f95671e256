// The functions of `perilune.profiler` for metrics and frames.
#include "introspection/module.h"
#include "introspection/table_fields.h"

namespace perilune::introspection {
namespace {

std::string_view check_text(lua_State* L, int argument) {
  std::size_t length = 0;
  const char* text = luaL_checklstring(L, argument, &length);
  return {text, length};
}

int push_frame_summary(lua_State* L, const profiler::FrameSummary& frame) {
  lua_createtable(L, 0, 6);
  set_number(L, "index", static_cast<std::int64_t>(frame.index));
  set_number(L, "duration_ns", frame.duration_ns);
  const profiler::Engine& engine = StateProfiler::find(L)->profiler();
  if (engine.figures_of(engine.config()).has(profiler::Figure::Gc)) {
    set_number(L, "gc_ns", frame.gc_ns);
  }
  set_number(L, "alloc_bytes", static_cast<std::int64_t>(frame.alloc_bytes));
  lua_createtable(L, 0, static_cast<int>(frame.zones.size()));
  for (const auto& [name, time] : frame.zones) {
    push_text(L, name);
    lua_pushinteger(L, static_cast<lua_Integer>(time));
    lua_rawset(L, -3);
  }
  lua_setfield(L, -2, "zones");
  lua_createtable(L, 0, static_cast<int>(frame.metrics.size()));
  for (const auto& [name, value] : frame.metrics) set_reading(L, name, value);
  lua_setfield(L, -2, "metrics");
  return 1;
}

}  // namespace

int module_metric(lua_State* L) {
  const std::string_view name = check_text(L, 1);
  const double value = luaL_checknumber(L, 2);
  if (StateProfiler* state = running_profiler(L)) state->metrics().set(name, value);
  return 0;
}

int module_metric_unit(lua_State* L) {
  const std::string_view name = check_text(L, 1);
  const std::string_view unit = check_text(L, 2);
  try {
    StateProfiler::of(L).metrics().set_unit(name, unit);
  } catch (const std::exception&) {
    // The metric goes without a unit.
  }
  return 0;
}

int module_frame_mark(lua_State* L) {
  perilune_frame_mark(L);
  return 0;
}

int module_flush(lua_State* L) {
  return answer(L, [](StateProfiler& state) { return state.session().flush(); }, push_outcome);
}

int module_last_frame(lua_State* L) {
  return answer(
      L, [](StateProfiler& state) { return state.metrics().last_frame(); }, push_frame_summary);
}

}  // namespace perilune::introspection
