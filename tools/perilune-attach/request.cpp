#include "tools/perilune-attach/request.h"

#include <cmath>

#include "absl/strings/numbers.h"
#include "profiler/session/attach_point.h"

namespace perilune::attach {
namespace {

using Action = Request::Action;
using profiler::Flags;

absl::Status choose(Action action, Request& request) {
  if (std::exchange(request.action, action) == Action::Profile) return absl::OkStatus();
  return absl::InvalidArgumentError("give only one of --stacks, --heap and --top");
}

absl::Status take_value(const std::string& option, const std::string& value, Request& request) {
  if (option == "--heap") {
    request.heap_file = value;
    return value.empty() ? absl::InvalidArgumentError("--heap needs a file")
                         : choose(Action::Heap, request);
  }
  double seconds = 0;
  if (!absl::SimpleAtod(value, &seconds) || std::isnan(seconds) || seconds <= 0 || seconds > 1e9) {
    return absl::InvalidArgumentError("bad value '" + value +
                                      "' for --seconds: expected a number above 0");
  }
  request.length = std::llround(seconds * 1e9);
  return absl::OkStatus();
}

// Returns how many arguments it used.
absl::StatusOr<std::size_t> take_argument(std::span<char* const> arguments, Flags& flags,
                                          Request& request) {
  const std::string word = arguments.front();
  const std::string option = word.substr(0, word.find('='));
  absl::Status status;
  std::size_t used = 1;
  if (word == "--stacks" || word == "--top") {
    status = choose(word == "--top" ? Action::Top : Action::Stacks, request);
  } else if (option == "--heap" || option == "--seconds") {
    used = option == word && arguments.size() > 1 ? 2 : 1;
    const std::string value =
        used == 2 ? arguments[1] : word.substr(std::min(option.size() + 1, word.size()));
    status = take_value(option, value, request);
  } else if (!word.starts_with('-')) {
    if (request.process != 0 || !absl::SimpleAtoi(word, &request.process) || request.process <= 0) {
      status = absl::InvalidArgumentError("expected one process id, and got '" + word + "'");
    }
  } else {
    absl::StatusOr<std::size_t> taken = flags.take({arguments.data(), arguments.size()});
    if (!taken.ok() || *taken != 0) return taken;
    status = absl::InvalidArgumentError("unknown option '" + word + "'; try --help");
  }
  if (!status.ok()) return status;
  return used;
}

absl::Status settle_flags(Flags flags, Request& request) {
  flags.inherit(*Flags::parse("--profile"));
  const absl::StatusOr<std::optional<profiler::Config>> config = flags.config();
  if (!config.ok()) return config.status();
  if (!*config) return absl::InvalidArgumentError("--profile=off leaves nothing to do");
  request.config = **config;
  if (!request.config.record.empty()) {
    return absl::InvalidArgumentError("it can't make a recording; use --profile-out FILE.plcap");
  }
  for (const char* key : {"out", "heap_snapshot", "weight"}) flags.erase(key);
  if (request.config.line_counts) flags.inherit(*Flags::parse("--profile-line-counts"));
  request.targets_flags = flags.text();
  if (request.targets_flags.size() < sizeof profiler::AttachPoint::flags) return absl::OkStatus();
  return absl::InvalidArgumentError("the flags are too long");
}

}  // namespace

absl::StatusOr<Request> parse_request(std::span<char* const> arguments) {
  Request request;
  Flags flags;
  while (!arguments.empty()) {
    const std::string_view word = arguments.front();
    if (word == "--help" || word == "-h" || word == "--version") {
      request.action = word == "--version" ? Action::ShowVersion : Action::ShowHelp;
      return request;
    }
    const absl::StatusOr<std::size_t> used = take_argument(arguments, flags, request);
    if (!used.ok()) return used.status();
    arguments = arguments.subspan(*used);
  }
  if (request.process == 0) return absl::InvalidArgumentError("no process id; try --help");
  if (absl::Status status = settle_flags(flags, request); !status.ok()) return status;
  return request;
}

std::string help_text() {
  return "Usage: perilune-attach PID [--seconds N] [--profile... FLAGS]\n"
         "       perilune-attach PID --stacks | --heap FILE | --top\n"
         "\n"
         "Looks into a process that runs on the perilune VM, or that has the agent loaded.\n"
         "\n"
         "  --seconds N                        profile for so long (10), or until Ctrl-C\n"
         "  --stacks                           print every coroutine's stack\n"
         "  --heap FILE                        write a heap snapshot\n"
         "  --top                              show a live table of functions\n"
         "  --help, --version\n"
         "\n" +
         Flags::help();
}

}  // namespace perilune::attach
