// What perilune-attach does with a target.
#pragma once

#include "profiler/capture/capture_reader.h"
#include "tools/perilune-attach/request.h"
#include "tools/perilune-attach/target.h"

namespace perilune::attach {

void print_message(std::string_view text);

// From then on, SIGINT, SIGTERM and SIGHUP only end the wait for more.
void catch_interruptions();
// Waits a few milliseconds. False once one of those has come.
bool pause_briefly();

// None if it is damaged.
std::optional<profiler::CapturePart> part_in(const Message& message);

absl::Status print_stacks(Target& target);
absl::Status write_heap(Target& target, const Request& request);
absl::Status write_profile(Target& target, const Request& request);
absl::Status show_top(Target& target, const Request& request);

}  // namespace perilune::attach
