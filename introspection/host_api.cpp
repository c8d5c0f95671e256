// <perilune/perilune.h>.
#include "include/perilune/perilune.h"
#include "introspection/state_profiler.h"
#include "profiler/core/flags.h"
#include "profiler/export/output.h"

namespace perilune::introspection {
namespace {

// Null, or why `work` failed.
template <typename Work>
const char* failure_of(lua_State* L, Work work) {
  try {
    StateProfiler& state = StateProfiler::of(L);
    const absl::Status status = work(state);
    return status.ok() ? nullptr : state.lend(std::string(status.message()));
  } catch (const std::bad_alloc&) {
    return "not enough memory";
  } catch (const Unservable& refusal) {
    return refusal.reason;
  }
}

absl::Status start_with_flags(StateProfiler& state, const char* text) {
  absl::StatusOr<profiler::Flags> flags = profiler::Flags::parse(text != nullptr ? text : "");
  if (!flags.ok()) return flags.status();
  flags->inherit(*profiler::Flags::parse("--profile"));
  const absl::StatusOr<std::optional<profiler::Config>> config = config_of(*flags);
  if (!config.ok() || !config->has_value()) return config.status();
  return state.session().start(**config, profiler::Owner::Host);
}

}  // namespace
}  // namespace perilune::introspection

using perilune::introspection::failure_of;
using perilune::introspection::StateProfiler;
using perilune::profiler::Owner;

const char* perilune_start(lua_State* L, const char* flags) {
  return failure_of(L, [&](StateProfiler& state) {
    return perilune::introspection::start_with_flags(state, flags);
  });
}

const char* perilune_stop(lua_State* L) {
  return failure_of(L, [](StateProfiler& state) { return state.session().stop(Owner::Host); });
}

void perilune_pause(lua_State* L) {
  if (StateProfiler* state = StateProfiler::find(L)) state->session().pause();
}

void perilune_resume(lua_State* L) {
  if (StateProfiler* state = StateProfiler::find(L)) state->session().resume();
}

void perilune_reset(lua_State* L) {
  if (StateProfiler* state = StateProfiler::find(L)) state->session().reset();
}

int perilune_running(lua_State* L) {
  StateProfiler* state = StateProfiler::find(L);
  return state != nullptr && state->profiler().running() && !state->profiler().paused() ? 1 : 0;
}

const char* perilune_dump(lua_State* L, const char* path) {
  return failure_of(
      L, [&](StateProfiler& state) { return state.session().dump(path != nullptr ? path : ""); });
}

const char* perilune_heap_snapshot(lua_State* L, const char* path) {
  return failure_of(L, [&](StateProfiler& state) {
    return state.session().dump_heap(path != nullptr ? path : "");
  });
}

const char* perilune_report(lua_State* L, const char* extension, size_t* size) {
  namespace profiler = perilune::profiler;
  const char* report = nullptr;
  failure_of(L, [&](StateProfiler& state) {
    const std::string_view known =
        profiler::output_extension(extension != nullptr ? extension : "");
    if (known.empty()) return absl::OkStatus();
    state.session().follow_process();
    const profiler::Profiler::OwnWork own_work(state.profiler());
    const profiler::Profile profile =
        state.profiler().snapshot({.with_events = profiler::output_holds_events(known)});
    std::string text = profiler::render_output(profile, known, state.session().report_options());
    if (size != nullptr) *size = text.size();
    report = state.lend(std::move(text));
    return absl::OkStatus();
  });
  return report;
}

void perilune_metric(lua_State* L, const char* name, double value) {
  StateProfiler* state = StateProfiler::find_from_any_thread(L);
  if (state != nullptr && name != nullptr) state->metrics().set(name, value);
}

void perilune_metric_unit(lua_State* L, const char* name, const char* unit) {
  if (name == nullptr) return;
  failure_of(L, [&](StateProfiler& state) {
    state.metrics().set_unit(name, unit != nullptr ? unit : "");
    return absl::OkStatus();
  });
}

void perilune_frame_mark(lua_State* L) {
  if (StateProfiler* state = StateProfiler::find(L)) state->session().mark_frame();
}

const perilune_frame* perilune_last_frame(lua_State* L) {
  const perilune_frame* frame = nullptr;
  failure_of(L, [&](StateProfiler& state) {
    frame = &state.lent_frame().hold(state.metrics().last_frame());
    return absl::OkStatus();
  });
  return frame;
}

const char* perilune_flush(lua_State* L) {
  return failure_of(L, [](StateProfiler& state) { return state.session().flush(); });
}

perilune_zone perilune_zone_begin(lua_State* L, const char* name) {
  StateProfiler* state = StateProfiler::find(L);
  if (state == nullptr || name == nullptr) return 0;
  return static_cast<perilune_zone>(state->session().open_zone(name));
}

void perilune_zone_end(lua_State* L, perilune_zone zone) {
  if (StateProfiler* state = StateProfiler::find(L)) {
    state->profiler().close_zone(static_cast<perilune::profiler::ZoneToken>(zone));
  }
}

void perilune_zone_text(lua_State* L, const char* text) {
  StateProfiler* state = StateProfiler::find(L);
  if (state != nullptr && text != nullptr) state->profiler().set_zone_text(text);
}
