// Cuts profiles by time: into the pieces that a recorder writes, and to the range a reader asks
// for.
#pragma once

#include <cstdint>
#include <limits>

#include "profiler/analysis/time_range.h"
#include "profiler/core/profile.h"

namespace perilune::profiler {

// In nanoseconds since the Unix epoch.
struct Window {
  Nanoseconds from = std::numeric_limits<Nanoseconds>::min();
  Nanoseconds until = std::numeric_limits<Nanoseconds>::max();

  [[nodiscard]] bool holds(Nanoseconds time) const { return time >= from && time < until; }
  // Whether something that can't be divided belongs to the window: its middle lies inside, or it
  // contains the whole window.
  [[nodiscard]] bool takes(Nanoseconds start, Nanoseconds end) const {
    return holds(start + ((end - start) / 2)) || (start <= from && end >= until);
  }

  friend bool operator==(const Window&, const Window&) = default;
};

// `range` of an input that starts at this moment.
Window window_of(const TimeRange& range, Nanoseconds start_unix_ns);

// The settings and tables of `profile` with nothing measured, to which its frames and events can be
// moved.
Profile tables_of(const Profile& profile);

// Drops the frames, events and listed pauses outside the window.
void keep_moments_in(const Window& window, Profile& profile);

// Drops the stacks that weigh nothing and that nothing refers to.
void drop_idle_stacks(Profile& profile);
// Drops the functions that nothing refers to.
void drop_idle_functions(Profile& profile);

// Makes timestamps count from another moment.
void move_start(Profile& profile, Nanoseconds start_unix_ns);

}  // namespace perilune::profiler
