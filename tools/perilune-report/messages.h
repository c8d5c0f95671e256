// What perilune-report says on standard error.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace perilune::profiler {

// One printable line, after the program's name.
void print_message(std::string_view text);

// Shows how far a long read has got, on a terminal only, and wipes the line when it is done.
class ProgressLine {
 public:
  explicit ProgressLine(std::string_view name);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  // `size` is 0 if unknown.
  void update(std::uint64_t done, std::uint64_t size);

 private:
  std::string name_;
  bool on_terminal_;
  std::size_t shown_columns_ = 0;
  std::chrono::steady_clock::time_point next_update_;
};

}  // namespace perilune::profiler
