// One function's counts, and the hits, work and branches that follow from them.
//
// It has its own copy of the function's flow of control, as it outlives the code. Every load of the
// same code shares one.
#pragma once

#include <span>
#include <vector>

#include "profiler/core/profile.h"
#include "runtime/code/prototype.h"

namespace perilune::probes {

struct CountedRows {
  std::vector<profiler::LineRecord> lines;
  std::vector<profiler::Branch> branches;
  std::vector<profiler::CallRecord> functions;
};

class CountedCode {
 public:
  CountedCode(profiler::FunctionId function, const Prototype& prototype);

  [[nodiscard]] bool has_flow_of(const CountedCode& other) const {
    return steps_ == other.steps_ && lines_ == other.lines_;
  }
  [[nodiscard]] InstructionCounts* counts() { return counts_.data() + 1; }
  // With the one before the first instruction.
  [[nodiscard]] std::span<const InstructionCounts> all_counts() const { return counts_; }
  // So many calls have arrived at this instruction and not left it. A negative number is of those
  // that were there before counting began.
  void add_stopped(std::size_t instruction, std::int64_t calls) {
    if (instruction < stopped_.size()) stopped_[instruction] += calls;
  }
  void clear();

  // It adds the same rows, in the same order, every time. `all_counts` may be a copy.
  void add_to(CountedRows& rows, std::span<const InstructionCounts> all_counts) const;

 private:
  static constexpr std::int32_t kNoTarget = -1;

  struct Step {
    Opcode op;
    std::int32_t target;
    std::uint32_t row;  // In `lines_`, if it is reachable.
    bool is_reachable;

    [[nodiscard]] bool goes_on() const;
    friend bool operator==(const Step&, const Step&) = default;
  };

  void mark_reachable();
  void find_rows(const Prototype& prototype);
  [[nodiscard]] bool starts_line(std::size_t from, std::size_t to) const;

  profiler::FunctionId function_;
  std::vector<Step> steps_;
  std::vector<std::uint32_t> lines_;  // Those that have code which can be reached, in order.
  std::vector<InstructionCounts> counts_;
  std::vector<std::int64_t> stopped_;
};

}  // namespace perilune::probes
