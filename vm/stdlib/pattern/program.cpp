#include "vm/stdlib/pattern/program.h"

#include <algorithm>
#include <bit>
#include <new>

namespace perilune {
namespace {

using StepKind = PatternStep::Kind;

class PatternParser {
 public:
  PatternParser(std::string_view pattern, Caret caret, CharacterTables& tables)
      : rest_(pattern), tables_(tables), anchored_(caret == Caret::Anchors && take('^')) {}

  // The last is an Accept or a Fault.
  PatternStep next_step() {
    if (rest_.empty()) return {StepKind::Accept};
    if (take('(')) return open_capture();
    if (take(')')) return close_capture();
    if (rest_ == "$" && take('$')) return {StepKind::AtEnd};
    if (rest_ == "%") return fault("malformed pattern (ends with '%%')");
    if (rest_[0] == '%') {
      if (rest_[1] == 'b') return balanced();
      if (rest_[1] == 'f') return frontier();
      if (rest_[1] >= '0' && rest_[1] <= '9') return reference();
    }
    return repetition();
  }

  bool anchored() const { return anchored_; }
  std::uint8_t capture_count() const { return capture_count_; }

 private:
  static constexpr ByteSet kQuantifiers = ByteSet::of("*+-?");
  static constexpr ByteSet kEndsText = ByteSet::of("().[%$");

  static PatternStep fault(std::string_view message, std::uint8_t number = 0) {
    return {.kind = StepKind::Fault, .operand = number, .text = message};
  }

