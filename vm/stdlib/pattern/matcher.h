// Runs a pattern over a subject, and then gives the match and its captures.
//
// A pattern that the cache doesn't have is read a step at a time, when matching first gets to each.
// Those steps lack what compiling would know of their successors, but a match that fails early has
// cost next to nothing.
//
// A match doesn't refer to its program, so Lua code may run, and drop that from the cache, while
// the match is being used.
#pragma once

#include <cstring>
#include <optional>

#include "vm/auxlib/stack_access.h"
#include "vm/stdlib/library_state.h"
#include "vm/stdlib/pattern/program.h"

namespace perilune {

class Matcher {
 public:
  // `subject` is a whole Lua string, with its terminator.
  Matcher(lua_State* L, std::string_view subject)
      : state_(L), begin_(subject.data()), end_(begin_ + subject.size()) {}

  // Finds the first match that starts at or after `from` and doesn't end at `previous_end`. That
  // keeps an empty match from following right after another match.
  [[gnu::always_inline]] bool search(String& pattern, Caret caret, const char* from,
                                     const char* previous_end = nullptr) {
    const PatternProgram* program = library_state(state_).recent_program(pattern, caret);
    if (program == nullptr) [[unlikely]]
      return search_by_text(pattern, caret, from, previous_end);
    if (vm_of(state_).counts_lines) [[unlikely]]
      return search_and_charge(*program, from, previous_end);
    return search_by_program<false>(*program, from, previous_end);
  }

  std::string_view match() const { return match_; }
  const char* match_end() const { return match_.data() + match_.size(); }
  int capture_count() const { return capture_count_; }

  // Captures are numbered from 0. In a pattern without any, the whole match stands for the first.
  int push_capture(int index) const;
  int push_captures() const;
  // A position is written to `digits`, which has kMaxNumberText bytes.
  std::string_view capture_text(int index, char* digits) const;

 private:
  struct Capture {
    const char* start;
    std::ptrdiff_t length;  // or one of these:
    static constexpr std::ptrdiff_t kUnfinished = -1;
    static constexpr std::ptrdiff_t kPosition = -2;
  };

  struct Reading;

  // With `kCounts`, these add up the work that they do.
  template <bool kCounts>
  [[gnu::always_inline]] bool search_by_program(const PatternProgram& program, const char* from,
                                                const char* previous_end) {
    for (const char* start = from;; ++start) {
      if (!program.anchored) {
        start = scanned<kCounts>(start, next_start(program, start));
      } else if (start != end_ && !program.starters.contains(*start)) {
        return false;
      }
      const char* stop = program.takes_one_byte ? (start != end_ ? start + 1 : nullptr)
                                                : run<kCounts>(program.steps, start, 0);
      if (stop != nullptr && stop != previous_end) {
        match_ = {start, stop};
        capture_count_ = program.capture_count;
        return true;
      }
      if (start == end_ || program.anchored) return false;
    }
  }
  bool search_and_charge(const PatternProgram& program, const char* from, const char* previous_end);
  bool search_by_text(String& pattern, Caret caret, const char* from, const char* previous_end);
  std::optional<bool> search_while_reading(std::string_view pattern, Caret caret, const char* from,
                                           const char* previous_end);

  // Gives `to`.
  template <bool kCounts>
  const char* scanned(const char* from, const char* to) {
    if constexpr (kCounts) scanned_bytes_ += (to != nullptr ? to : from) - from;
    return to;
  }

  const char* seek(const char* at, int byte) const {
    if (at != end_ && static_cast<unsigned char>(*at) == byte) return at;
    const void* found = std::memchr(at, byte, end_ - at);
    return found != nullptr ? static_cast<const char*>(found) : end_;
  }

  const char* next_start(const PatternProgram& program, const char* at) const {
    if (program.only_starter != ByteSet::kNoByte) return seek(at, program.only_starter);
    while (at != end_ && !program.starters.contains(*at)) ++at;
    return at;
  }

  // Each of these gives the end of what it matched, or null.
  template <bool kCounts>
  const char* run(const PatternStep* step, const char* at, int depth);
  template <bool kCounts>
  const char* run_greedy(const PatternStep& step, const char* at, int depth);
  template <bool kCounts>
  const char* run_lazy(const PatternStep& step, const char* at, int depth);
  const char* take_all(const PatternStep& step, const char* at) const;
  const char* take_text(std::string_view text, const char* at) const;
  const char* take_balanced(const PatternStep& step, const char* at) const;

  Capture checked_capture(int index) const;

  lua_State* state_;
  const char* begin_;
  const char* end_;
  std::string_view match_;
  int capture_count_ = 0;
  std::uint64_t steps_, scanned_bytes_;  // only while work is counted
  Reading* reading_;                     // only during `search_while_reading`
  // Backtracking undoes nothing here: a path that succeeds has written each capture anew.
  Capture captures_[kMaxCaptures];
};

}  // namespace perilune
