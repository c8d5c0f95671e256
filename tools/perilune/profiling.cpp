#include "tools/perilune/profiling.h"

#include <new>

#include "profiler/session/environment.h"
#include "tools/perilune/chunk_runner.h"
#include "vm/probes/lifecycle.h"

namespace perilune {
namespace {

absl::Status start_if_asked(lua_State* L, const CommandLine& command_line) {
  profiler::Flags flags = command_line.profile_flags;
  if (!command_line.ignore_environment && !flags.turns_profiling_off()) {
    const absl::StatusOr<profiler::Flags> inherited = profiler::environment_flags();
    if (!inherited.ok()) return inherited.status();
    flags.inherit(*inherited);
  }
  const absl::StatusOr<std::optional<profiler::Config>> config = flags.config();
  if (!config.ok() || !config->has_value()) return config.status();
  return probes::start_for_operator(L, **config);
}

}  // namespace

bool start_profiling(lua_State* L, const CommandLine& command_line) try {
  const absl::Status status = start_if_asked(L, command_line);
  if (!status.ok()) print_error(command_line.program(), std::string(status.message()));
  return status.ok();
} catch (const std::bad_alloc&) {
  print_error(command_line.program(), "cannot start the profiler: not enough memory");
  return false;
}

}  // namespace perilune
