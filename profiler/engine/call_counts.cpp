#include "profiler/engine/call_counts.h"

#include <algorithm>

namespace perilune::profiler {

void CallCounts::clear() {
  for (EdgeRow& edge : edges_.rows()) edge.count = 0;
  events_ = {};
}

void CallCounts::copy_to(Profile& profile) const {
  const auto events = [&](EventKind kind) -> auto& { return profile.event_counts[index_of(kind)]; };
  for (std::size_t i = 0; i < kCountedEventKinds; ++i) profile.event_counts[i] += events_[i];

  std::vector<CallEdge> edges;
  for (const EdgeRow& edge : edges_.rows()) {
    const auto& [caller, callee, is_tail_call] = edge.edge;
    const std::uint64_t calls = edge.count;
    if (calls == 0) continue;
    edges.push_back({caller, callee, calls, is_tail_call ? calls : 0});
    profile.records[index_of(callee)].calls += calls;
    events(EventKind::FunctionEnter) += calls;
    if (is_tail_call) events(EventKind::TailCall) += calls;
    if (profile.function(callee).captures) events(EventKind::ClosureApplied) += calls;
  }
  // A call that is still open ends, for the profile, when the profile does.
  events(EventKind::FunctionExit) = events(EventKind::FunctionEnter);

  const auto ends = [](const CallEdge& edge) { return std::pair(edge.caller, edge.callee); };
  std::ranges::sort(edges, {}, ends);
  for (const CallEdge& edge : edges) {
    if (profile.edges.empty() || ends(profile.edges.back()) != ends(edge)) {
      profile.edges.push_back({edge.caller, edge.callee});
    }
    profile.edges.back().calls += edge.calls;
    profile.edges.back().tail_calls += edge.tail_calls;
  }
}

}  // namespace perilune::profiler
