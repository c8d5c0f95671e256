#include "profiler/analysis/narrowing/stack_verdicts.h"

#include <algorithm>
#include <numeric>

#include "profiler/analysis/stack_patterns.h"

namespace perilune::profiler {
namespace {

// Call graphs have cycles, so shares are found by repetition. They settle in far fewer rounds,
// except inside deep mutual recursion, where they are estimates anyway.
constexpr int kMostRounds = 200;
constexpr double kSettled = 1e-12;

}  // namespace

StackVerdicts::StackVerdicts(const Profile& profile, std::span<const std::string> focus,
                             std::span<const std::string> ignore)
    : figures_(profile.figures),
      root_state_(focus.empty() ? State::Kept : State::Unfocused),
      focused_(functions_matching(profile, focus)),
      ignored_(functions_matching(profile, ignore)),
      kept_(judge(profile.tree)),
      own_(profile.functions.size()),
      lines_(profile.functions.size()),
      mixes_(profile.functions.size()) {
  for (std::size_t i = 0; i < profile.functions.size(); ++i) {
    selects_a_zone_ |=
        profile.functions[i].kind == FunctionKind::Zone && (focused_[i] || ignored_[i]);
  }
  sum_tree(profile);
  follow_calls(profile);
}

StackVerdicts::State StackVerdicts::entering(FunctionId function, State caller) const {
  if (ignored_[index_of(function)]) return State::Ignored;
  return focused_[index_of(function)] ? std::max(caller, State::Kept) : caller;
}

StackVerdicts::Mix StackVerdicts::entering(FunctionId function, const Mix& caller) const {
  Mix mix{};
  for (std::size_t i = 0; i < mix.size(); ++i) {
    mix[index_of(entering(function, static_cast<State>(i)))] += caller[i];
  }
  return mix;
}

std::vector<StackVerdicts::State> StackVerdicts::states_of(const FlameTree& tree) const {
  std::vector<State> states(tree.nodes.size(), root_state_);
  for (std::size_t i = 1; i < states.size(); ++i) {
    states[i] = entering(tree.nodes[i].function, states[index_of(tree.nodes[i].parent)]);
  }
  return states;
}

std::vector<bool> StackVerdicts::judge(const FlameTree& tree) const {
  std::vector<bool> kept;
  for (const State state : states_of(tree)) kept.push_back(state == State::Kept);
  return kept;
}

void StackVerdicts::Split::add(const Weights& weights, bool is_kept) {
  all += weights;
  if (is_kept) kept += weights;
}

double StackVerdicts::Split::share(Weight weight) const {
  return static_cast<double>(kept[weight]) / static_cast<double>(all[weight]);
}

void StackVerdicts::sum_tree(const Profile& profile) {
  const std::vector<TreeNode>& nodes = profile.tree.nodes;
  std::vector<FunctionId> scripts(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const bool is_script = profile.function(nodes[i].function).kind == FunctionKind::Script;
    scripts[i] = is_script ? nodes[i].function : scripts[index_of(nodes[i].parent)];
    own_[index_of(nodes[i].function)].add(nodes[i].self, kept_[i]);
    lines_[index_of(scripts[i])].add(nodes[i].self, kept_[i]);
  }
}

std::vector<StackVerdicts::Mix> StackVerdicts::mixes_in_tree(const FlameTree& tree) const {
  std::vector<Mix> mixes(mixes_.size());
  const std::vector<State> states = states_of(tree);
  const std::vector<std::int64_t> times = tree.totals(Weight::Time);
  for (std::size_t i = 0; i < states.size(); ++i) {
    mixes[index_of(tree.nodes[i].function)][index_of(states[i])] +=
        1 + static_cast<double>(times[i]);
  }
  return mixes;
}

void StackVerdicts::follow_calls(const Profile& profile) {
  // A function without a counted caller was running when the profile began, or is in a mode that
  // counts nothing. Its stacks in the tree stand in for its callers.
  std::vector<Mix> seeds = mixes_in_tree(profile.tree);
  std::vector<bool> follows(mixes_.size());
  for (const CallEdge& edge : profile.edges) {
    const std::size_t callee = index_of(edge.callee);
    if (edge.caller == edge.callee || (selects_a_zone_ && seeds[callee] != Mix{})) continue;
    follows[callee] = true;
    seeds[callee] = {};
  }
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    if (follows[i] || seeds[i] != Mix{}) continue;
    seeds[i][index_of(entering(static_cast<FunctionId>(i), root_state_))] = 1;
  }

  double movement = 1;
  for (int round = 0; round < kMostRounds && movement > kSettled; ++round) {
    std::vector<Mix> sums = seeds;
    for (const CallEdge& edge : profile.edges) {
      if (edge.caller == edge.callee || !follows[index_of(edge.callee)]) continue;
      const Mix mix = entering(edge.callee, mixes_[index_of(edge.caller)]);
      for (std::size_t i = 0; i < mix.size(); ++i) {
        sums[index_of(edge.callee)][i] += mix[i] * static_cast<double>(edge.calls);
      }
    }
    movement = 0;
    for (std::size_t function = 0; function < sums.size(); ++function) {
      const double whole = std::accumulate(sums[function].begin(), sums[function].end(), 0.0);
      for (std::size_t i = 0; whole > 0 && i < sums[function].size(); ++i) {
        movement = std::max(movement, std::abs((sums[function][i] / whole) - mixes_[function][i]));
        mixes_[function][i] = sums[function][i] / whole;
      }
    }
  }
}

double StackVerdicts::share(FunctionId function, Weight weight) const {
  const Split& own = own_[index_of(function)];
  const bool tree_knows_best = figures_.of_stacks(weight) == Accuracy::Exact ||
                               !figures_.has(Figure::Calls) || selects_a_zone_;
  if (tree_knows_best && own.all[weight] > 0) return own.share(weight);
  return mixes_[index_of(function)][index_of(State::Kept)];
}

double StackVerdicts::share_called_from(FunctionId caller, FunctionId callee) const {
  if (selects_a_zone_) return share(callee, Weight::Calls);
  return entering(callee, mixes_[index_of(caller)])[index_of(State::Kept)];
}

double StackVerdicts::share_of_site(const AllocationSite& site, Weight weight) const {
  // What a function allocates inside a zone of its own stands under the zone in the tree.
  const Split& lines = lines_[index_of(site.function)];
  if (selects_a_zone_ && site.function == site.where.function && lines.all[weight] > 0)
    return lines.share(weight);
  const bool by_builtin =
      site.where.function != site.function && site.where.function != FunctionId::None;
  if (!by_builtin || selects_a_zone_ || figures_.of_stacks(weight) == Accuracy::Exact) {
    return share(site.function, weight);
  }
  return share_called_from(site.where.function, site.function);
}

double StackVerdicts::share_of_lines(FunctionId function, Weight weight) const {
  const Split& lines = lines_[index_of(function)];
  return lines.all[weight] > 0 ? lines.share(weight) : share(function, weight);
}

bool StackVerdicts::splits_a_function() const {
  if (figures_.has(Figure::CallsByStack)) return false;
  return selects_a_zone_ || std::ranges::any_of(mixes_, [](const Mix& mix) {
           const double kept = mix[index_of(State::Kept)];
           return kept > 0 && kept < 1;
         });
}

}  // namespace perilune::profiler
