// The `perilune-run` command: profiles all the Lua in another command, on whatever Lua that uses.
//
// Each of the command's processes gets the agent through LD_PRELOAD, and records into one folder,
// so that little is lost however it ends. When the command has ended, the outputs are made from
// that.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "profiler/system/processes/child_process.h"
#include "tools/perilune-run/environment.h"
#include "tools/perilune-run/results.h"
#include "tools/version.h"

namespace perilune::run {
namespace {

using profiler::Ending;

absl::StatusOr<Ending> profile_command(const Request& request) try {
  Results results(request);
  absl::Status status = results.prepare();
  if (status.ok()) status = set_environment(request, results.scratch(), results.recording());
  if (!status.ok()) return status;
  const Ending ending = profiler::run_child(request.command, results.writes_to_own_descriptor());
  if (ending.start_error != 0) {
    print_message(std::string(request.command.front()) + ": " + std::strerror(ending.start_error));
    return ending;
  }
  try {
    results.read();
    profiler::accept_signals();
    results.write();
  } catch (const std::bad_alloc&) {
    print_message("not enough memory for the profile");
  }
  return ending;
} catch (const std::filesystem::filesystem_error& error) {
  return absl::UnavailableError(error.what());
}

}  // namespace
}  // namespace perilune::run

int main(int argc, char** argv) {
  using namespace perilune::run;
  perilune::profiler::use_files_in_place();
  const absl::StatusOr<Request> request = parse_request({argv + 1, argv + argc});
  if (request.ok() && request->action != Request::Action::Run) {
    const bool is_help = request->action == Request::Action::ShowHelp;
    std::fputs((is_help ? help_text() : "perilune-run " + perilune::version() + "\n").c_str(),
               stdout);
    return EXIT_SUCCESS;
  }
  const absl::StatusOr<Ending> ending = request.ok() ? profile_command(*request) : request.status();
  if (ending.ok()) end_as(*ending);
  print_message(std::string(ending.status().message()));
  return EXIT_FAILURE;
}
