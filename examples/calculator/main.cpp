// Usage: calculator [--profile=MODE] [--profile-out FILE]...
//
// An interpreter that isn't Lua, with `perilune::profiler` embedded: it gets the same flags,
// reports and formats.
#include <cstdio>

#include "machine.h"
#include "profiler/core/flags.h"
#include "profiler/export/output.h"

namespace {

namespace profiler = perilune::profiler;

constexpr const char* kProgram = R"(fib dup 2 < ? dup 1 - fib swap 2 - fib +
hoard dup 1 < ? dup dup * box 1 - hoard
main 500 hoard drop 25 fib
)";

absl::Status run(std::span<const char* const> arguments) {
  profiler::Flags flags = *profiler::Flags::parse("--profile");
  while (!arguments.empty()) {
    const absl::StatusOr<std::size_t> used = flags.take(arguments);
    if (!used.ok()) return used.status();
    if (*used == 0) return absl::InvalidArgumentError("only --profile flags are accepted");
    arguments = arguments.subspan(*used);
  }
  const absl::StatusOr<std::optional<profiler::Config>> config = flags.config();
  if (!config.ok()) return config.status();

  calculator::Machine machine(kProgram);
  absl::Status status = *config ? machine.profiling().start(**config) : absl::OkStatus();
  std::printf("%lld\n", static_cast<long long>(machine.run("main")));
  std::fflush(stdout);
  if (!*config) return status;

  machine.profiling().stop();
  const profiler::Profile profile = machine.profiling().snapshot();
  if ((*config)->out.empty()) profiler::print_summary(profile);
  for (const std::string& path : (*config)->out) {
    status.Update(profiler::write_output(profile, path, {.weight = (*config)->weight}));
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status = run({argv + 1, argv + argc});
  if (!status.ok()) std::fprintf(stderr, "calculator: %s\n", std::string(status.message()).c_str());
  return status.ok() ? 0 : 1;
}
