// Runs a command as a child, so that it and whoever started this process see no difference.
#pragma once

#include <span>

namespace perilune::profiler {

struct Ending {
  int start_error = 0;  // An errno, if the command could not be started.
  int wait_status = 0;
};

// Passes on the signals that are sent to this process alone. They are still blocked afterwards.
Ending run_child(std::span<char* const> command, bool keeps_standard_output);
// Lets signals end this process again, but for those that a failed write raises.
void accept_signals();
// With the command's status, or by its signal.
[[noreturn]] void end_as(const Ending& ending);

}  // namespace perilune::profiler
