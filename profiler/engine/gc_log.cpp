#include "profiler/engine/gc_log.h"

#include <algorithm>
#include <functional>

namespace perilune::profiler {

void GcLog::add(const GcPause& pause) {
  figures_.pauses.add(pause.duration_ns);
  if (figures_.recent.size() < GcFigures::kRecentPauses) {
    figures_.recent.push_back(pause);
  } else {
    figures_.recent[oldest_recent_] = pause;
    oldest_recent_ = (oldest_recent_ + 1) % GcFigures::kRecentPauses;
  }
  std::vector<GcPause>& longest = figures_.longest;
  if (longest.size() == GcFigures::kLongestPauses) {
    if (pause.duration_ns <= longest.back().duration_ns) return;
    longest.pop_back();
  }
  longest.insert(
      std::ranges::upper_bound(longest, pause.duration_ns, std::greater(), &GcPause::duration_ns),
      pause);
}

void GcLog::add(const HeapActivity& activity) {
  allocated_bytes_ += activity.allocated_bytes;
  heap_bytes_ = activity.bytes_in_use;
  figures_.freed_bytes += activity.freed_bytes;
  figures_.cycles += activity.cycles;
  figures_.peak_heap_bytes = std::max(figures_.peak_heap_bytes, activity.peak_bytes);
}

GcFigures GcLog::figures() const {
  GcFigures result = figures_;
  std::ranges::rotate(result.recent,
                      result.recent.begin() + static_cast<std::ptrdiff_t>(oldest_recent_));
  return result;
}

}  // namespace perilune::profiler
