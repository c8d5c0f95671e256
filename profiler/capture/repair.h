// Makes a decoded profile keep the promises of profile.h, whatever its file held or has lost.
//
// Every reader indexes tables by id without checking, so this is the one place that checks. Cost
// whose function or stack is gone moves to "(truncated)" and stays in the totals.
#pragma once

#include "profiler/core/profile.h"

namespace perilune::profiler {

// Returns whether an id had to be changed. Equal keys may then stand in several rows.
bool repair(Profile& profile);

}  // namespace perilune::profiler
