#include "profiler/system/fatal_signals.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

#include "profiler/system/locks.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

// Service managers commonly allow ten seconds between SIGTERM and SIGKILL, and some only five.
constexpr Nanoseconds kTimeForLastWork = 4 * kSecond;
constexpr Nanoseconds kTimeToHold = kSecond;
// Nothing else sends it.
constexpr int kTimeIsUp = SIGSTKFLT;

// A signal handler has no argument to reach this by.
struct Dying {
  std::atomic<pid_t> process = 0;  // The one in which the waiting thread exists.
  std::atomic<int> signal = 0;
  std::atomic<Nanoseconds> since = kNoDeadline;
  Condition came;
};
constinit Dying dying;

void unblock(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
}

[[noreturn]] void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  unblock(signal);
  raise(signal);
  // The first process of a container is immune, so it gives the status that a shell would.
  _exit(128 + signal);
}

[[noreturn]] void stop_this_thread() {
  unblock(dying.signal);
  for (;;) pause();
}

void hold_this_thread() {
  unblock(dying.signal);
  const Nanoseconds deadline = steady_now() + kTimeToHold;
  while (steady_now() < deadline)
    dying.came.wait_for_more_than(dying.came.notifications(), deadline);
}

void on_fatal_signal(int signal) {
  if (dying.process != getpid()) die_of(signal);
  const bool is_from_write = signal == SIGPIPE || signal == SIGXFSZ;
  int first = 0;
  if (dying.signal.compare_exchange_strong(first, signal)) {
    dying.since = steady_now();
    dying.came.notify_all();
  } else if (!is_from_write && steady_now() - kTimeForEchoes > dying.since) {
    die_of(first);  // The sender won't wait.
  }
  if (is_from_write || Uninterrupted::is_active()) {
    Uninterrupted::run_when_interruptible(stop_this_thread);
  } else {
    hold_this_thread();
  }
}

// The work may block for good on a pipe, a disk or a lock. A thread could not keep the time, since
// starting one takes locks too.
bool set_time_limit() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { die_of(dying.signal); };
  sigaction(kTimeIsUp, &action, nullptr);
  unblock(kTimeIsUp);
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = kTimeIsUp;
  const itimerspec once{{}, timespec_of(kTimeForLastWork)};
  timer_t timer{};
  return timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
         timer_settime(timer, 0, &once, nullptr) == 0;
}

[[noreturn]] void await_signal(void (*last_work)()) {
  for (;;) {
    const std::uint32_t seen = dying.came.notifications();
    if (dying.signal != 0) break;
    dying.came.wait_for_more_than(seen, kNoDeadline);
  }
  if (set_time_limit()) last_work();
  die_of(dying.signal);
}

}  // namespace

void catch_fatal_signals(void (*last_work)()) {
  if (dying.process != getpid()) {
    dying.signal = 0;
    dying.since = kNoDeadline;
    if (!start_thread("perilune-signal", [last_work] { await_signal(last_work); })) return;
    dying.process = getpid();
  }
  for (const int signal :
       {SIGTERM, SIGINT, SIGHUP, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = on_fatal_signal;
    action.sa_flags = SA_RESTART | SA_ONSTACK;
    sigaction(signal, &action, nullptr);
  }
}

void (*default_signal_action())(int) {
  return dying.process == getpid() ? on_fatal_signal : SIG_DFL;
}

void stop_if_dying() {
  if (dying.signal != 0 && dying.process == getpid()) [[unlikely]] {
    Uninterrupted::run_when_interruptible(stop_this_thread);
  }
}

}  // namespace perilune::profiler
