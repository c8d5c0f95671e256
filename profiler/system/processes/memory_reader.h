// Reads a process's memory at addresses that may be wrong, without faulting.
//
// The kernel does the copying, and reports a bad address as an error. That takes a system call, so
// the last few blocks are kept. It is all safe in a signal handler.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace perilune::profiler {

class MemoryReader {
 public:
  // Call this first, and again whenever the memory may have changed. By default it reads this
  // process.
  void start_afresh(long process = 0);

  // False, with errno set, if any of it can't be read.
  bool copy(std::uintptr_t address, void* to, std::size_t size);

  template <typename Value>
  std::optional<Value> read(std::uintptr_t address) {
    Value value;
    if (!copy(address, &value, sizeof value)) return std::nullopt;
    return value;
  }

 private:
  // A block lies within one page, so either all of it can be read or none.
  static constexpr std::size_t kBlockSize = 2048, kBlocks = 8;
  static constexpr std::uintptr_t kNoBlock = 1;

  const std::byte* block_at(std::uintptr_t start);

  long thread_ = 0;
  std::size_t oldest_ = 0;
  std::array<std::uintptr_t, kBlocks> starts_{};
  std::array<std::array<std::byte, kBlockSize>, kBlocks> blocks_{};
};

}  // namespace perilune::profiler
