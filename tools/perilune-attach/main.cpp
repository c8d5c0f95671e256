// The `perilune-attach` command: looks into a process that is already running.
#include <cstdio>
#include <cstdlib>

#include "tools/perilune-attach/actions.h"
#include "tools/version.h"

namespace perilune::attach {
namespace {

absl::Status run(const Request& request) try {
  using Action = Request::Action;
  if (request.action == Action::ShowHelp || request.action == Action::ShowVersion) {
    const bool is_help = request.action == Action::ShowHelp;
    std::fputs((is_help ? help_text() : "perilune-attach " + version() + "\n").c_str(), stdout);
    return absl::OkStatus();
  }
  absl::StatusOr<Target> target = Target::find(request.process);
  if (!target.ok()) return target.status();
  catch_interruptions();
  switch (request.action) {
    case Action::Stacks: return print_stacks(*target);
    case Action::Heap: return write_heap(*target, request);
    case Action::Top: return show_top(*target, request);
    default: return write_profile(*target, request);
  }
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("not enough memory");
}

}  // namespace
}  // namespace perilune::attach

int main(int argc, char** argv) {
  using namespace perilune::attach;
  perilune::profiler::use_files_in_place();
  const absl::StatusOr<Request> request = parse_request({argv + 1, argv + argc});
  const absl::Status status = request.ok() ? run(*request) : request.status();
  if (!status.ok()) print_message(std::string(status.message()));
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
