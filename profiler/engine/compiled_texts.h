// Tells code that is compiled again from code that is new.
#pragma once

#include <cstdint>
#include <string_view>

#include "profiler/core/hash_table.h"
#include "profiler/engine/store/relaxed.h"

namespace perilune::profiler {

class CompiledTexts {
 public:
  // Throws `bad_alloc`.
  void add(std::string_view text) {
    if (hashes_.size() == kMostRemembered) hashes_.clear();
    if (!hashes_.insert(absl::HashOf(text)).second) repeats_ += 1;
  }
  void clear() {
    hashes_.clear();
    repeats_ = 0;
  }
  // From any thread.
  [[nodiscard]] std::uint64_t repeats() const { return repeats_; }

 private:
  // A program may generate code without end.
  static constexpr std::size_t kMostRemembered = 20'000;

  HashSet<std::size_t> hashes_;
  Relaxed<std::uint64_t> repeats_;
};

}  // namespace perilune::profiler
