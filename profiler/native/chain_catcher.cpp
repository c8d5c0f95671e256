#include "profiler/native/chain_catcher.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "profiler/native/unwinder.h"
#include "profiler/system/random.h"

namespace perilune::profiler {
namespace {

// Off 100, so that it shares no period with a program's timers.
constexpr long kCatchPeriodNs = 1'000'000'000 / 99;

clockid_t clock_of_this_thread() {
  clockid_t clock{};
  pthread_getcpuclockid(pthread_self(), &clock);
  return clock;
}

bool is_blocked(int signal) {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return sigismember(&blocked, signal) == 1;
}

}  // namespace

struct ChainCatcher::Mailbox {
  // A handler that finds it taken gives up, so it never waits for the code that it interrupted.
  void lock() {
    while (is_taken.exchange(true, std::memory_order_acquire)) sched_yield();
  }
  void unlock() { is_taken.store(false, std::memory_order_release); }

  std::atomic<bool> is_taken = false;
  Engine* profiler = nullptr;
  Random random{1};
  std::uint64_t seen = 0;
  std::array<Caught, NativeChains::kMostChains> chains;
};

ChainCatcher::ChainCatcher(Engine& profiler) : mailbox_(new Mailbox) {
  mailbox_->profiler = &profiler;
}

ChainCatcher::~ChainCatcher() {
  delete_timer();
  if (!signal_may_follow_) return;
  // A late signal must find its mailbox, and find it taken.
  mailbox_.release()->lock();
}

void ChainCatcher::on_signal(int /*signal*/, siginfo_t* information, void* context) {
  if (information->si_code != SI_TIMER) return;
  Mailbox& mailbox = *static_cast<Mailbox*>(information->si_value.sival_ptr);
  if (mailbox.is_taken.exchange(true, std::memory_order_acquire)) return;
  const int saved_errno = errno;
  if (mailbox.profiler->collecting()) {
    // In a long call, each chain has the same chance to be among those kept.
    std::uint64_t place = mailbox.seen++;
    if (place >= mailbox.chains.size()) {
      place =
          static_cast<std::uint64_t>(mailbox.random.fraction() * static_cast<double>(mailbox.seen));
    }
    if (place < mailbox.chains.size()) {
      Caught& caught = mailbox.chains[place];
      caught.size = unwind(context, caught.addresses);
    }
    mailbox.profiler->request_sample();
  }
  errno = saved_errno;
  mailbox.unlock();
}

// The handler stays for good, since the signal's default action ends the process.
int ChainCatcher::claim_signal() {
  // Tools such as Valgrind keep the last few for themselves.
  for (int signal = SIGRTMAX - 4; signal >= SIGRTMIN; --signal) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0) continue;
    if (action.sa_sigaction == on_signal) return signal;
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    if (sigaction(signal, &action, nullptr) == 0) return signal;
  }
  return 0;
}

void ChainCatcher::delete_timer() {
  if (!has_timer_) return;
  signal_may_follow_ |= !watches_this_thread() || is_blocked(signal_);
  timer_delete(timer_);
  has_timer_ = false;
}

bool ChainCatcher::watches_this_thread() const { return thread_clock_ == clock_of_this_thread(); }

absl::Status ChainCatcher::watch_this_thread() {
  delete_timer();
  thread_clock_ = clock_of_this_thread();
  if (!load_unwinder()) {
    return absl::UnavailableError(std::string(kUnwindLibrary) + " cannot be loaded");
  }
  signal_ = claim_signal();
  if (signal_ == 0) return absl::UnavailableError("the program handles every real-time signal");
  if (is_blocked(signal_)) {
    return absl::UnavailableError("the program's thread blocks signal " + std::to_string(signal_));
  }
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = signal_;
  event.sigev_value.sival_ptr = mailbox_.get();
  event._sigev_un._tid = gettid();
  const itimerspec period{{0, kCatchPeriodNs}, {0, kCatchPeriodNs}};
  has_timer_ = timer_create(thread_clock_, &event, &timer_) == 0;
  if (has_timer_ && timer_settime(timer_, 0, &period, nullptr) == 0) return absl::OkStatus();
  return absl::UnavailableError("the system gives no timer of processor time: " +
                                std::generic_category().message(errno));
}

ChainCatcher::Collection::Collection(ChainCatcher& catcher) : catcher_(catcher) {
  catcher.mailbox_->lock();
}

ChainCatcher::Collection::~Collection() {
  catcher_.mailbox_->seen = 0;
  catcher_.mailbox_->unlock();
}

std::span<const ChainCatcher::Caught> ChainCatcher::Collection::chains() const {
  const Mailbox& mailbox = *catcher_.mailbox_;
  return std::span(mailbox.chains)
      .first(std::min<std::size_t>(mailbox.seen, mailbox.chains.size()));
}

}  // namespace perilune::profiler
