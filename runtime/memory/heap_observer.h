// What the heap and the collector tell a profiler.
//
// An observer is called in the middle of allocating or collecting. It may read the frames of the
// running threads, but must not allocate from the Lua heap, raise, or look inside the new block.
#pragma once

#include <cstddef>
#include <cstdint>

#include "profiler/core/call_counter.h"

namespace perilune {

enum class AllocationType : std::uint8_t {
  Table,
  TableStorage,
  String,
  Closure,
  Upvalue,
  Userdata,
  Coroutine,
  Stack,
  Code,
  Internal,
};

// The first three are parts of an incremental cycle; a pause that does several is named for the
// last in this order. The others are whole collections, of the young objects or of all.
enum class PausePhase : std::uint8_t { Sweep, Mark, Atomic, Minor, Full };

struct Prototype;
struct Thread;

// Where an instruction that always allocates the same type keeps its counter. It starts as null.
using CounterCache = profiler::AllocationCounter*;

class HeapObserver {
 public:
  // Reports the allocation that took the total past the wanted number of bytes, and returns how
  // many more may pass unreported; `gap_left` is how many could have before it. Resizing a block
  // frees the old one and allocates a new one.
  virtual std::size_t allocated(const void* address, std::size_t size, AllocationType type,
                                std::size_t gap_left) = 0;
  // If counts were asked for, the other allocations come here, unless their `cache` is filled. This
  // and `allocated` then add to the counter of the place that allocates, and this fills any
  // `cache`.
  virtual void count(std::size_t size, AllocationType type, CounterCache* cache) = 0;
  // Only if asked for in Heap::observe. Heap::freed_bytes has the total in any case.
  virtual void freed(const void* address, std::size_t size) = 0;
  // Only for those with `has_counted_sites`, and with `probe_data`.
  virtual void prototype_freed(Prototype& prototype) = 0;
  virtual void thread_freed(Thread& thread) = 0;

  // Pauses don't nest, and finalizers run outside them.
  virtual void pause_began() = 0;
  virtual void pause_ended(PausePhase phase, bool cycle_finished) = 0;

 protected:
  ~HeapObserver() = default;
};

}  // namespace perilune
