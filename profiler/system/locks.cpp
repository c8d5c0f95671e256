#include "profiler/system/locks.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

namespace perilune::profiler {

void Condition::notify_all() {
  ++notifications_;
  syscall(SYS_futex, &notifications_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

[[gnu::hot]] void Condition::wait_for_more_than(std::uint32_t notifications, Nanoseconds deadline) {
  const int saved_errno = errno;
  const timespec until = timespec_of(deadline);
  syscall(SYS_futex, &notifications_, FUTEX_WAIT_BITSET_PRIVATE, notifications,
          deadline == kNoDeadline ? nullptr : &until, nullptr, FUTEX_BITSET_MATCH_ANY);
  errno = saved_errno;
}

[[gnu::hot]] void Condition::wait_until(Lock& lock, Nanoseconds deadline) {
  const std::uint32_t seen = notifications();
  lock.unlock();
  wait_for_more_than(seen, deadline);
  lock.lock();
}

}  // namespace perilune::profiler
