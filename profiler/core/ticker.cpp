#include "profiler/core/ticker.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <tuple>

#include "profiler/core/random.h"
#include "profiler/core/system_clock.h"

namespace perilune::profiler {
namespace {

constexpr Nanoseconds kSecond = 1'000'000'000;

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
  Shared() { sem_init(&stop_requests, 0, 0); }
  ~Shared() { sem_destroy(&stop_requests); }

  // Unlike a condition variable's, its wait is one system call.
  sem_t stop_requests{};
  std::thread thread;

  // False if asked to stop.
  bool sleep_until(Nanoseconds deadline) {
    const timespec until{.tv_sec = deadline / kSecond, .tv_nsec = deadline % kSecond};
    while (sem_clockwait(&stop_requests, CLOCK_MONOTONIC, &until) != 0) {
      if (errno != EINTR) return true;
    }
    return false;
  }

  void run(std::uint64_t hz, const std::function<void()>& tick, Rhythm rhythm) {
    ask_to_wake_on_time();
    Nanoseconds deadline = read_clock(CLOCK_MONOTONIC);
    Random random(static_cast<std::uint64_t>(deadline));
    if (rhythm == Rhythm::Steady) tick();
    for (;;) {
      const double stretch = rhythm == Rhythm::Steady ? 1 : 0.5 + random.fraction();
      const auto period = static_cast<Nanoseconds>(stretch * kSecond / static_cast<double>(hz));
      // Ticks that were missed are not made up for: the next one carries their time.
      const Nanoseconds now = read_clock(CLOCK_MONOTONIC);
      deadline = (deadline + period > now ? deadline : now) + period;
      if (!sleep_until(deadline)) return;
      tick();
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
  sem_post(&shared_->stop_requests);
  shared_->thread.join();
  shared_.reset();
}

// A `std::thread` that has not been joined can't be destroyed.
void Ticker::abandon() { std::ignore = shared_.release(); }

}  // namespace perilune::profiler
