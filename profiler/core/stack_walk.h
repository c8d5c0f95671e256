// How a runtime describes its stack: from the innermost frame outward, a coroutine at a time.
// Open zones are put in their places on the way.
//
//   for (each coroutine, from the running one through its resumers)
//     if (!walk.begin_coroutine(handle)) return;
//     for (each of its frames, innermost first)
//       if (!walk.add_frame(function, position, line)) return;
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "profiler/core/runtime.h"

namespace perilune::profiler {

class FunctionTable;
class Losses;

class StackWalk {
 public:
  // Both return false when the walk has enough. A runtime without coroutines need not call this.
  bool begin_coroutine(Coroutine* coroutine) noexcept;
  // `line` is 0 for a builtin.
  bool add_frame(FunctionId function, StackPosition position, std::uint32_t line) noexcept {
    if (unplaced_zones_ != 0 && !place_zones(function, position)) return false;
    if (line != 0 && wants_line()) note_line({function, line});
    return append({function, position, ZoneToken::None});
  }
  // Only the innermost few lines are used, so a runtime need not look up the others.
  [[nodiscard]] bool wants_line() const {
    return where_.function == FunctionId::None || limits_.seeks_own_line != nullptr;
  }

  // The rest is the profiler's side, and may change.

  struct Entry {
    FunctionId function;
    StackPosition position;
    ZoneToken zone;
  };
  struct Section {
    Coroutine* coroutine;
    std::size_t first_entry;
  };
  struct Limits {
    std::size_t entries = SIZE_MAX;
    std::size_t coroutines = SIZE_MAX;
    bool with_zones = true;
    FunctionTable* seeks_own_line = nullptr;
  };

  StackWalk(Runtime& runtime, Coroutine& main, Losses& losses);

  void run(Limits limits) noexcept {
    limits_ = limits;
    run_within_limits();
  }
  // Innermost first.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  // Never empty.
  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }
  [[nodiscard]] SourceLine where() const { return where_; }
  // The innermost line of the user's own code, if it was sought and there is one; or else `where`.
  [[nodiscard]] SourceLine own_line() const { return own_line_; }
  [[nodiscard]] bool is_complete() const { return is_complete_; }

 private:
  bool append(Entry entry) noexcept {
    if (entries_.size() >= room_ && !grow()) return false;
    entries_.push_back(entry);
    return true;
  }
  void run_within_limits() noexcept;
  void note_line(SourceLine line) noexcept;
  bool grow() noexcept;
  bool place_zones(FunctionId function, StackPosition position) noexcept;
  bool place_zone() noexcept;
  bool end_coroutine() noexcept;
  bool give_up() noexcept { return is_complete_ = false; }

  Runtime& runtime_;
  Coroutine& main_;
  Losses& losses_;
  Limits limits_;
  std::vector<Entry> entries_;
  std::size_t room_ = 0;
  std::vector<Section> sections_;
  std::size_t unplaced_zones_ = 0;
  SourceLine where_, own_line_;
  bool named_coroutine_ = false;
  bool is_complete_ = true;
};

}  // namespace perilune::profiler
