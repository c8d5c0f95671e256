// The bytes that the program has passed through read and write calls.
//
// The kernel counts them for the whole process, so the profiler marks its own and takes them out.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace perilune::profiler {

// Only the difference between two of them means anything.
struct Transfers {
  std::int64_t read = 0;
  std::int64_t written = 0;
};

// There are none without /proc, or while some thread stays in an `OwnTransfers`.
std::optional<Transfers> program_transfers() noexcept;

// While one exists, what its thread reads and writes is the profiler's. Keep it brief, and don't
// nest them. It leaves errno alone.
class OwnTransfers {
 public:
  OwnTransfers() noexcept;
  OwnTransfers(const OwnTransfers&) = delete;
  OwnTransfers& operator=(const OwnTransfers&) = delete;
  ~OwnTransfers();

  // Those of the parent's other threads will never end.
  static void after_fork_in_child();

 private:
  std::optional<Transfers> at_start_;
};

// A short file of /proc, whose reading counts as the profiler's. It is empty if it can't be read.
class ProcessFile {
 public:
  explicit ProcessFile(const char* path) noexcept;

  [[nodiscard]] std::optional<std::int64_t> number_after(std::string_view label) const;
  [[nodiscard]] std::int64_t size() const { return size_; }

 private:
  std::array<char, 512> text_{};
  std::int64_t size_ = 0;
};

}  // namespace perilune::profiler
