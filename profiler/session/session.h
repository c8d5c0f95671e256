// The profiles of one runtime, such as a Lua state: who started the running one, where it goes, and
// what becomes of it when the process exits, forks or is killed.
//
// It is used from the thread that is using the runtime, except where a function says otherwise.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "profiler/engine/engine.h"
#include "profiler/heap/snapshot.h"
#include "profiler/metrics/metrics.h"
#include "profiler/native/native_stacks.h"
#include "profiler/report/report_options.h"
#include "profiler/session/owner.h"
#include "profiler/system/files/program_stream.h"

namespace perilune::profiler {

class Delivery;

// What a session needs from its runtime, beyond what a profiler does.
class SessionRuntime : public Runtime {
 public:
  // From any thread. When the process exits, such a runtime is stopped, and any other only read.
  [[nodiscard]] virtual bool last_ran_on_this_thread() const = 0;
  // Frees all that the program can't reach, before the end of a profile with `live_heap`.
  virtual void collect_garbage() = 0;
  // The result may be one that reads the heap itself. Throws `bad_alloc`.
  virtual absl::StatusOr<HeapSnapshotPointer> snapshot_heap(bool is_closing) = 0;
  // Comes before each start. Fails, with the reason, if the runtime can't profile so.
  virtual absl::Status prepare(const Config& /*config*/) { return absl::OkStatus(); }
  // From any thread: call `Visit::answer` at the next safe point.
  virtual void summon() {}
  // In a forked child, where it must see to it that `follow_process` is called if any Lua runs.
  virtual void forked() { request_sample(); }
};

class Session {
 public:
  Session(SessionRuntime& runtime, Setup setup);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // Between these two it follows the process's exit, forks and signals, so the runtime must be
  // whole. The second first ends the running profile. The first throws `bad_alloc`.
  void join_process();
  void leave_process() noexcept;

  // Throws `bad_alloc`, and then leaves no profile running.
  absl::Status start(const Config& config, Owner owner);
  // Writes the outputs. A profile that `asker` may not stop is left running.
  absl::Status stop(Owner asker);
  [[nodiscard]] Owner owner() const { return owner_; }
  // These are for the program. An operator's profile gets a note of what it now lacks.
  void pause() noexcept;
  void resume() noexcept;
  void reset() noexcept;
  absl::Status dump(const std::string& path);
  // Writes a snapshot of the heap, with the profile so far if one is running.
  absl::Status dump_heap(const std::string& path);
  absl::Status flush();
  void discard_outputs();
  void mark_frame();
  ZoneToken open_zone(std::string_view name);

  // Comes before each sample and each use of the engine. A forked child's profile starts here, and
  // after a fatal signal the program stops here.
  void follow_process() noexcept;
  // The runtime is about to close. A profile of its heap ends now, while the heap is whole.
  void begin_closing() noexcept;

  Engine& engine() { return engine_; }
  // Any thread may set a metric.
  Metrics& metrics() { return metrics_; }
  [[nodiscard]] ReportOptions report_options() const {
    return {.weight = engine_.config().weight, .max_stacks = engine_.config().max_stacks};
  }

 private:
  friend class Process;
  friend class Visit;

  absl::Status begin(const Config& config, Owner owner, bool in_forked_child);
  void restart_in_child() noexcept;
  void end_visitors_profile();
  void end_with_heap_snapshot();
  void note_gap(const char* text) noexcept;
  // Ends the profile for good. Failures go to standard error.
  void finish() noexcept;
  // From another thread, as the process ends. The heap can't be collected or walked from there.
  absl::Status finish_from_outside(Delivery& delivery);

  SessionRuntime& runtime_;
  Engine engine_;
  Metrics metrics_{engine_};
  NativeStacks native_stacks_{engine_, runtime_};
  Owner owner_ = Owner::Script;
  std::optional<ProgramStream> errors_;  // Standard error, as it was when the profile started.
  std::uint64_t number_ = 0;             // In its process, from 1.
  std::atomic<bool> forked_ = false;     // The profile is the parent process's.
  bool follows_programs_output_ = false;
  bool is_closing_ = false;
  std::uint64_t visit_serial_ = 0;  // Of the last request of perilune-attach that it answered.
  // The Process's lock guards these two.
  std::unique_ptr<Delivery> delivery_;
  int deliveries_under_way_ = 0;
};

}  // namespace perilune::profiler
