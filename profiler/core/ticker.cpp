#include "profiler/core/ticker.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <tuple>

#include "profiler/core/processor.h"
#include "profiler/core/random.h"
#include "profiler/core/system_clock.h"

namespace perilune::profiler {
namespace {

// A wait that is over in fewer cycles may have begun after its deadline.
constexpr std::uint64_t kCyclesOfTrueSleep = 200'000;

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

// A thread wakes with cold caches, and in a virtual machine each page that it then touches costs up
// to a microsecond. So a tick's functions are marked hot, which makes them neighbours, and it calls
// the C library as little as it can.
struct Ticker::Shared {
  std::atomic<std::uint32_t> is_stopping = 0;  // A futex.
  std::thread thread;

  // False if asked to stop. The rare early return makes an early tick, which does no harm.
  [[gnu::always_inline]] bool sleep_until(Nanoseconds deadline) {
    const timespec until{.tv_sec = deadline / kSecond, .tv_nsec = deadline % kSecond};
    syscall(SYS_futex, &is_stopping, FUTEX_WAIT_BITSET_PRIVATE, 0, &until, nullptr,
            FUTEX_BITSET_MATCH_ANY);
    return is_stopping == 0;
  }

  void ask_to_stop() {
    is_stopping = 1;
    syscall(SYS_futex, &is_stopping, FUTEX_WAKE_PRIVATE, 1);
  }

  [[gnu::hot, gnu::noinline]] void run(std::uint64_t hz, const std::function<void()>& tick,
                                       Rhythm rhythm) {
    Nanoseconds deadline = read_clock(CLOCK_MONOTONIC);
    Random random(static_cast<std::uint64_t>(deadline));
    const double mean_period = kSecond / static_cast<double>(hz);
    if (rhythm == Rhythm::Steady) tick();
    for (bool may_be_late = true;;) {
      const double stretch = rhythm == Rhythm::Steady ? 1 : 0.5 + random.fraction();
      const auto period = static_cast<Nanoseconds>(stretch * mean_period);
      // Ticks that were missed are not made up for: the next one carries their time.
      if (may_be_late) {
        const Nanoseconds now = read_clock(CLOCK_MONOTONIC);
        if (deadline + period <= now) deadline = now;
      }
      deadline += period;
      const std::uint64_t cycles = read_cycle_counter();
      if (!sleep_until(deadline)) return;
      const bool was_short = read_cycle_counter() - cycles < kCyclesOfTrueSleep;
      if (may_be_late || !was_short) tick();
      may_be_late = was_short || rhythm == Rhythm::Steady;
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
          ask_to_wake_on_time();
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
  shared_->ask_to_stop();
  shared_->thread.join();
  shared_.reset();
}

// A `std::thread` that has not been joined can't be destroyed.
void Ticker::abandon() { std::ignore = shared_.release(); }

}  // namespace perilune::profiler
