// What the rules for findings ask of a profile.
#pragma once

#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/source_text.h"

namespace perilune::profiler {

class Evidence {
 public:
  explicit Evidence(const Profile& run);

  // One line's allocations of some types.
  struct Allocated {
    SourceLine where{};
    std::int64_t count = 0;
    std::int64_t bytes = 0;
  };
  // Most bytes first; no types means all. With `by_operators`, only those of the line's own code
  // and not of its calls.
  [[nodiscard]] std::vector<Allocated> allocated(std::initializer_list<std::string_view> types,
                                                 bool by_operators) const;

  // The calls of some builtin functions from one function of script.
  struct Calls {
    FunctionId caller = FunctionId::None;
    Nanoseconds self_ns = 0;
    Nanoseconds total_ns = 0;
    std::int64_t count = 0;  // 0 if calls were not counted.
  };
  [[nodiscard]] std::vector<Calls> calls_of(std::initializer_list<std::string_view> builtins) const;

  // The costliest line of `function` whose text has `word`, or else its costliest line.
  SourceLine line_in(FunctionId function, std::string_view word);
  // The costliest line that ran under any call of a function with this label.
  [[nodiscard]] SourceLine line_under(const std::string& label) const;
  [[nodiscard]] Nanoseconds time_at(SourceLine where) const;
  // The part of the collector's time that so many bytes of allocation are to blame for.
  [[nodiscard]] Nanoseconds collector_time_for(std::int64_t bytes) const;
  [[nodiscard]] double share(Nanoseconds time) const;

  const Profile& profile;
  const Nanoseconds whole;
  const std::int64_t all_bytes;
  SourceLines sources;
};

}  // namespace perilune::profiler
