// The tool's side of profiler/session/attach_point.h.
#pragma once

#include <set>

#include "profiler/session/attach_point.h"
#include "profiler/system/processes/other_process.h"

namespace perilune::attach {

struct Message {
  profiler::VisitMessage::Kind kind;
  std::string bytes;
};

class Target {
 public:
  // A process that has no Lua stands for its one descendant that has, as perilune-run does.
  static absl::StatusOr<Target> find(int process);
  Target(Target&&) = default;
  ~Target() { leave(); }

  [[nodiscard]] const profiler::OtherProcess& process() const { return process_; }

  // It replaces any earlier request.
  void ask(profiler::AttachPoint::Task task, const std::string& flags = {});
  void ask_to_finish();
  void leave();
  // Call it every few milliseconds: it renews the lease, and summons states that have not answered.
  // Fails if the target has gone.
  absl::StatusOr<std::vector<Message>> poll();

  [[nodiscard]] std::size_t states() const { return states_; }
  [[nodiscard]] std::size_t answered() const { return answered_.size(); }
  [[nodiscard]] bool is_at_work() const { return is_at_work_; }
  [[nodiscard]] bool is_agent() const { return trap_ == 0; }
  // For each state of our VM that has not answered, its stacks as they can be read from here.
  [[nodiscard]] std::vector<std::string> stacks_of_silent_states() const;

 private:
  Target(profiler::OtherProcess process, std::uintptr_t point);
  static absl::StatusOr<Target> find_within(int process);

  template <typename Field>
  std::uintptr_t address_of(Field profiler::AttachPoint::* field) const;
  template <typename Field>
  std::uint64_t get(Field profiler::AttachPoint::* field) const;
  template <typename Field>
  bool set(Field profiler::AttachPoint::* field, std::uint64_t value) const;

  [[nodiscard]] std::vector<std::uintptr_t> vm_states() const;
  void summon();
  absl::StatusOr<std::vector<Message>> take_batch();

  profiler::OtherProcess process_;
  std::uintptr_t point_;
  std::uintptr_t trap_;
  std::size_t states_ = 0;
  std::uint64_t serial_ = 0;
  std::uint64_t batches_ = 0;
  profiler::Nanoseconds lease_until_ = 0;
  profiler::Nanoseconds next_summons_ = 0;
  std::set<std::uintptr_t> answered_;
  bool is_at_work_ = false;
};

}  // namespace perilune::attach
