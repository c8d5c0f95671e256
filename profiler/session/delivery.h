// Where one profile goes: its files, its recording, or a summary on standard error.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "profiler/engine/engine.h"
#include "profiler/export/destination.h"
#include "profiler/recorder/recorder.h"
#include "profiler/session/name_hold.h"
#include "profiler/session/owner.h"

namespace perilune::profiler {

// The absolute path for a value of `out`, if such a file can be written from such a profile.
absl::StatusOr<std::string> checked_output(const std::string& pattern, const Config& config);

class Delivery {
 public:
  struct Request {
    const Config& config;
    Owner owner;
    const ProgramStream& errors;
    // An output whose name is held is written as NAME.PID-STATE.EXT, with this number.
    std::uint64_t state;
    // In a forked child, a name without the process id in it counts as held.
    bool in_forked_child;
  };
  // Fails if an output or the recording can't be written.
  static absl::StatusOr<Delivery> prepare(const Request& request);

  // With absolute paths, so that a forked child finds the same files from any working directory.
  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] bool is_empty() const {
    return outputs_.empty() && !recorder_ && !prints_summary();
  }
  // Whether it writes where the program's own output may go.
  [[nodiscard]] bool follows_programs_output() const;
  [[nodiscard]] const std::shared_ptr<Recorder>& recorder() const { return recorder_; }

  // The profile has started.
  void begin(const Engine& profiler, Metrics& metrics);
  // From any thread. Tries every output, and returns the failures.
  absl::Status finish(const Engine& profiler, Metrics& metrics);
  // Ends the recording, and writes nothing else.
  void leave_recording(const Engine& profiler) noexcept;
  // For a forked child, to which the recording doesn't belong.
  void forget_recording() { recorder_ = nullptr; }

 private:
  explicit Delivery(const Request& request);
  absl::Status claim_outputs(const Request& request);
  [[nodiscard]] bool prints_summary() const {
    return owner_ == Owner::Operator && config_.out.empty() && config_.record.empty();
  }

  Config config_;
  Owner owner_;
  ProgramStream errors_;
  std::vector<Destination> outputs_;
  std::vector<NameHold> holds_;
  std::shared_ptr<Recorder> recorder_;
};

}  // namespace perilune::profiler
