#include "tools/perilune-run/environment.h"

#include <cstdlib>

#include "agent/preload/variables.h"
#include "profiler/session/environment.h"
#include "profiler/system/program.h"

namespace perilune::run {
namespace {

namespace fs = std::filesystem;

// As installed, or as built.
absl::StatusOr<fs::path> find_libraries(const fs::path& programs) {
  for (const char* folder : {PERILUNE_INSTALLED_LIBRARIES, "../lib"}) {
    fs::path libraries = (programs / folder / "perilune").lexically_normal();
    if (fs::exists(libraries / "preload.so")) return libraries;
  }
  const fs::path expected = programs / PERILUNE_INSTALLED_LIBRARIES / "perilune/preload.so";
  return absl::NotFoundError("the agent is missing: " + expected.lexically_normal().string());
}

void prepend(const char* variable, const fs::path& path) {
  const char* const rest = std::getenv(variable);
  const bool has_rest = rest != nullptr && *rest != 0;
  setenv(variable, (path.string() + (has_rest ? ":" + std::string(rest) : "")).c_str(), 1);
}

std::string options_for(const Request& request, const std::string& recording) {
  if (!request.config) return "--profile=off";
  profiler::Flags flags = request.flags;
  const std::string record = "--profile-record=" + recording;
  const auto take = [](profiler::Flags& into, const char* flag) {
    into.take({&flag, 1}).IgnoreError();
  };
  flags.erase("out");
  flags.erase("record");
  take(flags, record.c_str());
  // An output may have asked for these.
  if (request.config->heap_snapshot) take(flags, "--profile-heap-snapshot");
  if (request.config->line_counts) take(flags, "--profile-line-counts");
  if (request.config->record.empty()) {
    // The outputs cover the whole run, so nothing may rotate away.
    flags.erase("max_file_size");
    flags.erase("max_total_size");
    take(flags, "--profile-max-total-size=1000000G");
  }
  flags.inherit(*profiler::Flags::parse("--profile-worker-name='%t #%n'"));
  return flags.text();
}

}  // namespace

absl::Status set_environment(const Request& request, const fs::path& scratch,
                             const std::string& recording) {
  const fs::path programs = fs::path(profiler::program_path().data()).parent_path();
  absl::StatusOr<fs::path> libraries = find_libraries(programs);
  if (!libraries.ok()) return libraries.status();
  // The loader's lists have no way to quote these.
  if (libraries->string().find_first_of(" :;") != std::string::npos) {
    fs::create_directory_symlink(*libraries, scratch / "libraries");
    libraries = scratch / "libraries";
  }
  prepend("LD_PRELOAD", *libraries / "preload.so");
  if (request.uses_our_vm) {
    prepend("LD_LIBRARY_PATH", *libraries / "vm");
    setenv(preload::kVmVariable, (programs / "perilune").c_str(), 1);
  }
  setenv(profiler::kOptionsVariable, options_for(request, recording).c_str(), 1);
  return absl::OkStatus();
}

}  // namespace perilune::run
