// The frames of a run, in bounded memory: figures of them all, and the newest and slowest whole.
//
// A recorder reads from the same list. If it falls so far behind that frames are evicted before it
// has taken them, it is told how many.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

class FrameLog {
 public:
  // About six minutes of a game at 60 frames a second.
  static constexpr std::size_t kMostBytes = std::size_t{16} << 20;

  // The time after a program's last mark is kept for its values, but is not counted as a frame.
  void add(Frame frame, bool is_counted);

  // Null if there is none.
  [[nodiscard]] const Frame* newest_counted() const;
  [[nodiscard]] FrameFigures figures() const;

  // Appends the frames that have not been taken yet, and returns how many of those are gone.
  std::uint64_t take_new(std::vector<Frame>& frames);

 private:
  void evict_oldest();

  FrameFigures figures_;  // It keeps those of the slowest that have left `newest_`.
  std::deque<Frame> newest_;
  std::size_t bytes_ = 0;
  std::uint64_t last_counted_ = 0;
  std::uint64_t untaken_ = 0;
};

}  // namespace perilune::profiler
