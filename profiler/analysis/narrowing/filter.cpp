#include "profiler/analysis/narrowing/filter.h"

#include <algorithm>
#include <cmath>

#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/narrowing/stack_verdicts.h"
#include "profiler/analysis/tree_builder.h"

namespace perilune::profiler {
namespace {

template <typename Amount>
void keep_share(double share, Amount& amount) {
  if (share < 1) amount = static_cast<Amount>(std::llround(static_cast<double>(amount) * share));
}

ReshapedTree kept_stacks(const FlameTree& tree, const std::vector<bool>& kept) {
  std::vector<bool> needed = kept;
  for (std::size_t i = needed.size(); i-- > 1;) {
    if (needed[i]) needed[index_of(tree.nodes[i].parent)] = true;
  }
  ReshapedTree result{.tree = {}, .moved_to = std::vector<NodeId>(needed.size())};
  if (kept[0]) result.tree.nodes[0] = tree.nodes[0];
  for (std::size_t i = 1; i < needed.size(); ++i) {
    if (!needed[i]) continue;
    const TreeNode& node = tree.nodes[i];
    result.moved_to[i] = static_cast<NodeId>(result.tree.nodes.size());
    result.tree.nodes.push_back(
        {node.function, result.moved_to[index_of(node.parent)], kept[i] ? node.self : Weights{}});
  }
  return result;
}

ReshapedTree without_recursion(const FlameTree& tree) {
  TreeBuilder builder;
  std::vector<NodeId> moved_to(tree.nodes.size());
  builder.self(NodeId::Root) = tree.nodes[0].self;
  for (std::size_t i = 1; i < tree.nodes.size(); ++i) {
    const TreeNode& node = tree.nodes[i];
    const NodeId parent = moved_to[index_of(node.parent)];
    NodeId outermost = parent;
    while (outermost != NodeId::Root && builder.tree()[outermost].function != node.function) {
      outermost = builder.tree()[outermost].parent;
    }
    moved_to[i] = outermost != NodeId::Root ? outermost : builder.child(parent, node.function);
    builder.self(moved_to[i]) += node.self;
  }
  return {std::move(builder).finish(), std::move(moved_to)};
}

void filter_calls(const StackVerdicts& verdicts, Profile& profile) {
  for (CallRecord& record : profile.records) {
    const double share = verdicts.share(record.function, Weight::Calls);
    keep_share(share, record.calls);
    keep_share(share, record.closures_created);
    if (record.calls == 0) record.min_ns = record.max_ns = 0;
  }
  for (CallEdge& edge : profile.edges) {
    const double share = verdicts.share_called_from(edge.caller, edge.callee);
    keep_share(share, edge.calls);
    keep_share(share, edge.tail_calls);
  }
  std::erase_if(profile.edges, [](const CallEdge& edge) { return edge.calls == 0; });
}

void filter_lines(const StackVerdicts& verdicts, Profile& profile) {
  for (LineRecord& line : profile.lines) {
    keep_share(verdicts.share_of_lines(line.where.function, Weight::Time), line.self_ns);
    keep_share(verdicts.share_of_lines(line.where.function, Weight::Cpu), line.cpu_self_ns);
    const double share = verdicts.share_of_lines(line.where.function, Weight::Work);
    keep_share(share, line.work);
    keep_share(share, line.hits);
    line.is_counted &= share > 0;
  }
  std::erase_if(profile.lines, [](auto& line) { return line == LineRecord{line.where}; });
  for (AllocationSite& site : profile.sites) {
    keep_share(verdicts.share_of_site(site, Weight::AllocCount), site.count);
    keep_share(verdicts.share_of_site(site, Weight::AllocBytes), site.bytes);
    keep_share(verdicts.share_of_site(site, Weight::LiveCount), site.live_count);
    keep_share(verdicts.share_of_site(site, Weight::LiveBytes), site.live_bytes);
    keep_share(verdicts.share_of_site(site, Weight::PeakBytes), site.peak_bytes);
  }
  std::erase_if(profile.sites, [](auto& site) { return weights_of(site) == Weights{}; });
}

void filter_events(const StackVerdicts& verdicts, Profile& profile) {
  const auto is_dropped = [&](const GcPause& pause) {
    return !verdicts.kept()[index_of(pause.stack)];
  };
  std::erase_if(profile.gc.recent, is_dropped);
  std::erase_if(profile.gc.longest, is_dropped);
  std::erase_if(profile.outline,
                [&](const Event& event) { return !verdicts.kept()[index_of(event.stack)]; });
  std::erase_if(profile.events, [&](const Event& event) {
    if (event.kind == EventKind::TaskSwitch || event.kind == EventKind::FrameMark) return false;
    if (event.stack != NodeId::Root || event.function == FunctionId::None) {
      return !verdicts.kept()[index_of(event.stack)];
    }
    return verdicts.share(event.function, Weight::Calls) == 0;
  });
}

void keep_matching_stacks(const StackFilter& filter, Profile& profile) {
  const StackVerdicts verdicts(profile, filter.focus, filter.ignore);
  filter_calls(verdicts, profile);
  filter_lines(verdicts, profile);
  filter_events(verdicts, profile);
  for (Frame& frame : profile.frames.kept) {
    frame.tree = kept_stacks(frame.tree, verdicts.judge(frame.tree)).tree;
  }
  replace_tree(profile, kept_stacks(profile.tree, verdicts.kept()));
  if (verdicts.splits_a_function()) {
    for (const Figure figure :
         {Figure::Calls, Figure::Allocations, Figure::LiveHeap, Figure::Peak, Figure::Work}) {
      profile.figures[figure] = std::min(profile.figures[figure], Accuracy::Estimated);
    }
  }
  if (!profile.mode) return;
  profile.notes.push_back(
      {.text = "filtered by stack: shares are of the stacks kept, while run "
               "time, tasks, zones, waits, event counts and GC totals cover the whole run"});
}

}  // namespace

void apply_filter(const StackFilter& filter, Profile& profile) {
  const bool selects = !filter.focus.empty() || !filter.ignore.empty();
  if (selects) keep_matching_stacks(filter, profile);
  if (filter.fold_recursion) {
    for (Frame& frame : profile.frames.kept) frame.tree = without_recursion(frame.tree).tree;
    replace_tree(profile, without_recursion(profile.tree));
  }
  // Stacks don't say how much of them was compiled.
  if (selects) profile.figures[Figure::Compiled] = Accuracy::Absent;
  if (selects || filter.fold_recursion) take_times_from_tree(profile);
}

}  // namespace perilune::profiler
