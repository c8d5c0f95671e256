// Who started a profile. It can be stopped by its owner, or by one later in this list.
#pragma once

#include <cstdint>

namespace perilune::profiler {

enum class Owner : std::uint8_t {
  Script,
  Host,
  Operator,  // Whoever gave the program a flag or PERILUNE_OPTIONS.
  Visitor,   // perilune-attach. Its profile gives way to any other that is started.
};

}  // namespace perilune::profiler
