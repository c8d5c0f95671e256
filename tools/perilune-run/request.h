// What the command line of perilune-run asks for.
#pragma once

#include <optional>
#include <span>

#include "profiler/core/flags.h"

namespace perilune::run {

struct Request {
  enum class Action : std::uint8_t { Run, ShowHelp, ShowVersion };

  Action action = Action::Run;
  bool uses_our_vm = false;
  profiler::Flags flags{};                   // With those of PERILUNE_OPTIONS.
  std::optional<profiler::Config> config{};  // None if profiling is off.
  std::span<char* const> command{};          // A null pointer follows it.
};

// `arguments` come after the program's name.
absl::StatusOr<Request> parse_request(std::span<char* const> arguments);
std::string help_text();

}  // namespace perilune::run
