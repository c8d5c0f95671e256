#include "profiler/analysis/unfinished.h"

#include <algorithm>
#include <set>
#include <utility>

namespace perilune::profiler {
namespace {

NodeId longest_stack(const FlameTree& tree) {
  const auto node = std::ranges::max_element(
      tree.nodes, {}, [](const TreeNode& each) { return each.self[Weight::Time]; });
  return static_cast<NodeId>(node - tree.nodes.begin());
}

void reduce(Nanoseconds& figure, Nanoseconds time) { figure -= std::min(figure, time); }

std::span<const FunctionId> or_unfinished(std::span<const FunctionId> stack) {
  static constexpr std::array kUnknown = {FunctionId::UnfinishedCall};
  return stack.empty() ? kUnknown : stack;
}

template <typename Row, typename Key>
Row& row_with(std::vector<Row>& rows, Key Row::* field, Key key) {
  const auto found = std::ranges::find(rows, key, field);
  if (found != rows.end()) return *found;
  rows.emplace_back().*field = key;
  return rows.back();
}

}  // namespace

void add_unfinished_call(FlameTree& tree, Nanoseconds time, std::span<const FunctionId> stack) {
  if (time <= 0) return;
  auto node = tree.nodes.begin();
  for (const FunctionId function : or_unfinished(stack)) {
    const auto parent = static_cast<NodeId>(node - tree.nodes.begin());
    node = std::find_if(node + 1, tree.nodes.end(), [&](const TreeNode& each) {
      return each.function == function && each.parent == parent;
    });
    if (node == tree.nodes.end()) node = tree.nodes.insert(node, {function, parent});
  }
  node->self[Weight::Time] += time;
}

void add_unfinished_call(Profile& profile, WorkerId worker, Nanoseconds time,
                         const BlockedStack& stack) {
  if (time <= 0) return;
  const std::span<const FunctionId> functions = or_unfinished(stack.functions);
  add_unfinished_call(profile.tree, time, functions);
  for (const FunctionId function : std::set(functions.begin(), functions.end())) {
    row_with(profile.records, &CallRecord::function, function).total_ns += time;
  }
  row_with(profile.records, &CallRecord::function, functions.back()).self_ns += time;
  if (stack.where.line != 0)
    row_with(profile.lines, &LineRecord::where, stack.where).self_ns += time;
  profile.wall_time_ns += time;
  profile.workers[index_of(worker)].wall_time_ns += time;
}

Nanoseconds take_unfinished_call(FlameTree& tree) {
  for (TreeNode& node : tree.nodes) {
    if (node.function != FunctionId::UnfinishedCall || node.parent != NodeId::Root) continue;
    return std::exchange(node.self[Weight::Time], 0);
  }
  return 0;
}

Nanoseconds take_unfinished_call(Profile& profile) {
  const Nanoseconds time = take_unfinished_call(profile.tree);
  for (CallRecord& record : profile.records) {
    if (record.function != FunctionId::UnfinishedCall) continue;
    reduce(record.self_ns, time);
    reduce(record.total_ns, time);
  }
  std::erase(profile.records, CallRecord{.function = FunctionId::UnfinishedCall});
  reduce(profile.wall_time_ns, time);
  for (Worker& worker : profile.workers) reduce(worker.wall_time_ns, time);
  return time;
}

void take_back_time(FlameTree& tree, Nanoseconds time) {
  reduce(tree.nodes[index_of(longest_stack(tree))].self[Weight::Time], time);
}

void take_back_time(Profile& profile, Nanoseconds time) {
  const NodeId node = longest_stack(profile.tree);
  time = std::min(time, profile.tree[node].self[Weight::Time]);
  take_back_time(profile.tree, time);
  const std::vector<FunctionId> stack = profile.tree.stack(node);
  for (CallRecord& record : profile.records) {
    if (record.function == profile.tree[node].function) reduce(record.self_ns, time);
    if (std::ranges::find(stack, record.function) != stack.end()) reduce(record.total_ns, time);
  }
  const auto line = std::ranges::max_element(profile.lines, {}, &LineRecord::self_ns);
  if (line != profile.lines.end()) reduce(line->self_ns, time);
  reduce(profile.wall_time_ns, time);
  for (Worker& worker : profile.workers) reduce(worker.wall_time_ns, time);
}

}  // namespace perilune::profiler
