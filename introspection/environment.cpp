#include "profiler/session/environment.h"

#include "introspection/state_profiler.h"
#include "profiler/session/messages.h"

namespace perilune::introspection {
namespace {

absl::Status start_if_asked(lua_State* L) {
  const absl::StatusOr<profiler::Flags> flags = profiler::environment_flags();
  if (!flags.ok()) return flags.status();
  const absl::StatusOr<std::optional<profiler::Config>> config = flags->config();
  if (!config.ok() || !config->has_value()) return config.status();
  return StateProfiler::of(L).session().start(**config, profiler::Owner::Operator);
}

}  // namespace

void start_from_environment(lua_State* L) noexcept {
  if (!profiler::has_environment_flags()) return;
  profiler::complain_if_fails(profiler::ProgramStream::standard_error(), [&] {
    const absl::Status status = start_if_asked(L);
    return absl::Status(status.code(), "not profiling: " + std::string(status.message()));
  });
}

}  // namespace perilune::introspection
