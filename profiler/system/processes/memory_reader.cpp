#include "profiler/system/processes/memory_reader.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace perilune::profiler {

void MemoryReader::start_afresh(long process) {
  // The process's id stands for its main thread, which may have ended.
  thread_ = process != 0 ? process : gettid();
  starts_.fill(kNoBlock);
}

const std::byte* MemoryReader::block_at(std::uintptr_t start) {
  for (std::size_t i = 0; i < kBlocks; ++i) {
    if (starts_[i] == start) return blocks_[i].data();
  }
  const std::size_t place = oldest_++ % kBlocks;
  const iovec to{blocks_[place].data(), kBlockSize};
  const iovec from{reinterpret_cast<void*>(start), kBlockSize};
  const bool is_read = syscall(SYS_process_vm_readv, thread_, &to, 1UL, &from, 1UL, 0UL) ==
                       static_cast<long>(kBlockSize);
  starts_[place] = is_read ? start : kNoBlock;
  return is_read ? blocks_[place].data() : nullptr;
}

bool MemoryReader::copy(std::uintptr_t address, void* to, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const std::size_t within = (address + done) % kBlockSize;
    const std::byte* block = block_at(address + done - within);
    if (block == nullptr) return false;
    const std::size_t part = std::min(size - done, kBlockSize - within);
    std::memcpy(static_cast<std::byte*>(to) + done, block + within, part);
    done += part;
  }
  return true;
}

}  // namespace perilune::profiler
