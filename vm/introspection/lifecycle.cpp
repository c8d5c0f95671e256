#include "vm/introspection/lifecycle.h"

#include <cstdio>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "vm/introspection/process.h"
#include "vm/introspection/state_events.h"
#include "vm/introspection/state_profiler.h"

namespace perilune::introspection {
namespace {

constexpr const char* kOptionsVariable = "PERILUNE_OPTIONS";

absl::Status start_from_environment(Thread& main) {
  const absl::StatusOr<profiler::Flags> flags = environment_flags();
  if (!flags.ok()) return flags.status();
  const absl::StatusOr<std::optional<profiler::Config>> config = flags->config();
  if (!config.ok() || !config->has_value()) return config.status();
  return start_for_operator(main.state(), **config);
}

}  // namespace

absl::StatusOr<profiler::Flags> environment_flags() {
  const char* text = secure_getenv(kOptionsVariable);
  absl::StatusOr<profiler::Flags> flags = profiler::Flags::parse(text != nullptr ? text : "");
  if (flags.ok()) return flags;
  return absl::InvalidArgumentError(absl::StrCat(kOptionsVariable, ": ", flags.status().message()));
}

void state_opened(Thread& main) {
  if (secure_getenv(kOptionsVariable) == nullptr) return;
  try {
    const absl::Status status = start_from_environment(main);
    if (status.ok()) return;
    std::fprintf(stderr, "perilune: not profiling: %s\n", std::string(status.message()).c_str());
  } catch (const std::bad_alloc&) {
    std::fputs("perilune: not profiling: not enough memory\n", stderr);
  }
}

void state_closing(Thread& thread) {
  if (StateProfiler* state = StateProfiler::find(*thread.vm)) state->begin_closing();
}

void thunk_forced(Thread& thread, const Value& body) {
  if (thread.vm->probe_level < ProbeLevel::Count) return;
  StateProfiler& state = *StateProfiler::find(*thread.vm);
  const profiler::FunctionId function = state.stack().function_of(body, nullptr);
  state.profiler().thunk_forced(
      function != profiler::FunctionId::None ? function : profiler::FunctionId::Other);
}

void adopt_state(lua_State* L, const std::string& program,
                 std::span<const NativeFunction> own_functions) {
  Process::instance().allow_signal_handling();
  StateProfiler& state = StateProfiler::attach(*Thread::of(L).vm, program, nullptr);
  for (const NativeFunction function : own_functions) state.stack().hide(function);
}

void discard_profile(lua_State* L) { StateProfiler::of(*Thread::of(L).vm).discard_outputs(); }

absl::Status start_for_operator(lua_State* L, const profiler::Config& config) {
  return StateProfiler::of(*Thread::of(L).vm).start(config, Owner::Operator);
}

}  // namespace perilune::introspection
