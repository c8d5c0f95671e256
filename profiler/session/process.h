// What all the sessions of a process share: its exit, its forks and its signals.
//
// These events have no session to hang from, so this object lists them all. Its lock is needed to
// open or close a state and to fork, and so is never held while a profile is written.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "profiler/session/delivery.h"
#include "profiler/system/locks.h"

namespace perilune::profiler {

class Session;

class Process {
 public:
  static Process& instance();

  // Lets profiles be written when a signal ends the process. Only a program may allow this: a
  // library leaves its host's signals alone.
  void allow_signal_handling();

  // Gives the session its number in this process, from 1.
  void add(Session& session);
  // Waits for any other thread that is writing the session's profile.
  void remove(Session& session);

  // Keeps a delivery for whoever first ends the profile: its own thread, an exit or a signal.
  void expect(Session& session, std::unique_ptr<Delivery> delivery);
  std::shared_ptr<Recorder> recorder_of(const Session& session);

  // For a process that is about to end by `_exit`: waits a second at most for its recordings to
  // catch up. It allocates nothing, as it may be in a signal handler.
  void hurry_recordings();

  // Takes a session's delivery, if it still has one. Until its end the session stays, the process
  // doesn't exit, and a fatal signal lets this thread go on.
  class Handover {
   public:
    explicit Handover(Session& session) : Handover(session, Lock(instance().mutex_)) {}
    Handover(const Handover&) = delete;
    ~Handover();

    explicit operator bool() const { return delivery_ != nullptr; }
    Delivery* operator->() const { return delivery_.get(); }
    Delivery& operator*() const { return *delivery_; }

   private:
    friend class Process;
    Handover(Session& session, Lock lock);

    Uninterrupted uninterrupted_;
    Session& session_;
    std::unique_ptr<Delivery> delivery_;
  };

 private:
  template <typename Object>
  friend Object& lasting();

  Process();

  void write_at_exit();
  void write_before_dying();
  void write_from_outside();
  void before_fork();
  void after_fork_in_parent();
  void after_fork_in_child();

  Mutex mutex_;
  Condition delivered_;
  std::vector<Session*> sessions_;  // In the order of their numbers.
  std::uint64_t last_number_ = 0;
  std::atomic<std::int64_t> delivering_process_ = 0;
  bool may_handle_signals_ = false;
};

}  // namespace perilune::profiler
