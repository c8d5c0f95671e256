#include "vm/stdlib/pattern/program.h"

#include <new>

#include "vm/stdlib/pattern/parser.h"

namespace perilune {
namespace {

using StepKind = PatternStep::Kind;

// `is_final`: nothing after the step can fail.
void simplify_repetition(PatternStep& step, bool is_final) {
  const bool is_decisive = !step.set.meets(step.followers);
  step.takes_any = step.set.is_full();
  if (step.kind == StepKind::Optional) {
    if (is_decisive || is_final) step.kind = StepKind::PossessiveOptional;
  } else if (step.kind == StepKind::Lazy && !is_decisive) {
    if (step.takes_any) step.landmark = static_cast<std::int16_t>(step.followers.only_member());
  } else {
    if (is_decisive || is_final) step.kind = StepKind::Possessive;
    step.landmark = static_cast<std::int16_t>((~step.set).only_member());
  }
}

// Works back from the last step, and returns the first one's starters.
ByteSet link_steps(PatternStep* first, PatternStep* last) {
  ByteSet starters = ByteSet::all();
  bool is_final = last->kind == StepKind::Accept;
  for (PatternStep* step = last; step != first;) {
    (--step)->followers = starters;
    starters = step->starters();
    if (step->kind >= StepKind::Optional && step->kind <= StepKind::Lazy) {
      simplify_repetition(*step, is_final);
    }
    is_final = is_final && step->is_capture_mark();
  }
  return starters;
}

}  // namespace

ByteSet PatternStep::starters() const {
  if (is_capture_mark()) return followers;
  switch (kind) {
    case Kind::Text:
    case Kind::Balanced: return ByteSet::of(text.substr(0, 1));
    case Kind::One:
    case Kind::Frontier: return set;
    case Kind::Optional:
    case Kind::Greedy:
    case Kind::Lazy: return operand != 0 ? set : ByteSet(set) |= followers;
    case Kind::AtEnd: return {};
    default: return ByteSet::all();
  }
}

std::size_t count_steps(std::string_view pattern, Caret caret, CharacterTables& tables) {
  PatternParser parser(pattern, caret, tables);
  std::size_t count = 1;
  while (!parser.next_step().is_last()) ++count;
  return count;
}

PatternProgram compile_pattern(std::string_view pattern, Caret caret, CharacterTables& tables,
                               PatternStep* steps) {
  PatternParser parser(pattern, caret, tables);
  std::size_t count = 1;
  while (!(new (steps + count - 1) PatternStep(parser.next_step()))->is_last()) ++count;
  const ByteSet starters = link_steps(steps, steps + count - 1);
  const bool takes_one_byte = count == 2 && steps[1].kind == StepKind::Accept &&
                              (steps[0].kind == StepKind::One ||
                               (steps[0].kind == StepKind::Text && steps[0].text.size() == 1));
  return {steps,
          starters,
          static_cast<std::int16_t>(starters.only_member()),
          parser.capture_count(),
          parser.anchored(),
          takes_one_byte};
}

}  // namespace perilune
