// Catches the machine stack of one thread, 99 times in each second of its processor time.
//
// This is the profiler's one use of a signal: only a handler can see into a call that is still
// running. It takes a real-time signal that nobody else handles, and a timer of processor time
// doesn't fire while its thread sleeps in a system call.
#pragma once

#include <pthread.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <memory>
#include <span>

#include "absl/status/status.h"
#include "profiler/engine/engine.h"

namespace perilune::profiler {

class ChainCatcher {
 public:
  static constexpr std::size_t kMostFrames = 128;

  struct Caught {
    std::array<std::uintptr_t, kMostFrames> addresses;  // Innermost first.
    std::size_t size;
  };

  // After each catch it asks `profiler` for a sample.
  explicit ChainCatcher(Engine& profiler);
  ChainCatcher(const ChainCatcher&) = delete;
  ~ChainCatcher();

  // Watches the calling thread from now on.
  absl::Status watch_this_thread();
  [[nodiscard]] bool watches_this_thread() const;
  // For a forked child, which has no timer.
  void abandon_timer() { has_timer_ = false; }

  // While one exists, nothing is caught. Its end empties the list.
  class Collection {
   public:
    explicit Collection(ChainCatcher& catcher);
    Collection(const Collection&) = delete;
    ~Collection();
    [[nodiscard]] std::span<const Caught> chains() const;

   private:
    ChainCatcher& catcher_;
  };

 private:
  struct Mailbox;

  static void on_signal(int signal, siginfo_t* information, void* context);
  static int claim_signal();
  void delete_timer();

  std::unique_ptr<Mailbox> mailbox_;
  timer_t timer_{};
  bool has_timer_ = false;
  int signal_ = 0;
  clockid_t thread_clock_{};
  bool signal_may_follow_ = false;
};

}  // namespace perilune::profiler
