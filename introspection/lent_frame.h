// A frame's summary in the layout of <perilune/perilune.h>, kept for a host to read.
#pragma once

#include <utility>
#include <vector>

#include "include/perilune/perilune.h"
#include "profiler/metrics/metrics.h"

namespace perilune::introspection {

class LentFrame {
 public:
  const perilune_frame& hold(profiler::FrameSummary summary) {
    summary_ = std::move(summary);
    values_.clear();
    for (const auto* list : {&summary_.zones, &summary_.metrics}) {
      for (const auto& [name, value] : *list) values_.push_back({name.c_str(), value});
    }
    frame_ = {.index = summary_.index,
              .duration_ns = summary_.duration_ns,
              .gc_ns = summary_.gc_ns,
              .alloc_bytes = summary_.alloc_bytes,
              .zones = values_.data(),
              .zone_count = summary_.zones.size(),
              .metrics = values_.data() + summary_.zones.size(),
              .metric_count = summary_.metrics.size()};
    return frame_;
  }

 private:
  profiler::FrameSummary summary_;
  std::vector<perilune_value> values_;
  perilune_frame frame_{};
};

}  // namespace perilune::introspection
