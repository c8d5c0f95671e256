// Gives the "(unfinished call)" in an increment and in its slices the stack that it stands for.
#pragma once

#include "profiler/engine/engine.h"

namespace perilune::profiler {

// `peeked` is where the worker is blocked as the increment ends, if it is.
void name_blocked_calls(const PeekedStack& peeked, Profile& increment);

}  // namespace perilune::profiler
