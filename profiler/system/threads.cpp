#include "profiler/system/threads.h"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <thread>
#include <tuple>

#include "profiler/system/clocks.h"

namespace perilune::profiler {
namespace {

class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

// A program whose main thread ends by `pthread_exit` exits when its last thread does. The
// profiler's threads would put that off for ever, so one of them then watches for the moment.
struct ThreadCensus : PerProcess<ThreadCensus> {
  std::atomic<std::uint64_t> started = 0;
  std::atomic<std::uint64_t> ended = 0;
  std::atomic<bool> main_has_ended = false;
  std::atomic<bool> is_watched = false;

  [[nodiscard]] bool has_only_own_threads() const {
    // The folder links to itself, its parent and each thread, the main one included.
    constexpr std::uint64_t kOtherLinks = 3;
    const std::uint64_t started_before = started, ended_before = ended;
    struct stat threads{};
    return stat("/proc/self/task", &threads) == 0 && ended == ended_before &&
           threads.st_nlink == started_before - ended_before + kOtherLinks;
  }

  void watch_for_last_thread() {
    if (!main_has_ended || is_watched.exchange(true)) return;
    is_watched = start_thread("perilune-exit", [this] {
      while (!has_only_own_threads()) std::this_thread::sleep_for(std::chrono::milliseconds(100));
      std::exit(0);
    });
  }
};

// The destructor of a thread's value runs at `pthread_exit`, and not at `exit`.
[[gnu::constructor]] void notice_end_of_main_thread() {
  const auto on_end = [](void*) {
    ThreadCensus& census = ThreadCensus::get();
    census.main_has_ended = true;
    if (census.started != census.ended) census.watch_for_last_thread();
  };
  static pthread_key_t key;
  if (gettid() == getpid() && pthread_key_create(&key, on_end) == 0) pthread_setspecific(key, &key);
}

}  // namespace

bool start_thread(const char* name, std::function<void()> body) noexcept try {
  ThreadCensus& census = ThreadCensus::get();
  census.watch_for_last_thread();
  const SignalsBlocked blocked;
  std::thread([&census, name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    ++census.started;
    body();
    ++census.ended;
  }).detach();
  return true;
} catch (const std::exception&) {
  return false;
}

[[gnu::constructor]] void prepare_to_throw() {
  [[maybe_unused]] const volatile int under_way = std::uncaught_exceptions();
}

std::int64_t process_id() { return getpid(); }

std::string name_of_this_thread() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

std::optional<long> waits_of_this_thread() {
  rusage usage{};
  if (getrusage(RUSAGE_THREAD, &usage) != 0) return std::nullopt;
  return usage.ru_nvcsw;
}

ThreadClock ThreadClock::of_this_thread() {
  ThreadClock clock;
  pthread_getcpuclockid(pthread_self(), &clock.id_);
  return clock;
}

}  // namespace perilune::profiler
