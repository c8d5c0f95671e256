// A Lua pattern, compiled to a straight line of steps.
//
// Patterns have no alternatives, so much is known before matching: which capture each parenthesis
// belongs to, and which bytes can come after each step. A repetition whose own bytes can't come
// after it never has to backtrack, and the others skip the places where the rest must fail.
//
// Stock Lua reports a malformed pattern only if matching gets that far, so a fault is a step too.
#pragma once

#include <cstdint>
#include <string_view>

#include "vm/stdlib/pattern/byte_set.h"
#include "vm/stdlib/pattern/character_tables.h"

namespace perilune {

inline constexpr int kMaxCaptures = 32;

struct PatternStep {
  enum class Kind : std::uint8_t {
    Text,  // `text`
    // These take bytes of `set`. The possessive ones never give any back.
    One,
    Optional,
    PossessiveOptional,
    Greedy,
    Possessive,
    Lazy,
    // These are about the capture numbered `operand`.
    Open,
    Close,
    Position,
    Reference,
    Balanced,  // between the two bytes of `text`
    Frontier,  // of `set`
    AtEnd,
    Accept,
    Fault,   // `text` is the message, and `operand` its "%d"
    Unread,  // only while a pattern is matched without being compiled
  };

  Kind kind;
  std::uint8_t operand = 0;  // for Greedy and Possessive, the least number of bytes
  bool takes_any = false;    // `set` is full
  // A byte that memchr can seek: the only one that stops a Greedy or Possessive step, or the only
  // one that can follow a Lazy step that takes any.
  std::int16_t landmark = ByteSet::kNoByte;
  std::string_view text{};
  ByteSet set{};
  // The steps after this one fail unless they start at one of these, or at the subject's end.
  ByteSet followers = ByteSet::all();

  bool is_last() const { return kind == Kind::Accept || kind == Kind::Fault; }
  bool is_capture_mark() const { return kind >= Kind::Open && kind <= Kind::Position; }
  // As `followers`, for the step before this one.
  ByteSet starters() const;
};

// gmatch reads a leading '^' as a plain character.
enum class Caret : bool { Anchors, IsText };

struct PatternProgram {
  const PatternStep* steps;
  ByteSet starters;  // as `followers`, for the whole program
  std::int16_t only_starter;
  std::uint8_t capture_count;
  bool anchored;
  bool takes_one_byte;  // any of `starters` is a whole match
};

std::size_t count_steps(std::string_view pattern, Caret caret, CharacterTables& tables);
// `steps` has room for that many. The program refers to it, and to `pattern`.
PatternProgram compile_pattern(std::string_view pattern, Caret caret, CharacterTables& tables,
                               PatternStep* steps);

}  // namespace perilune
