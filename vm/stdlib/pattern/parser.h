// Reads a pattern's text as steps, one at a time. It is inline because a pattern that is not in the
// cache is read as it is matched.
#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string_view>

#include "vm/stdlib/pattern/program.h"

namespace perilune {

class PatternParser {
 public:
  using Kind = PatternStep::Kind;

  PatternParser(std::string_view pattern, Caret caret, CharacterTables& tables)
      : rest_(pattern), tables_(tables), anchored_(caret == Caret::Anchors && take('^')) {}

  // The last is an Accept or a Fault.
  PatternStep next_step() {
    if (rest_.empty()) return {Kind::Accept};
    if (take('(')) return open_capture();
    if (take(')')) return close_capture();
    if (rest_ == "$" && take('$')) return {Kind::AtEnd};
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
  enum class Role : std::uint8_t { Text, Quantifier, Syntax };
  static constexpr std::array<Role, 256> kRoles = [] {
    std::array<Role, 256> roles{};
    for (const unsigned char byte : std::string_view("*+-?")) roles[byte] = Role::Quantifier;
    for (const unsigned char byte : std::string_view("().[%$")) roles[byte] = Role::Syntax;
    return roles;
  }();

  static Role role_of(unsigned char byte) { return kRoles[byte]; }

  static PatternStep fault(std::string_view message, std::uint8_t number = 0) {
    return {.kind = Kind::Fault, .operand = number, .text = message};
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
    return offset < rest_.size() && role_of(rest_[offset]) == Role::Quantifier;
  }

  PatternStep open_capture() {
    if (capture_count_ == kMaxCaptures) return fault("too many captures");
    if (take(')')) return {Kind::Position, capture_count_++};
    open_captures_ |= 1U << capture_count_;
    return {Kind::Open, capture_count_++};
  }

  PatternStep close_capture() {
    if (open_captures_ == 0) return fault("invalid pattern capture");
    const auto innermost = static_cast<std::uint8_t>(std::bit_width(open_captures_) - 1);
    open_captures_ ^= 1U << innermost;
    return {Kind::Close, innermost};
  }

  PatternStep reference() {
    const auto number = static_cast<std::uint8_t>(take_bytes(2)[1] - '0');
    if (number == 0 || number > capture_count_ || (open_captures_ >> (number - 1) & 1) != 0) {
      return fault("invalid capture index %%%d", number);
    }
    return {Kind::Reference, static_cast<std::uint8_t>(number - 1)};
  }

  PatternStep balanced() {
    if (rest_.size() < 4) return fault("malformed pattern (missing arguments to '%%b')");
    return {.kind = Kind::Balanced, .text = take_bytes(4).substr(2)};
  }

  PatternStep frontier() {
    rest_.remove_prefix(2);
    if (!take('[')) return fault("missing '[' after '%%f' in pattern");
    return bracketed_set(Kind::Frontier);
  }

  ByteSet escaped_set(char letter) {
    const std::optional<ByteSet> named = tables_.named_class(letter);
    return named ? *named : ByteSet::of({&letter, 1});
  }

  // The '[' has been taken. The first member may be a ']'.
  PatternStep bracketed_set(Kind kind) {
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
        set.add_range(static_cast<unsigned char>(members[at]), last);
        at += 2;
      } else {
        set.add(members[at]);
      }
    }
    return {.kind = kind, .set = negated ? ~set : set};
  }

  // The first byte stands for itself, and so may those after it.
  PatternStep text_or_byte() {
    if (is_quantifier_at(1)) return {.kind = Kind::One, .set = ByteSet::of(take_bytes(1))};
    std::size_t length = 1;
    while (length < rest_.size() && role_of(rest_[length]) == Role::Text) ++length;
    if (is_quantifier_at(length)) --length;  // it applies to the last byte alone
    return {.kind = Kind::Text, .text = take_bytes(length)};
  }

  PatternStep single_item() {
    if (take('.')) return {.kind = Kind::One, .set = ByteSet::all()};
    if (take('[')) return bracketed_set(Kind::One);
    if (take('%')) {
      if (const std::optional<ByteSet> named = tables_.named_class(rest_[0])) {
        rest_.remove_prefix(1);
        return {.kind = Kind::One, .set = *named};
      }
    }
    return text_or_byte();
  }

  PatternStep repetition() {
    PatternStep step = single_item();
    if (step.kind != Kind::One || !is_quantifier_at(0)) return step;
    const char quantifier = take_bytes(1)[0];
    step.kind = Kind::Greedy;
    if (quantifier == '?') step.kind = Kind::Optional;
    if (quantifier == '-') step.kind = Kind::Lazy;
    if (quantifier == '+') step.operand = 1;
    return step;
  }

  std::string_view rest_;
  CharacterTables& tables_;
  bool anchored_;
  std::uint8_t capture_count_ = 0;
  std::uint32_t open_captures_ = 0;  // a bit for each
};

}  // namespace perilune
