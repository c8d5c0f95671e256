#include "profiler/session/environment.h"

#include "introspection/state_profiler.h"
#include "profiler/session/messages.h"

namespace perilune::introspection {
namespace {

absl::Status start_if_asked(lua_State* L) try {
  const absl::StatusOr<profiler::Flags> flags = profiler::environment_flags();
  if (!flags.ok()) return flags.status();
  const absl::StatusOr<std::optional<profiler::Config>> config = config_of(*flags);
  if (!config.ok() || !config->has_value()) return config.status();
  return StateProfiler::of(L).session().start(**config, profiler::Owner::Operator);
} catch (const Unservable& refusal) {
  return absl::UnimplementedError(refusal.reason);
}

}  // namespace

absl::StatusOr<std::optional<profiler::Config>> config_of(const profiler::Flags& flags) {
  profiler::Flags with_mode = flags;
  with_mode.inherit(*profiler::Flags::parse("--profile=" + std::string(mode_name(default_mode()))));
  const auto as_given = flags.config();
  return as_given.ok() && as_given->has_value() ? with_mode.config() : as_given;
}

void start_from_environment(lua_State* L) noexcept {
  if (!profiler::has_environment_flags()) return;
  profiler::complain_if_fails(profiler::ProgramStream::standard_error(), [&] {
    const absl::Status status = start_if_asked(L);
    return absl::Status(status.code(), "not profiling: " + std::string(status.message()));
  });
}

}  // namespace perilune::introspection
