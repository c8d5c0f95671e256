#include "profiler/system/files/file_threads.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>
#include <cerrno>
#include <cstdlib>
#include <exception>

#include "absl/cleanup/cleanup.h"
#include "profiler/system/locks.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

namespace intrusive = boost::intrusive;

constexpr int kUsualThreads = 2;
// Only as many stalled disks or pipes make this many.
constexpr int kMostThreads = 64;
// Jobs take turns on one thread, unless one takes longer than this.
constexpr Nanoseconds kPatienceWithJob = 20'000'000;

// A library may print a complaint, which must not land in a file of ours with the same number.
#ifdef PERILUNE_SANITIZED
// A sanitizer needs the true stderr, and takes descriptors of one number for the same file.
constexpr int kFirstOwnDescriptor = 3, kFirstUsedDescriptor = 256;
#else
constexpr int kFirstOwnDescriptor = 0, kFirstUsedDescriptor = 3;
#endif

constinit std::atomic<bool> works_in_place = false;
constinit thread_local FileThreads* threads_of_this_thread = nullptr;

// False before Linux 5.9.
bool take_own_descriptor_table() {
  if (close_range(kFirstOwnDescriptor, ~0U, CLOSE_RANGE_UNSHARE) != 0) return false;
  for (int number = kFirstOwnDescriptor; number < kFirstUsedDescriptor; ++number) {
    syscall(SYS_openat, AT_FDCWD, "/", O_PATH | O_CLOEXEC);
  }
  return true;
}

}  // namespace

struct FileCall : intrusive::list_base_hook<> {
  explicit FileCall(absl::FunctionRef<void()> wanted) : work(wanted) {}

  absl::FunctionRef<void()> work;
  int error = errno;
  std::exception_ptr exception;
  bool is_done = false;
  Condition done;
};

struct BackgroundJob::State : intrusive::set_base_hook<>, std::enable_shared_from_this<State> {
  FileThreads* threads = nullptr;
  Step step;
  Nanoseconds due = kNoDeadline;  // While it runs, when it has been asked to run again.
  bool is_running = false;
  bool is_stopped = false;

  friend bool operator<(const State& a, const State& b) { return a.due < b.due; }
};

class FileThreads : public PerProcess<FileThreads> {
  using Job = BackgroundJob::State;

 public:
  // False if there is no thread for it.
  bool call(absl::FunctionRef<void()> work) {
    FileCall call(work);
    Lock lock(mutex_);
    if (!add_user(lock)) return false;
    calls_.push_back(call);
    has_work_.notify_all();
    call.done.wait(lock, [&] { return call.is_done; });
    remove_user(lock);
    lock.unlock();
    errno = call.error;
    if (call.exception) std::rethrow_exception(call.exception);
    return true;
  }

  // The threads last for as long as they have a user.
  bool add_user() { return add_user(Lock(mutex_)); }
  void remove_user() { remove_user(Lock(mutex_)); }

  void schedule(Job& job, Nanoseconds due) {
    const Lock lock(mutex_);
    if (due >= job.due) return;
    if (job.is_linked()) jobs_.erase(jobs_.iterator_to(job));
    job.due = due;
    if (!job.is_running && enlist(job)) has_work_.notify_all();
  }

  void stop(Job& job, bool waits) {
    Lock lock(mutex_);
    job.is_stopped = true;
    if (job.is_linked()) jobs_.erase(jobs_.iterator_to(job));
    if (waits) job_ended_.wait(lock, [&] { return !job.is_running; });
    remove_user(lock);
  }

  [[nodiscard]] bool has_own_descriptors() const { return has_own_descriptors_; }

 private:
  bool add_user(const Lock& /*held*/) {
    if (threads_ == 0) add_thread();
    if (threads_ != 0) ++users_;
    return threads_ != 0;
  }
  void remove_user(const Lock& /*held*/) {
    if (--users_ == 0) has_work_.notify_all();
  }

  // True if it is now the first to be due.
  bool enlist(Job& job) {
    const auto place = jobs_.insert(job);
    return place == jobs_.begin();
  }

  // A thread shares the descriptors of the one that starts it, so the first starts all the others.
  void add_thread() {
    const bool is_first = threads_ == 0;
    const std::uint32_t seen = thread_began_.notifications();
    if (!start_thread("perilune-files", [this, is_first] { run_thread(is_first); })) return;
    while (thread_began_.notifications() == seen)
      thread_began_.wait_for_more_than(seen, kNoDeadline);
    if (!newest_has_heap_) return;
    ++threads_;
    ++free_threads_;
  }

