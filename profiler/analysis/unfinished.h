// Time inside a call that has not returned.
//
// The program may sit in one call for minutes, and takes its sample only afterwards. So whoever
// cuts the run meanwhile reads the stack from outside, or else shows that time as "(unfinished
// call)". When the call ends, all of it is charged, and what has been shown already must be taken
// back.
#pragma once

#include <span>

#include "profiler/core/profile.h"

namespace perilune::profiler {

// Adds to the stack, or if that is empty to "(unfinished call)", a child of the root.
void add_unfinished_call(FlameTree& tree, Nanoseconds time, std::span<const FunctionId> stack = {});
// Also to the flat figures, and to the wall time.
void add_unfinished_call(Profile& profile, WorkerId worker, Nanoseconds time,
                         const BlockedStack& stack);
// Takes the time of "(unfinished call)" out, and gives it.
Nanoseconds take_unfinished_call(FlameTree& tree);
Nanoseconds take_unfinished_call(Profile& profile);

// Takes up to `time` from the stack that has the most, which is the call's.
void take_back_time(FlameTree& tree, Nanoseconds time);
// Also from the flat figures.
void take_back_time(Profile& profile, Nanoseconds time);

}  // namespace perilune::profiler
