// The ways in which a profile can fall short. Each is a bit, so that noting one needs no memory.
#pragma once

#include <cstdint>
#include <vector>

#include "profiler/core/profile.h"
#include "profiler/engine/store/relaxed.h"

namespace perilune::profiler {

enum class Loss : std::uint8_t {
  Memory,
  Nodes,
  Functions,
  Names,
  OpenZones,
  Events,
  Ticker,
  ZoneFigures
};

class Losses {
 public:
  void note(Loss loss) { bits_ = bits_ | (1U << index_of(loss)); }
  void clear() { bits_ = 0; }
  void add_warnings(std::vector<Note>& notes) const;

 private:
  Relaxed<unsigned> bits_;
};

}  // namespace perilune::profiler