  // An allocator gives each thread a heap of its own, for which a limit on the address space may
  // leave no room. Such a thread would fail at work that any other could do, so it takes none.
  void run_thread(bool is_first) {
    // Were it not volatile, the compiler could leave the block out.
    void* const volatile block = std::malloc(1);
    const absl::Cleanup release = [&] { std::free(block); };
    newest_has_heap_ = block != nullptr;
    thread_began_.notify_all();
    if (block == nullptr) return;
    prepare_to_throw();
    threads_of_this_thread = this;
    if (is_first) has_own_descriptors_ = take_own_descriptor_table();
    serve();
  }

  void serve() {
    Lock lock(mutex_);
    for (;;) {
      Nanoseconds due = jobs_.empty() ? kNoDeadline : jobs_.begin()->due;
      if (running_jobs_ != 0) due = std::max(due, last_job_began_ + kPatienceWithJob);
      if (!calls_.empty()) {
        answer_call(lock);
      } else if (due <= steady_now()) {
        run_job(lock);
      } else if (users_ != 0 && free_threads_ <= kUsualThreads) {
        has_work_.wait_until(lock, due);
      } else {
        break;
      }
    }
    --threads_;
    --free_threads_;
  }

  template <typename Work>
  void work_unlocked(Lock& lock, Work work) {
    if (--free_threads_ == 0 && threads_ < kMostThreads) add_thread();
    lock.unlock();
    work();
    lock.lock();
    ++free_threads_;
  }

  void answer_call(Lock& lock) {
    FileCall& call = calls_.front();
    calls_.pop_front();
    work_unlocked(lock, [&] {
      try {
        errno = call.error;
        call.work();
        call.error = errno;
      } catch (...) {
        call.exception = std::current_exception();
      }
    });
    call.is_done = true;
    call.done.notify_all();
  }

  void run_job(Lock& lock) {
    std::shared_ptr<Job> job = jobs_.begin()->shared_from_this();
    jobs_.erase(jobs_.begin());
    job->due = kNoDeadline;
    job->is_running = true;
    ++running_jobs_;
    last_job_began_ = steady_now();
    Nanoseconds next = kNoDeadline;
    work_unlocked(lock, [&] { next = job->step(); });
    --running_jobs_;
    job->is_running = false;
    job->due = std::min(job->due, next);
    if (!job->is_stopped) {
      // The other threads may be waiting for a later moment, and this one may be about to end.
      if (enlist(*job) && free_threads_ > kUsualThreads) {
        has_work_.notify_all();
      }
      return;
    }
    job_ended_.notify_all();
    // What an abandoned step owns may close files.
    work_unlocked(lock, [&] { job.reset(); });
  }

  Mutex mutex_;  // Never held while work runs.
  Condition has_work_, job_ended_, thread_began_;
  intrusive::list<FileCall> calls_;
  intrusive::multiset<Job> jobs_;
  int users_ = 0;
  int threads_ = 0;
  int free_threads_ = 0;
  int running_jobs_ = 0;
  Nanoseconds last_job_began_ = 0;
  std::atomic<bool> has_own_descriptors_ = false;
  std::atomic<bool> newest_has_heap_ = false;
};

void run_on_file_thread(absl::FunctionRef<void()> work) {
  if (works_in_place || threads_of_this_thread != nullptr || !FileThreads::get().call(work)) work();
}

void use_files_in_place() { works_in_place = true; }

bool has_own_descriptors() {
  return threads_of_this_thread != nullptr && threads_of_this_thread->has_own_descriptors();
}

DescriptorTable DescriptorTable::of_this_thread() {
  DescriptorTable table;
  if (threads_of_this_thread == nullptr || !threads_of_this_thread->add_user()) return table;
  table.threads_ = {threads_of_this_thread, [](FileThreads* threads) {
                      if (threads->is_current()) threads->remove_user();
                    }};
  return table;
}

bool DescriptorTable::run(absl::FunctionRef<void()> work) const {
  if (threads_.get() == threads_of_this_thread) {
    work();
    return true;
  }
  if (threads_ && threads_->is_current()) return threads_->call(work);
  errno = EBADF;
  return false;
}

bool BackgroundJob::start(Nanoseconds first_run, Step step) noexcept try {
  stop();
  auto state = std::make_shared<State>();
  state->threads = &FileThreads::get();
  state->step = std::move(step);
  if (!state->threads->add_user()) return false;
  state_ = std::move(state);
  state_->threads->schedule(*state_, first_run);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

void BackgroundJob::wake() const noexcept {
  if (state_ && state_->threads->is_current()) state_->threads->schedule(*state_, 0);
}

void BackgroundJob::end(bool waits) noexcept {
  if (!state_) return;
  if (state_->threads->is_current()) {
    state_->threads->stop(*state_, waits);
    state_.reset();
  } else {
    // The parent's step may have been half done, so what it owns is never destroyed.
    std::construct_at(&state_);
  }
}

}  // namespace perilune::profiler
