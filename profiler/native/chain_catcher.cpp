#include "profiler/native/chain_catcher.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <boost/intrusive/list.hpp>
#include <cerrno>
#include <system_error>
#include <thread>
#include <vector>

#include "profiler/system/cpu_timer.h"
#include "profiler/system/locks.h"
#include "profiler/system/pages.h"
#include "profiler/system/random.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

// Off 100, so that it shares no period with a program's timers.
constexpr Nanoseconds kCatchPeriod = kSecond / 99;

absl::Status check_access(const ObjectFinder& finder) {
  const auto memory = std::make_unique<MemoryReader>();
  memory->start_afresh();
  const auto own_code = reinterpret_cast<std::uintptr_t>(&check_access);
  if (!memory->read<char>(own_code)) {
    return absl::UnavailableError("the system refuses process_vm_readv: " +
                                  std::generic_category().message(errno));
  }
  if (LoadedObject own; !finder.find(own_code, *memory, own) || own.path.front() == '\0') {
    return absl::UnavailableError("/proc/self/map_files cannot be read");
  }
  return absl::OkStatus();
}

}  // namespace

// Other threads may only remove a catcher and stop the timer.
class ChainCatcher::Thread final : private CpuTimerListener {
 public:
  Thread(Threads& owner, const ObjectFinder& finder) : threads(owner), finder_(finder) {}

  // It is tried once, until the timer is next stopped.
  const absl::Status& start_timer() {
    if (!is_started_) {
      status_ = prepare();
      const Lock lock(mutex_);
      if (status_.ok()) status_ = timer_->start(kCatchPeriod);
      is_started_ = true;
    }
    return status_;
  }
  void stop_timer() {
    const Lock lock(mutex_);
    if (timer_) timer_->stop();
    is_started_ = false;
  }
  // The thread is ending, though a catcher may go on holding this.
  void end() {
    const Lock lock(mutex_);
    timer_.reset();
    catches_ = nullptr;
    memory_.release();
  }

  [[nodiscard]] bool serves(const ChainCatcher& catcher) const { return served_ == &catcher; }
  void add(ChainCatcher& catcher) {
    const Lock lock(mutex_);
    catchers_.push_back(catcher);
    served_ = &catcher;
  }
  // The handler is not using `catcher` when this returns.
  void remove(ChainCatcher& catcher) {
    Lock lock(mutex_);
    catchers_.erase(catchers_.iterator_to(catcher));
    served_ = catchers_.empty() ? nullptr : &catchers_.back();
    lock.unlock();
    while (is_using_catcher_) std::this_thread::yield();
    // Another catcher may be given the same address.
    const ChainCatcher* expected = &catcher;
    caught_for_.compare_exchange_strong(expected, nullptr);
  }

  void hold_catches(bool holds) { are_catches_held_ = holds; }
  void drop_catches() { caught_for_ = nullptr; }
  [[nodiscard]] bool has_catches_for(const ChainCatcher& catcher) const {
    return caught_for_ == &catcher;
  }
  [[nodiscard]] std::span<const MachineStack> stacks() const {
    return std::span(catches_->stacks).first(std::min(seen_, catches_->stacks.size()));
  }
  [[nodiscard]] Unwinder& unwinder() const { return catches_->unwinder; }

  Threads& threads;
  std::shared_ptr<Thread> self;  // Until the thread ends.

 private:
  // What the handler fills. The stacks take memory only as they are used.
  struct Catches {
    explicit Catches(const ObjectFinder& finder) : unwinder(finder) {}

    Unwinder unwinder;
    std::array<MachineStack, NativeChains::kMostChains> stacks;
  };

  absl::Status prepare() {
    if (absl::Status status = check_access(finder_); !status.ok()) return status;
    if (catches_ != nullptr) return absl::OkStatus();
    if (!memory_.grow_to(sizeof(Catches))) {
      return absl::ResourceExhaustedError("there is no memory for them");
    }
    catches_ = new (memory_.data()) Catches(finder_);
    return absl::OkStatus();
  }

  // Has the runtime take a sample before its stack next changes. False if it wants none.
  bool request_sample() {
    is_using_catcher_ = true;
    const ChainCatcher* catcher = served_;
    const bool is_wanted = catcher != nullptr && catcher->profiler_.collecting();
    if (is_wanted) {
      catcher->profiler_.request_sample();
      if (caught_for_.exchange(catcher) != catcher) {
        seen_ = 0;
        catches_->unwinder.forget_objects();
      }
    }
    is_using_catcher_ = false;
    return is_wanted;
  }

