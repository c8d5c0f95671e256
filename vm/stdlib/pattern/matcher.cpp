#include "vm/stdlib/pattern/matcher.h"

#include <new>

#include "vm/stdlib/pattern/parser.h"

namespace perilune {
namespace {

// Steps that may backtrack nest this deep. Stock Lua has the same limit, and counts more of them.
constexpr int kMaxBacktrackDepth = 200;

}  // namespace

// The steps that have been read so far, and after them an Unread one.
struct Matcher::Reading {
  // Too few to reach kMaxBacktrackDepth, which a compiled pattern must be the judge of.
  static constexpr std::size_t kMaxSteps = 64;

  Reading(std::string_view pattern, Caret caret, CharacterTables& tables)
      : parser(pattern, caret, tables) {
    steps[0].kind = PatternStep::Kind::Unread;
  }

  // If there is no room, matching is cut short by an Accept, and its result means nothing.
  [[gnu::noinline, gnu::flatten]] const PatternStep& read_step() {
    PatternStep* step = &steps[count++];
    if (count == kMaxSteps) return *new (step) PatternStep{PatternStep::Kind::Accept};
    step[1].kind = PatternStep::Kind::Unread;
    return *new (step) PatternStep(parser.next_step());
  }

  PatternParser parser;
  std::size_t count = 0;
  union {
    PatternStep steps[kMaxSteps];  // in a union, so that they start out unwritten
  };
};

bool Matcher::search_by_text(String& pattern, Caret caret, const char* from,
                             const char* previous_end) {
  LibraryState& library = library_state(state_);
  const PatternProgram* program =
      library.patterns().find(pattern, caret, library.current_characters());
  // Work must not depend on what the cache has, so the pattern is then always compiled.
  const Vm& vm = vm_of(state_);
  if (program == nullptr && !vm.counts_lines) {
    if (const auto found = search_while_reading(pattern.view(), caret, from, previous_end)) {
      return *found;
    }
  }
  if (program == nullptr)
    program = &library.patterns().add(pattern, caret, library.current_characters());
  return vm.counts_lines ? search_and_charge(*program, from, previous_end)
                         : search_by_program<false>(*program, from, previous_end);
}

bool Matcher::search_and_charge(const PatternProgram& program, const char* from,
                                const char* previous_end) {
  steps_ = scanned_bytes_ = 0;
  const bool found = search_by_program<true>(program, from, previous_end);
  vm_of(state_).charge(steps_ + work::of_scanning(scanned_bytes_));
  return found;
}

// Nothing if matching gets to more steps than there is room for.
std::optional<bool> Matcher::search_while_reading(std::string_view pattern, Caret caret,
                                                  const char* from, const char* previous_end) {
  Reading reading(pattern, caret, library_state(state_).current_characters());
  reading_ = &reading;
  PatternProgram program{.steps = reading.steps,
                         .starters = ByteSet::all(),
                         .only_starter = ByteSet::kNoByte,
                         .capture_count = 0,
                         .anchored = reading.parser.anchored(),
                         .takes_one_byte = false};
  if (!program.anchored) {
    const PatternStep* first = &reading.read_step();
    while (first->is_capture_mark()) first = &reading.read_step();
    program.starters = first->starters();
  }
  const bool found = search_by_program<false>(program, from, previous_end);
  reading_ = nullptr;
  if (reading.count == Reading::kMaxSteps) return std::nullopt;
  capture_count_ = reading.parser.capture_count();
  return found;
}

inline const char* Matcher::take_all(const PatternStep& step, const char* at) const {
  if (!step.set.contains('\0')) {
    while (step.set.contains(*at)) ++at;  // the terminator stops it
    return at;
  }
  if (step.takes_any) return end_;
  if (step.landmark != ByteSet::kNoByte) return seek(at, step.landmark);
  while (at != end_ && step.set.contains(*at)) ++at;
  return at;
}

inline const char* Matcher::take_text(std::string_view text, const char* at) const {
  if (end_ - at < std::ssize(text)) return nullptr;
  for (const char expected : text) {
    if (*at++ != expected) return nullptr;
  }
  return at;
}

inline const char* Matcher::take_balanced(const PatternStep& step, const char* at) const {
  const char opener = step.text[0];
  const char closer = step.text[1];
  if (at == end_ || *at != opener) return nullptr;
  for (std::size_t open = 1; ++at != end_;) {
    if (*at == closer) {
      if (--open == 0) return at + 1;
    } else if (*at == opener) {
      ++open;
    }
  }
  return nullptr;
}

template <bool kCounts>
const char* Matcher::run_greedy(const PatternStep& step, const char* at, int depth) {
  const char* const shortest = at + step.operand;
  for (const char* stop = scanned<kCounts>(at, take_all(step, at)); stop >= shortest; --stop) {
    if (stop != end_ && !step.followers.contains(*stop)) continue;
    if (const char* end = run<kCounts>(&step + 1, stop, depth + 1)) return end;
  }
  return nullptr;
}

template <bool kCounts>
const char* Matcher::run_lazy(const PatternStep& step, const char* at, int depth) {
  for (;; ++at) {
    if (step.landmark != ByteSet::kNoByte) at = scanned<kCounts>(at, seek(at, step.landmark));
    for (; at != end_ && !step.followers.contains(*at); at = scanned<kCounts>(at, at + 1)) {
      if (!step.takes_any && !step.set.contains(*at)) return nullptr;
    }
    if (const char* end = run<kCounts>(&step + 1, at, depth + 1)) return end;
    if (at == end_ || !step.set.contains(*at)) return nullptr;
  }
}

template <bool kCounts>
const char* Matcher::run(const PatternStep* step, const char* at, int depth) {
  using enum PatternStep::Kind;
  if (depth == kMaxBacktrackDepth) library_error(state_, "pattern too complex");
  const auto next_is_in_set = [&] { return at != end_ && step->set.contains(*at); };
  for (;; ++step) {
    if constexpr (kCounts) ++steps_;
    switch (step->kind) {
      case Text:
        if (at = take_text(step->text, at); at == nullptr) return nullptr;
        break;
      case One:
        if (!next_is_in_set()) return nullptr;
        ++at;
        break;
      case Optional:
        if (!next_is_in_set()) break;
        if (const char* end = run<kCounts>(step + 1, at + 1, depth + 1)) return end;
        break;
      case PossessiveOptional:
        if (next_is_in_set()) ++at;
        break;
      case Possessive: {
        const char* stop = scanned<kCounts>(at, take_all(*step, at));
        if (stop - at < step->operand) return nullptr;
        at = stop;
        break;
      }
      case Greedy: return run_greedy<kCounts>(*step, at, depth);
      case Lazy: return run_lazy<kCounts>(*step, at, depth);
      case Open: captures_[step->operand] = {at, Capture::kUnfinished}; break;
      case Position: captures_[step->operand] = {at, Capture::kPosition}; break;
      case Close: captures_[step->operand].length = at - captures_[step->operand].start; break;
      case Reference: {
        const auto [start, length] = captures_[step->operand];
        at = length >= 0 ? take_text({start, start + length}, at) : nullptr;
        if (at == nullptr) return nullptr;
        break;
      }
      case Balanced: {
        const char* stop = take_balanced(*step, at);
        // One that is never closed has been looked for to the end.
        scanned<kCounts>(at, stop == nullptr && *at == step->text[0] ? end_ : stop);
        if (at = stop; at == nullptr) return nullptr;
        break;
      }
      case Frontier:
        if (step->set.contains(at == begin_ ? '\0' : at[-1])) return nullptr;
        if (!step->set.contains(*at)) return nullptr;
        break;
      case AtEnd: return at == end_ ? at : nullptr;
      case Accept: return at;
      case Fault: library_error(state_, step->text.data(), int{step->operand});
      case Unread: reading_->read_step(); return run<kCounts>(step, at, depth);
      default: __builtin_unreachable();
    }
  }
}

template const char* Matcher::run<false>(const PatternStep*, const char*, int);

inline Matcher::Capture Matcher::checked_capture(int index) const {
  if (index >= capture_count_) {
    if (index != 0) library_error(state_, "invalid capture index %%%d", index + 1);
    return {match_.data(), std::ssize(match_)};
  }
  if (captures_[index].length == Capture::kUnfinished) library_error(state_, "unfinished capture");
  return captures_[index];
}

int Matcher::push_capture(int index) const {
  const auto [start, length] = checked_capture(index);
  if (length == Capture::kPosition) return push_integer(state_, start - begin_ + 1);
  return push_string(state_, {start, start + length});
}

int Matcher::push_captures() const {
  const int count = std::max(capture_count_, 1);
  reserve_results(state_, count, "too many captures");
  for (int index = 0; index < count; ++index) push_capture(index);
  return count;
}

std::string_view Matcher::capture_text(int index, char* digits) const {
  const auto [start, length] = checked_capture(index);
  if (length == Capture::kPosition) return {digits, format_integer(start - begin_ + 1, digits)};
  return {start, start + length};
}

}  // namespace perilune
