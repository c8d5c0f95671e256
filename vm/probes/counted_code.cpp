#include "vm/probes/counted_code.h"

#include <algorithm>
#include <utility>

namespace perilune::probes {
namespace {

bool is_test(Opcode op) { return op >= Opcode::JumpIf && op <= Opcode::JumpIfGreaterEqual; }

bool can_jump(Opcode op) {
  return op == Opcode::Jump || is_test(op) ||
         (op >= Opcode::ForPrepare && op != Opcode::IterateCall);
}

}  // namespace

bool CountedCode::Step::goes_on() const {
  return op != Opcode::Jump && op != Opcode::IteratePrepare && op != Opcode::Return &&
         op != Opcode::TailCall;
}

CountedCode::CountedCode(profiler::FunctionId function, const Prototype& prototype)
    : function_(function),
      steps_(prototype.base_code.size()),
      counts_(steps_.size() + 1),
      stopped_(steps_.size()) {
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    const BaseInstruction instruction = prototype.base_code[index];
    steps_[index].op = instruction.op;
    steps_[index].target = can_jump(instruction.op) ? instruction.c : kNoTarget;
  }
  mark_reachable();
  find_rows(prototype);
}

void CountedCode::mark_reachable() {
  for (std::vector<std::size_t> open{0}; !open.empty();) {
    std::size_t index = open.back();
    open.pop_back();
    for (; index < steps_.size() && !std::exchange(steps_[index].is_reachable, true); ++index) {
      if (steps_[index].target != kNoTarget) open.push_back(steps_[index].target);
      if (!steps_[index].goes_on()) break;
    }
  }
}

// Most instructions are on the line of the one before.
void CountedCode::find_rows(const Prototype& prototype) {
  const auto line_at = [&](std::size_t index) {
    return static_cast<std::uint32_t>(std::max(prototype.line_at(index), 0));
  };
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    if (!steps_[index].is_reachable) continue;
    const std::uint32_t line = line_at(index);
    if (lines_.empty() || lines_.back() != line) lines_.push_back(line);
  }
  std::ranges::sort(lines_);
  lines_.erase(std::unique(lines_.begin(), lines_.end()), lines_.end());
  lines_.shrink_to_fit();
  std::uint32_t row = 0;
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    if (!steps_[index].is_reachable) continue;
    const std::uint32_t line = line_at(index);
    if (lines_[row] != line)
      row = static_cast<std::uint32_t>(std::ranges::lower_bound(lines_, line) - lines_.begin());
    steps_[index].row = row;
  }
}

void CountedCode::clear() {
  std::ranges::fill(counts_, InstructionCounts{});
  std::ranges::fill(stopped_, 0);
}

// As a line hook has it: see vm/interpreter/hooks.h.
bool CountedCode::starts_line(std::size_t from, std::size_t to) const {
  return to <= from ||
         (steps_[from].row != steps_[to].row && steps_[from].op != Opcode::IteratePrepare);
}

void CountedCode::add_to(CountedRows& rows, std::span<const InstructionCounts> all_counts) const {
  const std::size_t first_row = rows.lines.size();
  for (const std::uint32_t line : lines_)
    rows.lines.push_back({.where = {function_, line}, .is_counted = true});
  const auto row_of = [&](std::size_t index) -> profiler::LineRecord& {
    return rows.lines[first_row + steps_[index].row];
  };
  const InstructionCounts* const counts = all_counts.data() + 1;

  std::vector<std::uint64_t> jumps_to(steps_.size());
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    if (counts[index].jumps == 0) continue;
    const auto target = static_cast<std::size_t>(steps_[index].target);
    jumps_to[target] += counts[index].jumps;
    if (starts_line(index, target)) row_of(target).hits += counts[index].jumps;
  }
  const std::uint64_t runs = counts[-1].jumps - std::min(counts[-1].jumps, jumps_to[0]);
  rows.functions.push_back({.function = function_, .runs = runs});
  row_of(0).hits += runs;

  std::uint64_t going_on = runs;
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    const Step& step = steps_[index];
    if (!step.is_reachable) continue;
    if (index > 0 && starts_line(index - 1, index)) row_of(index).hits += going_on;
    const std::uint64_t arrivals = going_on + jumps_to[index];
    row_of(index).work += arrivals + counts[index].charges;
    const auto rest = static_cast<std::int64_t>(arrivals - counts[index].jumps) - stopped_[index];
    going_on = step.goes_on() && rest > 0 ? static_cast<std::uint64_t>(rest) : 0;
    if (!is_test(step.op)) continue;
    rows.branches.push_back(
        {row_of(index).where, static_cast<std::uint32_t>(index), counts[index].jumps, going_on});
  }
}

}  // namespace perilune::probes
