#include "profiler/engine/store/losses.h"

#include <array>

namespace perilune::profiler {

void Losses::add_warnings(std::vector<Note>& notes) const {
  static constexpr std::array<const char*, index_of(Loss::ZoneFigures) + 1> kWarnings = {
      "the profiler ran out of memory, so some figures are incomplete",
      "the flame tree reached max_nodes; further stacks are shown as (truncated)",
      "there are over a million distinct functions; the rest are shown as (other)",
      "there are over 65,536 distinct zone or task names; the rest are shown as (other)",
      "256 zones were open at once, so further ones were ignored; is a zone never closed?",
      "there was no memory for max_events events, so the ring is smaller",
      "the ticker thread could not be started, so time was not sampled",
      "zones have over 1,024 names, and the zones view has the rest as (other); give a zone a "
      "fixed "
      "name, and what varies with zone_text",
  };
  for (std::size_t i = 0; i < kWarnings.size(); ++i) {
    if ((bits_ & (1U << i)) != 0) notes.push_back({.warning = true, .text = kWarnings[i]});
  }
}

}  // namespace perilune::profiler
