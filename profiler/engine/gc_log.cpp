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

void GcLog::add(const HeapActivity& activity, Nanoseconds now) {
  allocated_bytes_ += activity.allocated_bytes;
  heap_bytes_ = activity.bytes_in_use;
  most_heap_bytes_ = std::max({most_heap_bytes_, heap_bytes_, activity.peak_bytes});
  figures_.freed_bytes += activity.freed_bytes;
  figures_.cycles += activity.cycles;
  if (activity.peak_bytes > figures_.peak_heap_bytes) {
    figures_.peak_heap_bytes = activity.peak_bytes;
    figures_.peak_at_ns = now;
  }
  const auto lesser = [](std::uint64_t a, std::uint64_t b) {
    return a == 0 || (b != 0 && b < a) ? b : a;
  };
  for (; now / floor_period_ >= std::ssize(floors_); floor_period_ *= 2) {
    for (std::size_t i = 0; i < floors_.size(); ++i) {
      floors_[i] = 2 * i < floors_.size() ? lesser(floors_[2 * i], floors_[(2 * i) + 1]) : 0;
    }
  }
  std::uint64_t& floor =
      floors_[static_cast<std::size_t>(std::max<Nanoseconds>(now, 0) / floor_period_)];
  floor = lesser(floor, heap_bytes_);
}

std::vector<std::uint64_t> GcLog::heap_floors() const {
  std::vector<std::uint64_t> floors(floors_.begin(), floors_.end());
  std::erase(floors, 0);
  return floors;
}

GcFigures GcLog::figures() const {
  GcFigures result = figures_;
  std::ranges::rotate(result.recent,
                      result.recent.begin() + static_cast<std::ptrdiff_t>(oldest_recent_));
  return result;
}

}  // namespace perilune::profiler