  bool take(char expected) {
    const bool found = rest_.starts_with(expected);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  std::string_view take_bytes(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  bool is_quantifier_at(std::size_t offset) const {
    return offset < rest_.size() && kQuantifiers.contains(rest_[offset]);
  }

  PatternStep open_capture() {
    if (capture_count_ == kMaxCaptures) return fault("too many captures");
    if (take(')')) return {StepKind::Position, capture_count_++};
    open_captures_ |= 1U << capture_count_;
    return {StepKind::Open, capture_count_++};
  }

  PatternStep close_capture() {
    if (open_captures_ == 0) return fault("invalid pattern capture");
    const auto innermost = static_cast<std::uint8_t>(std::bit_width(open_captures_) - 1);
    open_captures_ ^= 1U << innermost;
    return {StepKind::Close, innermost};
  }

  PatternStep reference() {
    const auto number = static_cast<std::uint8_t>(take_bytes(2)[1] - '0');
    if (number == 0 || number > capture_count_ || (open_captures_ >> (number - 1) & 1) != 0) {
      return fault("invalid capture index %%%d", number);
    }
    return {StepKind::Reference, static_cast<std::uint8_t>(number - 1)};
  }

  PatternStep balanced() {
    if (rest_.size() < 4) return fault("malformed pattern (missing arguments to '%%b')");
    return {.kind = StepKind::Balanced, .text = take_bytes(4).substr(2)};
  }

  PatternStep frontier() {
    rest_.remove_prefix(2);
    if (!take('[')) return fault("missing '[' after '%%f' in pattern");
    return bracketed_set(StepKind::Frontier);
  }

  ByteSet escaped_set(char letter) {
    return tables_.named_class(letter).value_or(ByteSet::of({&letter, 1}));
  }

  // The '[' has been taken. The first member may be a ']'.
  PatternStep bracketed_set(StepKind kind) {
    const bool negated = take('^');
    std::size_t end = 0;
    while (end < rest_.size() && (end == 0 || rest_[end] != ']')) end += rest_[end] == '%' ? 2 : 1;
    if (end >= rest_.size()) return fault("malformed pattern (missing ']')");
    const std::string_view members = take_bytes(end + 1);
    ByteSet set;
    for (std::size_t at = 0; at < end; ++at) {
      if (members[at] == '%') {
        set |= escaped_set(members[++at]);
      } else if (members[at + 1] == '-' && at + 2 < end) {
        const int last = static_cast<unsigned char>(members[at + 2]);
        for (int byte = static_cast<unsigned char>(members[at]); byte <= last; ++byte)
          set.add(byte);
        at += 2;
      } else {
        set.add(members[at]);
      }
    }
    return {.kind = kind, .set = negated ? ~set : set};
  }

  // The first byte stands for itself, and so may those after it.
  PatternStep text_or_byte() {
    if (is_quantifier_at(1)) return {.kind = StepKind::One, .set = ByteSet::of(take_bytes(1))};
    std::size_t length = 1;
    while (length < rest_.size() && !kEndsText.contains(rest_[length]) &&
           !is_quantifier_at(length + 1)) {
      ++length;
    }
    return {.kind = StepKind::Text, .text = take_bytes(length)};
  }

  PatternStep single_item() {
    if (take('.')) return {.kind = StepKind::One, .set = ByteSet::all()};
    if (take('[')) return bracketed_set(StepKind::One);
    if (take('%')) {
      if (const std::optional<ByteSet> named = tables_.named_class(rest_[0])) {
        rest_.remove_prefix(1);
        return {.kind = StepKind::One, .set = *named};
      }
    }
    return text_or_byte();
  }

  PatternStep repetition() {
    PatternStep step = single_item();
    if (step.kind != StepKind::One || !is_quantifier_at(0)) return step;
    const char quantifier = take_bytes(1)[0];
    step.kind = StepKind::Greedy;
    if (quantifier == '?') step.kind = StepKind::Optional;
    if (quantifier == '-') step.kind = StepKind::Lazy;
    if (quantifier == '+') step.operand = 1;
    return step;
  }

  std::string_view rest_;
  CharacterTables& tables_;
  bool anchored_;
  std::uint8_t capture_count_ = 0;
  std::uint32_t open_captures_ = 0;  // a bit for each
};

bool is_last_step(const PatternStep& step) {
  return step.kind == StepKind::Accept || step.kind == StepKind::Fault;
}

bool is_capture_mark(const PatternStep& step) {
  return step.kind >= StepKind::Open && step.kind <= StepKind::Position;
}

// As `followers`, for the step before this one.
ByteSet starters_of(const PatternStep& step) {
  if (is_capture_mark(step)) return step.followers;
  switch (step.kind) {
    case StepKind::Text:
    case StepKind::Balanced: return ByteSet::of(step.text.substr(0, 1));
    case StepKind::One:
    case StepKind::Frontier: return step.set;
    case StepKind::Optional:
    case StepKind::Greedy:
    case StepKind::Lazy: return step.operand != 0 ? step.set : ByteSet(step.set) |= step.followers;
    case StepKind::AtEnd: return {};
    default: return ByteSet::all();
  }
}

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
    starters = starters_of(*step);
    if (step->kind >= StepKind::Optional && step->kind <= StepKind::Lazy) {
      simplify_repetition(*step, is_final);
    }
    is_final = is_final && is_capture_mark(*step);
  }
  return starters;
}

}  // namespace

PatternProgram compile_pattern(std::string_view pattern, Caret caret, CharacterTables& tables,
                               PatternStep* steps, std::size_t capacity) {
  PatternParser parser(pattern, caret, tables);
  std::size_t count = 0;
  for (bool ended = false; !ended; ++count) {
    // Those that don't fit take turns in the last place.
    ended =
        is_last_step(*new (steps + std::min(count, capacity - 1)) PatternStep(parser.next_step()));
  }
  const ByteSet starters = count <= capacity ? link_steps(steps, steps + count - 1) : ByteSet();
  const bool takes_one_byte = count == 2 && steps[1].kind == StepKind::Accept &&
                              (steps[0].kind == StepKind::One ||
                               (steps[0].kind == StepKind::Text && steps[0].text.size() == 1));
  return {steps,
          count,
          starters,
          static_cast<std::int16_t>(starters.only_member()),
          parser.capture_count(),
          parser.anchored(),
          takes_one_byte};
}

}  // namespace perilune
