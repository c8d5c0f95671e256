#include "profiler/system/pages.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <atomic>
#include <cerrno>
#include <utility>

namespace perilune::profiler {
namespace {

constexpr std::size_t kShareOfAddressLimit = 8;  // One part in this many.

constinit std::atomic<std::size_t> bytes_in_pages = 0;

bool fits_address_limit(std::size_t more) {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) != 0 ||
         bytes_in_pages + more <= limit.rlim_cur / kShareOfAddressLimit;
}

}  // namespace

bool Pages::grow_to(std::size_t bytes) {
  if (!fits_address_limit(bytes - size_)) return false;
  const int saved_errno = errno;
  void* const memory = data_ != nullptr ? mremap(data_, size_, bytes, MREMAP_MAYMOVE)
                                        : mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  errno = saved_errno;
  if (memory == MAP_FAILED) return false;
  data_ = memory;
  bytes_in_pages += bytes - std::exchange(size_, bytes);
  return true;
}

void Pages::release() {
  if (data_ != nullptr) munmap(std::exchange(data_, nullptr), size_);
  bytes_in_pages -= std::exchange(size_, 0);
}

void Pages::prefer_large_pages() const { madvise(data_, size_, MADV_HUGEPAGE); }

}  // namespace perilune::profiler
