#include "vm/introspection/fatal_signals.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <ctime>

#include "profiler/core/ticker.h"

namespace perilune::introspection {
namespace {

// A signal handler has no argument to reach this by.
struct LastWords {
  std::atomic<pid_t> process = 0;  // The one in which the waiting thread exists.
  std::atomic<int> signal = 0;
  sem_t wake{};
  clockid_t worker_clock{};
};
constinit LastWords last_words;

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
}

// If the worker stops making progress, it needs a lock that the interrupted code holds.
void wait_while_worker_works() {
  constexpr timespec kPatience{.tv_sec = 0, .tv_nsec = 200'000'000};
  timespec before{}, after{};
  do {
    before = after;
    nanosleep(&kPatience, nullptr);
    if (clock_gettime(last_words.worker_clock, &after) != 0) return;
  } while (after.tv_nsec != before.tv_nsec || after.tv_sec != before.tv_sec);
}

void on_fatal_signal(int signal) {
  // A second signal means that the sender won't wait.
  if (last_words.process != getpid() || last_words.signal.exchange(signal) != 0) {
    return die_of(signal);
  }
  const int saved_errno = errno;
  sem_post(&last_words.wake);
  wait_while_worker_works();
  errno = saved_errno;
}

}  // namespace

void catch_fatal_signals(void (*last_work)()) {
  if (last_words.process != getpid()) {
    sem_init(&last_words.wake, 0, 0);
    try {
      std::thread worker = profiler::start_thread_without_signals("perilune-signal", [last_work] {
        while (sem_wait(&last_words.wake) != 0) continue;
        last_work();
        die_of(last_words.signal);
      });
      pthread_getcpuclockid(worker.native_handle(), &last_words.worker_clock);
      worker.detach();
    } catch (const std::exception&) {
      return;
    }
    last_words.process = getpid();
  }
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = on_fatal_signal;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

void (*default_signal_action())(int) {
  return last_words.process == getpid() ? on_fatal_signal : SIG_DFL;
}

}  // namespace perilune::introspection
