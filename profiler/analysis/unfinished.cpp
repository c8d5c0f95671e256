#include "profiler/analysis/unfinished.h"

#include <algorithm>

namespace perilune::profiler {
namespace {

NodeId longest_stack(const FlameTree& tree) {
  const auto node = std::ranges::max_element(
      tree.nodes, {}, [](const TreeNode& each) { return each.self[Weight::Time]; });
  return static_cast<NodeId>(node - tree.nodes.begin());
}

void reduce(Nanoseconds& figure, Nanoseconds time) { figure -= std::min(figure, time); }

}  // namespace

void add_unfinished_call(FlameTree& tree, Nanoseconds time) {
  if (time <= 0) return;
  auto node = std::ranges::find_if(tree.nodes, [](const TreeNode& each) {
    return each.function == FunctionId::UnfinishedCall && each.parent == NodeId::Root;
  });
  if (node == tree.nodes.end()) {
    node = tree.nodes.insert(node, {.function = FunctionId::UnfinishedCall});
  }
  node->self[Weight::Time] += time;
}

void add_unfinished_call(Profile& profile, WorkerId worker, Nanoseconds time) {
  if (time <= 0) return;
  add_unfinished_call(profile.tree, time);
  auto row = std::ranges::find(profile.records, FunctionId::UnfinishedCall, &CallRecord::function);
  if (row == profile.records.end()) {
    row = profile.records.insert(row, {.function = FunctionId::UnfinishedCall});
  }
  row->self_ns += time;
  row->total_ns += time;
  profile.wall_time_ns += time;
  profile.workers[index_of(worker)].wall_time_ns += time;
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
