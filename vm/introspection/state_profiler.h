// The profiler of one Lua state: who started it, its probes, and where its profile goes.
//
// It is made when first needed, so a state that is never profiled pays nothing. It is used from
// the thread that is using the state, except where a function says otherwise.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "profiler/core/engine.h"
#include "profiler/metrics/metrics.h"
#include "profiler/native/native_stacks.h"
#include "profiler/recorder/recorder.h"
#include "profiler/report/report_options.h"
#include "runtime/vm.h"
#include "vm/introspection/call_probes.h"
#include "vm/introspection/heap_probes.h"
#include "vm/introspection/lent_frame.h"
#include "vm/introspection/output_files.h"
#include "vm/introspection/vm_stack.h"

namespace perilune::introspection {

// A profile can be stopped by its owner, or by one later in this list.
enum class Owner : std::uint8_t { Script, Host, Operator };

class StateProfiler final : private profiler::Runtime {
 public:
  // Null if the state has none yet.
  static StateProfiler* find(Vm& vm) { return static_cast<StateProfiler*>(vm.profiler.data); }
  // These throw `bad_alloc`. `attach` is for a state that has none.
  static StateProfiler& of(Vm& vm);
  static StateProfiler& attach(Vm& vm, const std::string& program, const profiler::Clock* clock);
  // Its probes are taken to cost nothing, and it is none of the process's states.
  static StateProfiler& attach_for_calibration(Vm& vm);

  absl::Status start(const profiler::Config& config, Owner owner);
  // Writes the outputs. A profile that `asker` may not stop is left running.
  absl::Status stop(Owner asker);
  void pause();
  void resume();
  void reset();
  absl::Status dump(const std::string& path);
  absl::Status flush();
  void discard_outputs();

  // While one exists, neither time nor memory counts, and no probe fires.
  class OwnWork {
   public:
    explicit OwnWork(StateProfiler& owner);
    OwnWork(const OwnWork&) = delete;
    ~OwnWork();

   private:
    StateProfiler& owner_;
  };

  profiler::Engine& profiler() { return profiler_; }
  [[nodiscard]] profiler::ReportOptions report_options() const {
    return {.weight = profiler_.config().weight, .max_stacks = profiler_.config().max_stacks};
  }
  // Any thread may set a metric.
  profiler::Metrics& metrics() { return metrics_; }
  void mark_frame();
  VmStack& stack() { return stack_; }
  profiler::ZoneToken open_zone(std::string_view name);
  // Keeps text for a host to read.
  const char* lend(std::string text) { return (lent_text_ = std::move(text)).c_str(); }
  LentFrame& lent_frame() { return lent_frame_; }

  // The state is closing, or the process is exiting on the state's thread. Failures go to stderr.
  void finish() noexcept;
  // Comes before that. With `live_heap`, it finishes while the program's variables still exist.
  void begin_closing() noexcept;

  // For the list of states in the process, which holds its lock.
  [[nodiscard]] bool last_ran_on_this_thread() const { return calls_.last_ran_on_this_thread(); }
  // From any thread: writes the outputs from what has been collected so far.
  void write_from_outside() noexcept;
  void after_fork_in_child();

 private:
  // What is to be done when the running profile ends.
  struct Delivery {
    OutputFiles files;
    profiler::Config config;
    bool prints_summary = false;
    bool prints_notes = false;
    std::shared_ptr<profiler::Recorder> recorder{};
  };

  StateProfiler(Vm& vm, const std::string& program, const profiler::Clock* clock);
  static void detach(Vm& vm, void* self);

  absl::Status begin(const profiler::Config& config, Owner owner, bool in_forked_child);
  // Needs the lock of the process's list.
  void leave_recorder();
  void follow_profiler();
  void restart_if_forked() noexcept;
  static absl::Status deliver(const Delivery& delivery, const profiler::Profile& profile);

  void walk_stack(profiler::StackWalk& walk) override { stack_.walk(walk); }
  [[gnu::hot]] void request_sample() override { vm_.request_sample(); }
  [[nodiscard]] bool is_inside() const override { return calls_.is_inside(); }
  [[nodiscard]] const void* running_builtin() const override;
  profiler::HeapActivity take_heap_activity() override { return heap_.take_activity(); }
  std::optional<profiler::ProbeCost> measure_probe_cost() override;

  Vm& vm_;
  profiler::Engine profiler_;
  profiler::Metrics metrics_{profiler_};
  profiler::NativeStacks native_stacks_{profiler_, *this};
  VmStack stack_{vm_, profiler_};
  HeapProbes heap_{vm_, profiler_, stack_};
  CallProbes calls_{vm_, profiler_, stack_, heap_, [this] { restart_if_forked(); }};
  Owner owner_ = Owner::Script;
  std::uint64_t number_ = 0;
  bool forked_ = false;               // The profile is the parent process's.
  std::optional<Delivery> delivery_;  // Guarded by the lock of the process's list.
  bool is_calibrating_ = false;
  std::string lent_text_;
  LentFrame lent_frame_;
};

}  // namespace perilune::introspection
