#include "profiler/analysis/stack_patterns.h"

#include <algorithm>
#include <array>

#include "profiler/analysis/source_text.h"
#include "profiler/analysis/tree_builder.h"

namespace perilune::profiler {
namespace {

constexpr std::size_t kSuffixFrames = 6;
constexpr std::size_t kNotableFrames = 3;
constexpr double kNotableShare = 0.02;
constexpr std::size_t kLongestPattern = 4 + kNotableFrames;

// Sums stacks by the functions of some of their nodes.
class PatternCounter {
 public:
  explicit PatternCounter(const FlameTree& tree) : tree_(tree) {
    sums_.reserve(tree.nodes.size() / 2);
  }

  // `nodes` are outermost first.
  void add(std::span<const NodeId> nodes, std::int64_t weight) {
    Key key{};
    unsigned gaps = 0;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      key[i] = tree_[nodes[i]].function;
      if (tree_[nodes[i]].parent != (i == 0 ? NodeId::Root : nodes[i - 1])) gaps |= 1U << i;
    }
    Sum& sum = sums_[key];
    sum.weight += weight;
    sum.gaps |= gaps;
    ++sum.stacks;
  }

  [[nodiscard]] std::vector<StackPattern> heaviest(std::size_t limit) const {
    std::vector<std::pair<std::int64_t, Key>> order;
    order.reserve(sums_.size());
    for (const auto& [key, sum] : sums_) order.emplace_back(-sum.weight, key);
    const auto end = order.begin() + static_cast<std::ptrdiff_t>(std::min(limit, order.size()));
    std::partial_sort(order.begin(), end, order.end());
    order.erase(end, order.end());

    std::vector<StackPattern> patterns;
    for (const auto& entry : order) {
      const Key& key = entry.second;
      const Sum& sum = sums_.find(key)->second;
      patterns.push_back({.weight = sum.weight, .stacks = sum.stacks});
      for (std::size_t i = 0; i < key.size() && key[i] != FunctionId::None; ++i) {
        patterns.back().frames.push_back({key[i], (sum.gaps >> i & 1U) != 0});
      }
    }
    return patterns;
  }

 private:
  using Key = std::array<FunctionId, kLongestPattern>;
  struct Sum {
    std::int64_t weight = 0;
    std::size_t stacks = 0;
    unsigned gaps = 0;
  };

  const FlameTree& tree_;
  HashMap<Key, Sum> sums_;
};

// The nodes of a stack that a hot path is made from. The root stands for "none".
struct Landmarks {
  NodeId origin{};
  NodeId first_own{};
  NodeId last_own{};
  NodeId after_own{};
  NodeId notable{};  // The innermost one.
};

std::vector<Landmarks> find_landmarks(const FlameTree& tree, std::span<const FunctionRow> rows,
                                      const std::vector<bool>& own, Weight weight) {
  const double notable =
      kNotableShare * static_cast<double>(rows[index_of(FunctionId::Root)].total[weight]);
  std::vector<Landmarks> result(tree.nodes.size());
  for (std::size_t i = 1; i < result.size(); ++i) {
    const auto id = static_cast<NodeId>(i);
    const TreeNode& node = tree[id];
    Landmarks& marks = result[i] = result[index_of(node.parent)];
    if (node.parent == NodeId::Root) marks.origin = id;
    if (node.parent == marks.last_own) marks.after_own = id;
    if (own[index_of(node.function)]) {
      if (marks.first_own == NodeId::Root) marks.first_own = id;
      marks.last_own = marks.after_own = id;
    }
    if (static_cast<double>(rows[index_of(node.function)].total[weight]) >= notable) {
      marks.notable = id;
    }
  }
  return result;
}

void condense(const FlameTree& tree, const std::vector<Landmarks>& landmarks, std::size_t leaf,
              std::vector<NodeId>& nodes) {
  const Landmarks& marks = landmarks[leaf];
  nodes = {marks.origin, marks.first_own, marks.last_own, marks.after_own};
  for (NodeId node = marks.notable; node != NodeId::Root && nodes.size() < kLongestPattern;
       node = landmarks[index_of(tree[node].parent)].notable) {
    const auto same_function = [&](NodeId kept) {
      return tree[kept].function == tree[node].function;
    };
    if (std::ranges::none_of(nodes, same_function)) nodes.push_back(node);
  }
  std::erase(nodes, NodeId::Root);
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
}

}  // namespace

bool is_own_by_default(const Function& function) {
  if (function.kind == FunctionKind::Foreign) return true;
  if (function.kind != FunctionKind::Script) return false;
  constexpr std::array<std::string_view, 4> kSystemFolders = {
      "/usr/share/", "/usr/lib/", "/usr/local/share/", "/usr/local/lib/"};
  constexpr std::array<std::string_view, 2> kRockTrees = {"/.luarocks/", "/lua_modules/"};
  const std::string_view path = source_key(function);
  return std::ranges::none_of(kSystemFolders,
                              [&](auto folder) { return path.starts_with(folder); }) &&
         std::ranges::none_of(kRockTrees, [&](auto tree) { return path.find(tree) != path.npos; });
}

std::vector<StackPattern> common_suffixes(const FlameTree& tree, Weight weight, std::size_t limit) {
  PatternCounter counter(tree);
  for (std::size_t i = 1; i < tree.nodes.size(); ++i) {
    if (tree.nodes[i].self[weight] == 0) continue;
    std::array<NodeId, kSuffixFrames> suffix{};
    std::size_t first = suffix.size();
    for (auto node = static_cast<NodeId>(i); node != NodeId::Root && first > 0;
         node = tree[node].parent) {
      suffix[--first] = node;
    }
    counter.add(std::span(suffix).subspan(first), tree.nodes[i].self[weight]);
  }
  return counter.heaviest(limit);
}

std::vector<StackPattern> hot_paths(const FlameTree& tree, std::span<const FunctionRow> rows,
                                    const std::vector<bool>& own, Weight weight,
                                    std::size_t limit) {
  const std::vector<Landmarks> landmarks = find_landmarks(tree, rows, own, weight);
  PatternCounter counter(tree);
  std::vector<NodeId> nodes;
  for (std::size_t i = 1; i < tree.nodes.size(); ++i) {
    if (tree.nodes[i].self[weight] == 0) continue;
    condense(tree, landmarks, i, nodes);
    counter.add(nodes, tree.nodes[i].self[weight]);
  }
  return counter.heaviest(limit);
}

std::vector<bool> own_functions(const Profile& profile, std::span<const std::string> texts) {
  if (!texts.empty()) return functions_matching(profile, texts);
  std::vector<bool> own;
  for (const Function& function : profile.functions) own.push_back(is_own_by_default(function));
  return own;
}

std::vector<bool> functions_matching(const Profile& profile, std::span<const std::string> texts) {
  std::vector<bool> matching(profile.functions.size());
  if (texts.empty()) return matching;
  for (std::size_t i = index_of(FunctionId::Root) + 1; i < matching.size(); ++i) {
    const std::string label = profile.functions[i].label();
    matching[i] = std::ranges::any_of(
        texts, [&](const std::string& text) { return label.find(text) != std::string::npos; });
  }
  return matching;
}

}  // namespace perilune::profiler
