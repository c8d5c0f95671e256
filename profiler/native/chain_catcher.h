// Catches the machine stack of a thread that runs a profiled runtime, 99 times in each second of
// its processor time. Only a signal handler can see into a call that is still running.
//
// A thread has one timer and one list of catches, however many runtimes take turns on it. They
// belong to the runtime that entered last and has not left. The timer lasts until the thread ends
// or no profile wants native stacks, and the list until the thread ends.
#pragma once

#include <boost/intrusive/list_hook.hpp>
#include <memory>
#include <span>

#include "absl/status/status.h"
#include "profiler/engine/engine.h"
#include "profiler/native/unwinder.h"

namespace perilune::profiler {

// One profile's hold on the catching. It is used by whichever thread is running the runtime. In a
// forked child, it may only be destroyed.
class ChainCatcher : public boost::intrusive::list_base_hook<
                         boost::intrusive::link_mode<boost::intrusive::normal_link>> {
  class Thread;
  class Threads;

 public:
  // After each catch it asks `profiler` for a sample. Throws `bad_alloc`.
  explicit ChainCatcher(Engine& profiler);
  ChainCatcher(const ChainCatcher&) = delete;
  ChainCatcher& operator=(const ChainCatcher&) = delete;
  ~ChainCatcher();

  // Drops the calling thread's catches, and makes the next ones ours. Throws `bad_alloc`.
  absl::Status enter_this_thread();
  // The thread's catches go back to the runtime that had them before, if any.
  void leave_thread();

  // Our catches on the calling thread. While one exists, no more are made.
  class Collection {
   public:
    explicit Collection(const ChainCatcher& catcher);
    Collection(const Collection&) = delete;
    ~Collection();

    [[nodiscard]] std::span<const MachineStack> stacks() const;
    // Only if there are any stacks.
    [[nodiscard]] Unwinder& unwinder() const;

   private:
    const ChainCatcher& catcher_;
    Thread* thread_;
  };

 private:
  Engine& profiler_;
  Threads* threads_;
  std::shared_ptr<Thread> thread_;  // The one that it has entered.
};

}  // namespace perilune::profiler