  void on_interrupt(const MachineState& interrupted) override {
    if (are_catches_held_ || !request_sample()) return;
    // In a long call, each stack has the same chance to be among those kept.
    std::size_t place = seen_++;
    if (place >= catches_->stacks.size()) {
      place = static_cast<std::size_t>(random_.fraction() * static_cast<double>(seen_));
    }
    if (place < catches_->stacks.size()) {
      catches_->unwinder.walk(interrupted, catches_->stacks[place]);
    }
  }

  const ObjectFinder& finder_;
  absl::Status status_;
  Pages memory_;
  Catches* catches_ = nullptr;
  std::size_t seen_ = 0;
  Random random_{1};

  std::atomic<const ChainCatcher*> served_ = nullptr;  // The last of `catchers_`.
  std::atomic<const ChainCatcher*> caught_for_ = nullptr;
  std::atomic<bool> is_using_catcher_ = false;
  std::atomic<bool> are_catches_held_ = false;
  std::atomic<bool> is_started_ = false;

  Mutex mutex_;  // Guards the two below. The handler doesn't take it.
  boost::intrusive::list<ChainCatcher> catchers_;
  std::optional<CpuTimer> timer_{std::in_place, static_cast<CpuTimerListener&>(*this)};
};

class ChainCatcher::Threads : public PerProcess<Threads> {
 public:
  // Unlike a `thread_local` object's destructor, a key's does not run before `exit` ends profiles.
  Threads() : has_key_(pthread_key_create(&key_, on_thread_end) == 0) {}

  void add_user() {
    const Lock lock(mutex_);
    ++users_;
  }
  void remove_user() {
    const Lock lock(mutex_);
    if (--users_ != 0) return;
    for (Thread* thread : all_) thread->stop_timer();
  }

  [[nodiscard]] Thread* find_calling() const {
    return has_key_ ? static_cast<Thread*>(pthread_getspecific(key_)) : nullptr;
  }
  const std::shared_ptr<Thread>& calling() {
    if (const Thread* known = find_calling()) return known->self;
    auto thread = std::make_shared<Thread>(*this, finder_);
    const Lock lock(mutex_);
    all_.reserve(all_.size() + 1);
    if (!has_key_ || pthread_setspecific(key_, thread.get()) != 0) throw std::bad_alloc();
    all_.push_back(thread.get());
    return thread->self = thread;
  }

 private:
  static void on_thread_end(void* value) {
    Thread& thread = *static_cast<Thread*>(value);
    if (!thread.threads.is_current()) return;
    const std::shared_ptr<Thread> last_hold = std::move(thread.self);
    thread.end();
    const Lock lock(thread.threads.mutex_);
    std::erase(thread.threads.all_, &thread);
  }

  const ObjectFinder finder_;
  pthread_key_t key_{};
  const bool has_key_;

  Mutex mutex_;  // Guards the two below, and is taken before a Thread's.
  std::vector<Thread*> all_;
  std::size_t users_ = 0;
};

ChainCatcher::ChainCatcher(Engine& profiler) : profiler_(profiler), threads_(&Threads::get()) {
  threads_->add_user();
}

ChainCatcher::~ChainCatcher() {
  if (!threads_->is_current()) {
    // The parent's thread may have been in the middle of a change, so it is never destroyed.
    std::construct_at(&thread_);
    return;
  }
  leave_thread();
  threads_->remove_user();
}

absl::Status ChainCatcher::enter_this_thread() {
  const std::shared_ptr<Thread>& thread = threads_->calling();
  if (!thread->serves(*this)) {
    leave_thread();
    thread_ = thread;
    thread->add(*this);
  }
  thread->drop_catches();
  return thread->start_timer();
}

void ChainCatcher::leave_thread() {
  if (const std::shared_ptr<Thread> left = std::move(thread_)) left->remove(*this);
}

ChainCatcher::Collection::Collection(const ChainCatcher& catcher)
    : catcher_(catcher), thread_(catcher.threads_->find_calling()) {
  if (thread_ != nullptr) thread_->hold_catches(true);
}

ChainCatcher::Collection::~Collection() {
  if (thread_ == nullptr) return;
  thread_->drop_catches();
  thread_->hold_catches(false);
}

std::span<const MachineStack> ChainCatcher::Collection::stacks() const {
  if (thread_ == nullptr || !thread_->has_catches_for(catcher_)) return {};
  return thread_->stacks();
}

Unwinder& ChainCatcher::Collection::unwinder() const { return thread_->unwinder(); }

}  // namespace perilune::profiler
