#include "profiler/system/ticker.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <boost/intrusive/list.hpp>
#include <cmath>
#include <list>

#include <utility>
#include "profiler/core/processor.h"
#include "profiler/system/locks.h"
#include "profiler/system/machine.h"
#include "profiler/system/random.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

// A wait that is over in less than this part of a second may have begun after its deadline.
constexpr std::uint64_t kTrueSleepsPerSecond = 12'500;
// A sleeping thread takes some 50 µs to wake, in which it sees nothing. So ticks go on for this
// long after the last listener has stepped out, which keeps the unseen time under 0.5%.
constexpr Nanoseconds kTicksOutlastListeners = 10'000'000;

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

// The ticks of one rate.
struct Ticks::Schedule {
  std::uint64_t hz = 0;
  std::size_t users = 0;
  boost::intrusive::list<Ticks> listening{};
  Nanoseconds next_tick = kNoDeadline;  // None while it sleeps.
  std::uint64_t ticks = 0;
  Nanoseconds last_tick = 0;  // Kept up only while a listener is out.
  Nanoseconds last_heard = 0;

  [[nodiscard]] double mean_period() const { return kSecond / static_cast<double>(hz); }
};

// A thread wakes with cold caches, and in a virtual machine each page that it then touches costs up
// to a microsecond. So a tick's functions are marked hot, which makes them neighbours, and it calls
// the C library as little as it can.
class Ticks::Ticker : public PerProcess<Ticker> {
 public:
  bool add(Ticks& user, std::uint64_t hz) {
    const Lock lock(mutex_);
    auto schedule = std::ranges::find(schedules_, hz, &Schedule::hz);
    if (!has_thread_) has_thread_ = start_thread("perilune-ticker", [this] { run(); });
    if (!has_thread_) return false;
    if (schedule == schedules_.end()) {
      schedule = schedules_.insert(schedule, {.hz = hz, .last_tick = steady_now()});
    }
    ++schedule->users;
    user.schedule_ = &*schedule;
    user.is_in_ = false;
    step_in(user, lock);
    return true;
  }

  void remove(Ticks& user) {
    const Lock lock(mutex_);
    Schedule& schedule = *user.schedule_;
    if (user.is_in_) schedule.listening.erase(schedule.listening.iterator_to(user));
    if (--schedule.users != 0) return;
    schedules_.remove_if([](const Schedule& each) { return each.users == 0; });
    changed_.notify_all();
  }

  Missed step_in(Ticks& user) { return step_in(user, Lock(mutex_)); }

 private:
  Missed step_in(Ticks& user, const Lock& /*held*/) {
    if (std::exchange(user.is_in_, true)) return {};
    Schedule& schedule = *user.schedule_;
    const Nanoseconds now = steady_now();
    if (schedule.next_tick == kNoDeadline) wake(schedule, now);
    schedule.listening.push_back(user);
    return {schedule.ticks - user.ticks_when_out_, now - schedule.last_tick};
  }

  // Draws the ticks on either side of `now` as if the schedule had gone on. A moment falls in a
  // long period more often than in a short one, and anywhere in it.
  void wake(Schedule& schedule, Nanoseconds now) {
    const double period = std::sqrt(0.25 + (2 * random_.fraction())) * schedule.mean_period();
    const Nanoseconds last =
        std::max(now - static_cast<Nanoseconds>(random_.fraction() * period), schedule.last_tick);
    schedule.ticks += static_cast<std::uint64_t>(
        std::ceil(static_cast<double>(last - schedule.last_tick) / schedule.mean_period()));
    schedule.last_tick = last;
    schedule.last_heard = now;
    schedule.next_tick = last + static_cast<Nanoseconds>(period);
    changed_.notify_all();
  }

  // Ticks that were missed are not made up for: the next one carries their time.
  [[gnu::hot]] void tick(Schedule& schedule, bool may_be_late) {
    ++schedule.ticks;
    if (!schedule.listening.empty()) schedule.last_heard = schedule.next_tick;
    schedule.listening.remove_and_dispose_if(
        [](const Ticks& user) { return !user.listener_.on_tick(); },
        [&](Ticks* user) {
          user->is_in_ = false;
          user->ticks_when_out_ = schedule.ticks;
        });
    const auto period =
        static_cast<Nanoseconds>((0.5 + random_.fraction()) * schedule.mean_period());
    if (may_be_late || schedule.listening.size() != schedule.users) {
      schedule.last_tick = steady_now();
      if (schedule.next_tick + period <= schedule.last_tick) {
        schedule.next_tick = schedule.last_tick;
      }
    }
    const bool is_deserted = schedule.listening.empty() &&
                             schedule.next_tick - schedule.last_heard > kTicksOutlastListeners;
    schedule.next_tick = is_deserted ? kNoDeadline : schedule.next_tick + period;
  }

  [[gnu::hot, gnu::noinline]] void run() {
    ask_to_wake_on_time();
    Lock lock(mutex_);
    while (!schedules_.empty()) {
      Schedule& soonest = *std::ranges::min_element(schedules_, {}, &Schedule::next_tick);
      const std::uint32_t changes = changed_.notifications();
      const std::uint64_t cycles = read_cycle_counter();
      changed_.wait_until(lock, soonest.next_tick);
      if (changed_.notifications() != changes) continue;
      const bool was_short =
          read_cycle_counter() - cycles < rough_cycles_per_second() / kTrueSleepsPerSecond;
      // A rare early return makes an early tick, which does no harm.
      if (soonest.next_tick != kNoDeadline) tick(soonest, was_short);
    }
    has_thread_ = false;
  }

  Mutex mutex_;  // Held during a tick.
  Condition changed_;
  std::list<Schedule> schedules_;
  Random random_{static_cast<std::uint64_t>(steady_now())};
  bool has_thread_ = false;
};

bool Ticks::start(std::uint64_t hz) noexcept try {
  stop();
  Ticker& ticker = Ticker::get();
  if (ticker.add(*this, hz)) ticker_ = &ticker;
  return ticker_ != nullptr;
} catch (const std::bad_alloc&) {
  return false;
}

void Ticks::stop() noexcept {
  Ticker* const ticker = std::exchange(ticker_, nullptr);
  if (ticker != nullptr && ticker->is_current()) ticker->remove(*this);
}

Ticks::Missed Ticks::step_in() noexcept {
  return ticker_ != nullptr && ticker_->is_current() ? ticker_->step_in(*this) : Missed{};
}

}  // namespace perilune::profiler
