#include "profiler/session/process.h"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>

#include "profiler/core/lasting.h"
#include "profiler/session/messages.h"
#include "profiler/session/session.h"
#include "profiler/system/fatal_signals.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {

Process& Process::instance() { return lasting<Process>(); }

Process::Process() {
  std::atexit([] { instance().write_at_exit(); });
  pthread_atfork([] { instance().before_fork(); }, [] { instance().after_fork_in_parent(); },
                 [] { instance().after_fork_in_child(); });
}

void Process::allow_signal_handling() {
  const Lock lock(mutex_);
  may_handle_signals_ = true;
}

void Process::add(Session& session) {
  const Lock lock(mutex_);
  sessions_.push_back(&session);
  session.number_ = ++last_number_;
}

void Process::remove(Session& session) {
  Lock lock(mutex_);
  delivered_.wait(lock, [&] { return session.deliveries_under_way_ == 0; });
  std::erase(sessions_, &session);
}

void Process::expect(Session& session, std::unique_ptr<Delivery> delivery) {
  const Lock lock(mutex_);
  session.delivery_ = std::move(delivery);
  delivering_process_ = process_id();
  if (may_handle_signals_) catch_fatal_signals([] { instance().write_before_dying(); });
}

std::shared_ptr<Recorder> Process::recorder_of(const Session& session) {
  const Lock lock(mutex_);
  return session.delivery_ ? session.delivery_->recorder() : nullptr;
}

Process::Handover::Handover(Session& session, Lock /*lock*/)
    : session_(session), delivery_(std::move(session.delivery_)) {
  ++session.deliveries_under_way_;
}

Process::Handover::~Handover() {
  delivery_.reset();
  Process& process = instance();
  const Lock lock(process.mutex_);
  --session_.deliveries_under_way_;
  process.delivered_.notify_all();
}

// Writes what every running profile has so far, and waits for those that other threads are writing.
void Process::write_from_outside() {
  for (;;) {
    Lock lock(mutex_);
    const auto next = std::ranges::find_if(
        sessions_, [](const Session* session) { return session->delivery_ && !session->forked_; });
    if (next == sessions_.end()) {
      return delivered_.wait(lock, [this] {
        return std::ranges::none_of(sessions_, &Session::deliveries_under_way_);
      });
    }
    Session& session = **next;
    const Handover delivery(session, std::move(lock));
    complain_if_fails(*session.errors_, [&] { return session.finish_from_outside(*delivery); });
  }
}

void Process::write_at_exit() {
  // A host's signal handler has called `exit` while this thread held one of the profiler's locks.
  if (Uninterrupted::is_active()) return;
  stop_if_dying();
  Lock lock(mutex_);
  // There may be no memory for a copy of the list, and it may change while a session ends.
  for (std::uint64_t last = 0;;) {
    const auto next = std::find_if(
        std::ranges::upper_bound(sessions_, last, {}, &Session::number_), sessions_.end(),
        [](const Session* session) { return session->runtime_.last_ran_on_this_thread(); });
    if (next == sessions_.end()) break;
    Session& session = **next;
    last = session.number_;
    lock.unlock();
    session.begin_closing();
    session.finish();
    lock.lock();
  }
  lock.unlock();
  write_from_outside();
}

void Process::hurry_recordings() {
  // A child of `vfork` sees its parent's deliveries.
  if (Uninterrupted::is_active() || delivering_process_ != process_id()) return;
  const Nanoseconds deadline = steady_now() + kSecond;
  const Recorder* last = nullptr;
  Lock lock(mutex_);
  for (std::size_t index = 0; index < sessions_.size(); ++index) {
    const Delivery* delivery = sessions_[index]->delivery_.get();
    if (delivery == nullptr || !delivery->recorder() || delivery->recorder().get() == last)
      continue;
    const std::shared_ptr<Recorder> recorder = delivery->recorder();
    last = recorder.get();
    lock.unlock();
    recorder->hurry(deadline - steady_now());
    lock.lock();
  }
}

void Process::write_before_dying() {
  {
    // Every thread that runs a program stops at its next sample. This must not allocate.
    const Lock lock(mutex_);
    for (Session* session : sessions_) session->runtime_.request_sample();
  }
  write_from_outside();
}

void Process::before_fork() {
  mutex_.lock();
  for (Session* session : sessions_) session->engine_.before_fork();
}

void Process::after_fork_in_parent() {
  for (Session* session : sessions_) session->engine_.after_fork_in_parent();
  mutex_.unlock();
}

void Process::after_fork_in_child() {
  for (Session* session : sessions_) {
    session->engine_.after_fork_in_child();
    session->deliveries_under_way_ = 0;
    if (session->delivery_) session->delivery_->forget_recording();
    // Most children run another program at once, so nothing is started until this one runs Lua.
    session->forked_ = session->engine_.running();
    if (session->forked_) session->runtime_.forked();
  }
  mutex_.unlock();
}

}  // namespace perilune::profiler
