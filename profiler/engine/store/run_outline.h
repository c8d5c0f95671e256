// Samples and pauses from the whole of a run, for when the event ring holds only its end.
//
// Whenever it is full, the shortest pauses go and neighbouring samples are joined. So long calls
// and long pauses stay, however long the run. The store's lock guards it.
#pragma once

#include <vector>

#include "profiler/core/event.h"

namespace perilune::profiler {

class RunOutline {
 public:
  void add(const Event& event) noexcept;
  [[nodiscard]] const std::vector<Event>& events() const { return events_; }

 private:
  void thin();

  std::vector<Event> events_;
  Nanoseconds shortest_sample_ = 0;
  Nanoseconds shortest_pause_ = 0;
  Nanoseconds carried_ = 0;  // Of samples that are part of the next one kept.
};

}  // namespace perilune::profiler
