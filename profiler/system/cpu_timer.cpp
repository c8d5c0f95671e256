#include "profiler/system/cpu_timer.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "profiler/system/clocks.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

// Many times what a listener needs, even under a sanitizer. Only the pages in use take memory.
constexpr std::size_t kHandlerStackSize = std::size_t{128} << 10;

// A signal finds its timer here, so one that comes late finds none rather than a destroyed one.
[[gnu::tls_model("initial-exec")]] constinit thread_local std::array<std::atomic<CpuTimer*>, 2>
    timers_of_thread{};

// The system accepts a signal stack too small for the registers that it saves there, and then
// kills the process at the first signal.
bool has_too_small_signal_stack() {
  constexpr long kHandlersShare = 512;
  stack_t stack{};
  return sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) == 0 &&
         static_cast<long>(stack.ss_size) < sysconf(_SC_MINSIGSTKSZ) + kHandlersShare;
}

}  // namespace

struct CpuTimer::Handler {
  CpuTimer* timer;
  void* context;

  // This much runs on the program's stack, so it calls nothing that the loader may have to bind.
  static void on_signal(int /*signal*/, siginfo_t* information, void* context) {
    const auto place = static_cast<std::size_t>(information->si_value.sival_int);
    if (information->si_code != SI_TIMER || place >= timers_of_thread.size()) return;
    Handler handler{timers_of_thread[place], context};
    if (handler.timer == nullptr) return;
    perilune_call_on_stack(&handler, on_own_stack,
                           static_cast<char*>(handler.timer->stack_.data()) + kHandlerStackSize);
  }

  static void on_own_stack(void* argument) {
    const Handler& handler = *static_cast<Handler*>(argument);
    const int saved_errno = errno;
    handler.timer->listener_.on_interrupt(MachineState::of_context(handler.context));
    errno = saved_errno;
  }

  // The handler stays for good, as a signal may be on its way.
  static bool claim(int signal, int stack_flag) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0) return false;
    if (action.sa_sigaction == on_signal) return (action.sa_flags & SA_ONSTACK) == stack_flag;
    if (action.sa_handler != SIG_DFL) return false;
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART | stack_flag;
    sigfillset(&action.sa_mask);
    return sigaction(signal, &action, nullptr) == 0;
  }

  // A signal that can reach the calling thread, or 0.
  static int claim_any() {
    const int stack_flag = has_too_small_signal_stack() ? 0 : SA_ONSTACK;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    const auto is_ours = [&](int signal) {
      return sigismember(&blocked, signal) == 0 && claim(signal, stack_flag);
    };
    if (is_ours(SIGURG)) return SIGURG;
    // Tools such as Valgrind keep the last few for themselves.
    for (int signal = SIGRTMAX - 4; signal >= SIGRTMIN; --signal) {
      if (is_ours(signal)) return signal;
    }
    return 0;
  }
};

CpuTimer::~CpuTimer() {
  stop();
  for (std::atomic<CpuTimer*>& timer : timers_of_thread) {
    if (timer == this) timer = nullptr;
  }
}

absl::Status CpuTimer::start(Nanoseconds period) {
  stop();
  if (stack_.data() == nullptr && !stack_.grow_to(kHandlerStackSize)) {
    return absl::ResourceExhaustedError("there is no memory for the signal handler's stack");
  }
  auto* place = std::ranges::find(timers_of_thread, this, [](auto& timer) { return timer.load(); });
  if (place == timers_of_thread.end()) {
    place = std::ranges::find_if(timers_of_thread, [](auto& timer) { return timer == nullptr; });
  }
  if (place == timers_of_thread.end()) {
    return absl::ResourceExhaustedError("the thread has two timers already");
  }
  sigevent event{};
  event.sigev_value.sival_int = static_cast<int>(place - timers_of_thread.begin());
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = Handler::claim_any();
  event._sigev_un._tid = gettid();
  if (event.sigev_signo == 0) {
    return absl::UnavailableError("the program handles or blocks SIGURG and all real-time signals");
  }
  *place = this;
  process_ = process_id();
  if (timer_t timer{}; timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0) {
    timer_ = timer;
    const itimerspec times{timespec_of(period), timespec_of(period)};
    if (timer_settime(timer, 0, &times, nullptr) == 0) return absl::OkStatus();
  }
  return absl::UnavailableError("the system gives no timer of processor time: " +
                                std::generic_category().message(errno));
}

void CpuTimer::fire_soon() const {
  const itimerspec once{{}, timespec_of(1)};
  if (timer_ && process_ == process_id()) timer_settime(*timer_, 0, &once, nullptr);
}

void CpuTimer::stop() {
  if (timer_ && process_ == process_id()) timer_delete(*timer_);
  timer_.reset();
}

}  // namespace perilune::profiler
