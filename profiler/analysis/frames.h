// Figures that follow from a list of frames, for a profile that holds only some of a run's.
#pragma once

#include <vector>

#include <span>

#include "profiler/core/profile.h"

namespace perilune::profiler {

void add_value(Metric& metric, double value);
// Counts the frame, and lists it if it is among the slowest.
void add_duration(FrameFigures& figures, const Frame& frame);

// Orders the columns by name, drops those without a value, and points the frames at the rest.
void tidy_columns(Profile& profile);

// Takes the durations and the figures of every column from the frames that are kept.
//
// Nobody knows that a worker marks frames until its first mark, so a recording may have slices of
// the time that the first frame covers too. Those are dropped.
void summarize_frames(Profile& profile);

// Whether `first`, if it is a worker's first marked frame, stands in for `frame`.
bool supersedes(const Frame& first, const Frame& frame);

// Replaces all that is known by stack and function with the sum of the kept frames' trees. Counts
// of calls, lines and the like are not known by frame, and become absent.
void rebuild_from_frames(Profile& profile);

// Its duration, or else what its tree has of the weight.
std::int64_t cost_of(const Frame& frame, Weight weight);
// The sum of their trees.
FlameTree sum_of_trees(std::span<const Frame> frames);

}  // namespace perilune::profiler
