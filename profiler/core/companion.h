// A part that collects beside a profiler, such as its metrics or its native stacks.
//
// It follows the profile from start to stop and adds to every snapshot, so that whoever takes one
// need not know which companions there are. No lock of the profiler's is held in these calls.
#pragma once

#include <span>
#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

struct SnapshotOptions;

enum class StateChange : std::uint8_t {
  Began,       // A start or a reset has dropped the data.
  Collecting,  // `Profiler::collecting` has changed.
  Active,      // Something has run, after a companion asked to be told.
  Ended,       // After the last sample.
};

// All that follows a profiler's state does so through this one call, on the program's thread.
class StateListener {
 public:
  virtual ~StateListener() = default;
  virtual void state_changed(StateChange change) noexcept = 0;
};

class Companion : public StateListener {
 public:
  void state_changed(StateChange change) noexcept override {
    if (change == StateChange::Began) profile_began();
    if (change == StateChange::Ended) profile_ended();
  }

  virtual void profile_began() noexcept = 0;
  virtual void profile_ended() noexcept = 0;
  // It begins paused, and is paused again before it ends.
  virtual void profile_paused(bool /*is_paused*/) noexcept {}
  // On the program's thread, before a snapshot that is taken there.
  virtual void bring_up_to_date() noexcept {}

  // From any thread, before the profiler's own figures are copied, so its tables cover any id.
  virtual void add_frames_to(Profile& /*profile*/) const {}
  // From any thread, after they have been.
  virtual void complete(Profile& /*profile*/, const SnapshotOptions& /*options*/) const {}

  virtual void before_fork() = 0;
  virtual void after_fork(bool in_child) = 0;
};

// Says where inside a builtin the processor was. It is called on the program's thread.
class NativeChains {
 public:
  using Chain = std::vector<FunctionId>;  // Outermost first.
  // For one sample. A longer call is stood for by this many, chosen at random.
  static constexpr std::size_t kMostChains = 256;

  virtual ~NativeChains() = default;

  // The chains that share the CPU time of a sample, whose stack `node` ends in a builtin.
  virtual std::span<const Chain> take(NodeId node) noexcept = 0;
  // Whatever has been caught so far is not of the next sample's stack. It is also called when a
  // host has entered the runtime or left it.
  virtual void discard() noexcept = 0;
};

}  // namespace perilune::profiler
