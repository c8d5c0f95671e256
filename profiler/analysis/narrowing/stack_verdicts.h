// Which stacks a focus and an ignore list keep, and what share of each flat figure goes with them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

class StackVerdicts {
 public:
  StackVerdicts(const Profile& profile, std::span<const std::string> focus,
                std::span<const std::string> ignore);

  // For each node of a tree over the profile's functions, whether its stack is kept.
  [[nodiscard]] std::vector<bool> judge(const FlameTree& tree) const;
  // The same for the profile's own tree.
  [[nodiscard]] const std::vector<bool>& kept() const { return kept_; }

  // Shares are from 0 to 1.
  [[nodiscard]] double share(FunctionId function, Weight weight) const;
  [[nodiscard]] double share_called_from(FunctionId caller, FunctionId callee) const;
  [[nodiscard]] double share_of_site(const AllocationSite& site, Weight weight) const;
  // Of the time at a script function's lines, which includes the builtins that they call.
  [[nodiscard]] double share_of_lines(FunctionId function, Weight weight) const;

  // Whether some function's counts had to be divided by estimate.
  [[nodiscard]] bool splits_a_function() const;

 private:
  // A stack's state only ever moves down this list as frames are added.
  enum class State : std::uint8_t { Unfocused, Kept, Ignored };
  // How much of a function's work is done in each state.
  using Mix = std::array<double, 3>;
  struct Split {
    Weights kept{};
    Weights all{};

    void add(const Weights& weights, bool is_kept);
    [[nodiscard]] double share(Weight weight) const;
  };

  [[nodiscard]] State entering(FunctionId function, State caller) const;
  [[nodiscard]] Mix entering(FunctionId function, const Mix& caller) const;
  [[nodiscard]] std::vector<State> states_of(const FlameTree& tree) const;
  void sum_tree(const Profile& profile);
  [[nodiscard]] std::vector<Mix> mixes_in_tree(const FlameTree& tree) const;
  void follow_calls(const Profile& profile);

  Figures figures_;
  State root_state_;
  std::vector<bool> focused_;
  std::vector<bool> ignored_;
  std::vector<bool> kept_;
  std::vector<Split> own_;    // By function.
  std::vector<Split> lines_;  // By the innermost script function.
  std::vector<Mix> mixes_;
  // A zone is no function's caller, so counted calls can't tell what ran inside one. Stacks must.
  bool selects_a_zone_ = false;
};

}  // namespace perilune::profiler
