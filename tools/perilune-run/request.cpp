#include "tools/perilune-run/request.h"

#include "profiler/report/printable.h"
#include "profiler/session/environment.h"

namespace perilune::run {
namespace {

using profiler::Flags;

absl::Status choose_vm(std::string_view name, Request& request) {
  request.uses_our_vm = name == "perilune";
  if (request.uses_our_vm || name == "host") return absl::OkStatus();
  return absl::InvalidArgumentError("bad value '" + profiler::printable(name) +
                                    "' for --vm: expected host or perilune");
}

// Returns how many arguments it used.
absl::StatusOr<std::size_t> take_option(std::span<char* const> arguments, Request& request) {
  const std::string_view option = arguments.front();
  if (option == "--help" || option == "-h") request.action = Request::Action::ShowHelp;
  if (option == "--version") request.action = Request::Action::ShowVersion;
  if (request.action != Request::Action::Run) return 1;
  if (option == "--vm" || option.starts_with("--vm=")) {
    const bool has_value = option != "--vm";
    absl::Status status = choose_vm(has_value              ? option.substr(5)
                                    : arguments.size() > 1 ? arguments[1]
                                                           : "",
                                    request);
    if (!status.ok()) return status;
    return has_value ? 1 : 2;
  }
  absl::StatusOr<std::size_t> used = request.flags.take({arguments.data(), arguments.size()});
  if (!used.ok() || *used != 0) return used;
  return absl::InvalidArgumentError("unknown option '" + profiler::printable(option) +
                                    "'; try --help, or put -- before the command");
}

absl::Status settle_config(Request& request) {
  if (!request.flags.turns_profiling_off()) {
    const absl::StatusOr<Flags> inherited = profiler::environment_flags();
    if (!inherited.ok()) return inherited.status();
    request.flags.inherit(*inherited);
  }
  request.flags.inherit(*Flags::parse("--profile"));
  // Each Lua goes by its own default mode. The flags are checked against the likelier one.
  Flags checked = request.flags;
  if (!request.uses_our_vm) checked.inherit(*Flags::parse("--profile=sample"));
  absl::StatusOr<std::optional<profiler::Config>> config = checked.config();
  if (!config.ok()) return config.status();
  request.config = *std::move(config);
  if (request.config && request.config->mode == profiler::Mode::Trace && !request.uses_our_vm) {
    return absl::InvalidArgumentError("mode trace needs the perilune VM; add --vm perilune");
  }
  if (request.config && request.config->line_counts && !request.uses_our_vm) {
    return absl::InvalidArgumentError("line_counts needs the perilune VM; add --vm perilune");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Request> parse_request(std::span<char* const> arguments) {
  Request request;
  while (!arguments.empty() && arguments.front()[0] == '-') {
    if (std::string_view(arguments.front()) == "--") {
      arguments = arguments.subspan(1);
      break;
    }
    const absl::StatusOr<std::size_t> used = take_option(arguments, request);
    if (!used.ok()) return used.status();
    if (request.action != Request::Action::Run) return request;
    arguments = arguments.subspan(*used);
  }
  request.command = arguments;
  if (arguments.empty()) return absl::InvalidArgumentError("no command to run; try --help");
  if (absl::Status status = settle_config(request); !status.ok()) return status;
  return request;
}

std::string help_text() {
  return "Usage: perilune-run [--vm host|perilune] [--profile... FLAGS] [--] COMMAND "
         "[ARGUMENT...]\n"
         "\n"
         "Runs a command, and profiles all the Lua in it and in its child processes.\n"
         "\n"
         "  --vm host                          leave each program on its own Lua (the default)\n"
         "  --vm perilune                      put Lua 5.4 programs on the perilune VM\n"
         "  --help, --version\n"
         "\n"
         "On a program's own Lua the default mode is sample, and there is no trace.\n" +
         Flags::help();
}

}  // namespace perilune::run
