#include "profiler/system/fatal_signals.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "profiler/system/locks.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

// Service managers commonly allow ten seconds between SIGTERM and SIGKILL, and some only five.
constexpr Nanoseconds kTimeForLastWork = 4 * kSecond;

// A signal handler has no argument to reach this by.
struct Dying {
  std::atomic<pid_t> process = 0;  // The one in which the waiting thread exists.
  std::atomic<int> signal = 0;
  std::atomic<bool> is_work_done = false;
  Condition changed;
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

void on_fatal_signal(int signal) {
  if (dying.process != getpid()) die_of(signal);
  int first = 0;
  if (dying.signal.compare_exchange_strong(first, signal)) {
    dying.changed.notify_all();
  } else if (signal != SIGPIPE && signal != SIGXFSZ) {
    die_of(first);  // The sender won't wait.
  }
  Uninterrupted::run_when_interruptible(stop_this_thread);
}

template <typename Predicate>
void await_change(Nanoseconds deadline, Predicate is_met) {
  for (;;) {
    const std::uint32_t seen = dying.changed.notifications();
    if (is_met() || steady_now() >= deadline) return;
    dying.changed.wait_for_more_than(seen, deadline);
  }
}

// The work may block for good on a pipe or a disk, so this thread only keeps the time.
[[noreturn]] void await_signal(void (*last_work)()) {
  await_change(kNoDeadline, [] { return dying.signal != 0; });
  const bool is_working = start_thread("perilune-dying", [last_work] {
    last_work();
    dying.is_work_done = true;
    dying.changed.notify_all();
  });
  await_change(steady_now() + kTimeForLastWork, [&] { return !is_working || dying.is_work_done; });
  die_of(dying.signal);
}

}  // namespace

void catch_fatal_signals(void (*last_work)()) {
  if (dying.process != getpid()) {
    dying.signal = 0;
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
