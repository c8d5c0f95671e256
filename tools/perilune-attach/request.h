// The command line of perilune-attach.
#pragma once

#include <span>

#include "profiler/core/flags.h"
#include "profiler/core/ids.h"

namespace perilune::attach {

struct Request {
  enum class Action : std::uint8_t { Profile, Stacks, Heap, Top, ShowHelp, ShowVersion };

  Action action = Action::Profile;
  int process = 0;
  std::optional<profiler::Nanoseconds> length;
  std::string heap_file;
  profiler::Config config;
  std::string targets_flags;  // Those that are not about files, which only this process writes.
};

absl::StatusOr<Request> parse_request(std::span<char* const> arguments);
std::string help_text();

}  // namespace perilune::attach
