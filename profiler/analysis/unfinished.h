// Time inside a call that has not returned.
//
// Only the program's thread can say what its stack is, and it may sit in one call for minutes. So
// whoever cuts the run meanwhile shows that time as "(unfinished call)". When the call ends, all of
// it is charged to the true stack, and what has been shown already must be taken back.
#pragma once

#include "profiler/core/profile.h"

namespace perilune::profiler {

// Adds to the tree's "(unfinished call)", which is a child of the root.
void add_unfinished_call(FlameTree& tree, Nanoseconds time);
// Also to its record, and to the wall time.
void add_unfinished_call(Profile& profile, WorkerId worker, Nanoseconds time);

// Takes up to `time` from the stack that has the most, which is the call's.
void take_back_time(FlameTree& tree, Nanoseconds time);
// Also from the flat figures.
void take_back_time(Profile& profile, Nanoseconds time);

}  // namespace perilune::profiler
