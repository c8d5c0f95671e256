// Counters that a runtime increments itself, with no call into the profiler.
//
// The profiler owns them. They keep their address for as long as it lives, across stops and
// resets, so a runtime may cache pointers to them. One thread writes; any thread may read.
#pragma once

#include <atomic>
#include <cstdint>

#include "profiler/core/processor.h"

namespace perilune::profiler {

// The calls, or the tail calls, from one function to another.
struct CallCounter {
  std::uint64_t key = 0;  // The runtime's own name for the callee, to check a cached pointer by.
  std::atomic<std::uint64_t> count = 0;

  void add() { add_relaxed(count, 1); }
};

// The allocations of one type at one line of one function.
struct AllocationCounter {
  std::atomic<std::uint64_t> count = 0;
  std::atomic<std::uint64_t> bytes = 0;

  void add(std::uint64_t size) {
    add_relaxed(count, 1);
    add_relaxed(bytes, size);
  }
};

}  // namespace perilune::profiler
