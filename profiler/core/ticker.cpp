#include "profiler/core/ticker.h"

#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <tuple>

#include "profiler/core/random.h"

namespace perilune::profiler {
namespace {

class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

// A tick that waits for the program to sleep, or to wake, charges its work to the sleep. So this
// thread asks for no timer slack, and for the shortest time slice, which lets it take the processor
// at once from a program that shares it. Neither needs a privilege, and older kernels ignore the
// slice.
void ask_to_wake_on_time() {
  prctl(PR_SET_TIMERSLACK, 1);
  // As sched_setattr(2) has it; the C library has no declaration.
  struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t slice_ns, deadline_ns, period_ns;
  } scheduling{};
  if (syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0) != 0) return;
  if (scheduling.policy != SCHED_OTHER) return;
  scheduling.slice_ns = 100'000;
  syscall(SYS_sched_setattr, 0, &scheduling, 0);
}

}  // namespace

std::thread start_thread_without_signals(const char* name, std::function<void()> body) {
  const SignalsBlocked blocked;
  return std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    body();
  });
}

struct Ticker::Shared {
  std::mutex mutex;
  std::condition_variable wake;
  bool stopping = false;
  std::thread thread;

  void run(std::uint64_t hz, const std::function<void()>& tick, Rhythm rhythm) {
    using std::chrono::steady_clock;
    ask_to_wake_on_time();
    auto deadline = steady_clock::now();
    Random random(static_cast<std::uint64_t>(deadline.time_since_epoch().count()));
    if (rhythm == Rhythm::Steady) tick();
    std::unique_lock lock(mutex);
    for (;;) {
      const double stretch = rhythm == Rhythm::Steady ? 1 : 0.5 + random.fraction();
      const std::chrono::nanoseconds period(
          static_cast<std::int64_t>(stretch * 1e9 / static_cast<double>(hz)));
      // Ticks that were missed are not made up for: the next one carries their time.
      const auto now = steady_clock::now();
      deadline = (deadline + period > now ? deadline : now) + period;
      if (wake.wait_until(lock, deadline, [this] { return stopping; })) return;
      lock.unlock();
      tick();
      lock.lock();
    }
  }
};

Ticker::Ticker() = default;

Ticker::~Ticker() { stop(); }

bool Ticker::start(std::uint64_t hz, std::function<void()> tick, Rhythm rhythm) {
  stop();
  try {
    auto shared = std::make_unique<Shared>();
    shared->thread = start_thread_without_signals(
        "perilune-ticker", [state = shared.get(), hz, rhythm, tick = std::move(tick)] {
          state->run(hz, tick, rhythm);
        });
    shared_ = std::move(shared);
  } catch (const std::exception&) {
    return false;
  }
  return true;
}

void Ticker::stop() {
  if (!shared_) return;
  {
    const std::lock_guard lock(shared_->mutex);
    shared_->stopping = true;
  }
  shared_->wake.notify_one();
  shared_->thread.join();
  shared_.reset();
}

// Destroying a condition variable waits for its waiter, which would never come.
void Ticker::abandon() { std::ignore = shared_.release(); }

}  // namespace perilune::profiler
