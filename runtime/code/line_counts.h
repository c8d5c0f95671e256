// What the interpreter counts so that a profiler can tell how often each instruction ran.
//
// It counts only the entries to a function, and the jumps that are taken. The rest follows, since
// what arrives at an instruction either jumps or goes on to the next. The exception is a call that
// is over, or still waiting, in the middle of its function, and LineProbes hears of those.
//
// "Work" is one for each instruction, and the charges below for what takes longer the more data
// there is. It must be the same in every run, so nothing may be charged that depends on a cache,
// an address or the collector. Changing a charge, or the code that the compiler emits, changes
// kWorkVersion.
#pragma once

#include <bit>
#include <cstdint>

namespace perilune {

struct Prototype;
struct Thread;

inline constexpr std::uint32_t kWorkVersion = 1;

namespace work {
constexpr std::uint64_t of_bytes(std::uint64_t copied_or_compared) {
  return copied_or_compared / 16;
}
constexpr std::uint64_t of_scanning(std::uint64_t bytes) { return bytes / 4; }
constexpr std::uint64_t of_compiling(std::uint64_t bytes) { return 8 * bytes; }
constexpr std::uint64_t of_items(std::uint64_t moved_or_joined) { return moved_or_joined; }
// Of `...` and `table.unpack`.
constexpr std::uint64_t of_values(std::uint64_t count) { return count / 8; }
// The comparisons that a sort of so many items is expected to make.
constexpr std::uint64_t of_sorting(std::uint64_t items) {
  return 2 * items * std::bit_width(items);
}
}  // namespace work

// A prototype has one for each instruction. The one before the first counts arrivals at that.
struct InstructionCounts {
  std::uint64_t jumps = 0;
  std::uint64_t charges = 0;

  friend bool operator==(const InstructionCounts&, const InstructionCounts&) = default;
};

class LineProbes {
 public:
  // Before any of it runs. Its children are told of separately.
  virtual void loaded(Prototype& prototype) noexcept = 0;
  // The frames above `depth` will never go on.
  virtual void abandoning(const Thread& thread, std::uint32_t depth) noexcept = 0;

 protected:
  ~LineProbes() = default;
};

}  // namespace perilune
