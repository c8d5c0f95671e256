// The profiler's locks, which a signal can't leave held.
//
// A fatal signal stops the thread that it lands on for good, while another thread writes the
// profile. If the stopped thread held a lock, that one would wait for it in vain. So each thread
// counts the locks that it holds, and a handler puts off its work until the count is zero.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "profiler/system/clocks.h"

namespace perilune::profiler {

// While one exists, work given to `run_when_interruptible` on its thread is put off.
class Uninterrupted {
 public:
  Uninterrupted() { begin(); }
  Uninterrupted(const Uninterrupted&) = delete;
  ~Uninterrupted() { end(); }

  static bool is_active() { return depth != 0; }
  // For a signal handler.
  static void run_when_interruptible(void (*work)()) {
    if (depth == 0) return work();
    postponed = work;
  }

 private:
  friend class Mutex;

  static void begin() {
    ++depth;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  static void end() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    const int left = --depth;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (left == 0 && postponed != nullptr) [[unlikely]] {
      postponed.exchange(nullptr)();
    }
  }

  // With any other model, a thread's first use may allocate, which a handler must not.
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local int depth = 0;
  [[gnu::tls_model(
      "initial-exec")]] static inline constinit thread_local std::atomic<void (*)()> postponed{};
};

class Mutex {
 public:
  void lock() {
    Uninterrupted::begin();
    mutex_.lock();
  }
  bool try_lock() {
    Uninterrupted::begin();
    if (mutex_.try_lock()) return true;
    Uninterrupted::end();
    return false;
  }
  void unlock() {
    mutex_.unlock();
    Uninterrupted::end();
  }

 private:
  std::mutex mutex_;
};

using Lock = std::unique_lock<Mutex>;

// A condition variable that keeps no record of its waiters. So a waiter that a signal has stopped,
// or that a fork has left behind, holds nobody up. A wait may end early.
class Condition {
 public:
  // Safe in a signal handler.
  void notify_all();

  void wait_until(Lock& lock, Nanoseconds deadline);
  // False if the deadline came first.
  template <typename Predicate>
  bool wait_until(Lock& lock, Nanoseconds deadline, Predicate is_met) {
    while (!is_met()) {
      if (deadline != kNoDeadline && steady_now() >= deadline) return false;
      wait_until(lock, deadline);
    }
    return true;
  }
  template <typename Predicate>
  void wait(Lock& lock, Predicate is_met) {
    wait_until(lock, kNoDeadline, is_met);
  }

  // For a notifier that can take no lock: read this, test what is waited for, and then wait.
  [[nodiscard]] std::uint32_t notifications() const { return notifications_; }
  void wait_for_more_than(std::uint32_t notifications, Nanoseconds deadline);

 private:
  std::atomic<std::uint32_t> notifications_ = 0;  // A futex.
};

}  // namespace perilune::profiler
