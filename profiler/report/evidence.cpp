#include "profiler/report/evidence.h"

#include <algorithm>

#include "profiler/analysis/combining/profile_sum.h"
#include "profiler/analysis/keyed_rows.h"
#include "profiler/report/units.h"

namespace perilune::profiler {

Evidence::Evidence(const Profile& run)
    : profile(run),
      whole(total_weight(run, Weight::Time)),
      all_bytes(total_weight(run, Weight::AllocBytes)),
      sources(run) {}

std::vector<Evidence::Allocated> Evidence::allocated(std::initializer_list<std::string_view> types,
                                                     bool by_operators) const {
  std::vector<Allocated> rows;
  KeyedRows<std::pair<FunctionId, std::uint32_t>> keys;
  for (const AllocationSite& site : profile.sites) {
    if (site.where.function == FunctionId::None ||
        (by_operators && site.function != site.where.function))
      continue;
    if (types.size() != 0 &&
        std::ranges::count(types, profile.allocation_types[index_of(site.type)]) == 0)
      continue;
    Allocated& row = keys.row(rows, {site.where.function, site.where.line}, {site.where});
    row.count += static_cast<std::int64_t>(site.count);
    row.bytes += static_cast<std::int64_t>(site.bytes);
  }
  keep_first_by(rows, SIZE_MAX, [](const Allocated& row) { return -row.bytes; });
  return rows;
}

std::vector<Evidence::Calls> Evidence::calls_of(
    std::initializer_list<std::string_view> builtins) const {
  const auto is_wanted = [&](FunctionId id) {
    const Function& function = profile.function(id);
    return function.kind == FunctionKind::Builtin &&
           std::ranges::count(builtins, function.name) != 0;
  };
  std::vector<Calls> rows;
  KeyedRows<FunctionId> keys;
  const std::vector<std::int64_t> totals = profile.tree.totals(Weight::Time);
  for (std::size_t i = 1; i < totals.size(); ++i) {
    const TreeNode& node = profile.tree.nodes[i];
    if (!is_wanted(node.function)) continue;
    NodeId caller = node.parent;
    while (caller != NodeId::Root &&
           profile.function(profile.tree[caller].function).kind != FunctionKind::Script) {
      caller = profile.tree[caller].parent;
    }
    if (caller == NodeId::Root) continue;
    Calls& row = keys.row(rows, profile.tree[caller].function, {profile.tree[caller].function});
    row.self_ns += node.self[Weight::Time];
    row.total_ns += totals[i];
  }
  for (const CallEdge& edge : profile.edges) {
    if (!is_wanted(edge.callee) || profile.function(edge.caller).kind != FunctionKind::Script)
      continue;
    keys.row(rows, edge.caller, {edge.caller}).count += static_cast<std::int64_t>(edge.calls);
  }
  return rows;
}

SourceLine Evidence::line_in(FunctionId function, std::string_view word) {
  SourceLine best{function, profile.function(function).line};
  std::pair<bool, Nanoseconds> best_rank{false, -1};
  const auto consider = [&](SourceLine where, Nanoseconds time) {
    if (where.function != function) return;
    const std::pair rank(sources.line(where).find(word) != std::string_view::npos, time);
    if (rank > best_rank) std::tie(best, best_rank) = std::pair(where, rank);
  };
  for (const LineRecord& line : profile.lines) consider(line.where, line.self_ns);
  for (const AllocationSite& site : profile.sites) consider(site.where, 0);
  // The collector's time is no line's, so the line that calls it may have no figures at all.
  constexpr std::uint32_t kLongestSearch = 10'000;
  const Function& whole_function = profile.function(function);
  const std::uint32_t last = whole_function.line > 0 ? whole_function.last_line : kLongestSearch;
  for (std::uint32_t line = whole_function.line; !best_rank.first && line <= last; ++line) {
    if (sources.line({function, line}).find(word) != std::string_view::npos) {
      consider({function, line}, 0);
    }
  }
  return best;
}

SourceLine Evidence::line_under(const std::string& label) const {
  std::vector<bool> is_top(profile.functions.size()), is_under(profile.tree.nodes.size());
  for (std::size_t id = 0; id < is_top.size(); ++id)
    is_top[id] = profile.functions[id].label() == label;
  std::vector<bool> ran_under(profile.functions.size());
  for (std::size_t i = 1; i < is_under.size(); ++i) {
    const TreeNode& node = profile.tree.nodes[i];
    is_under[i] = is_under[index_of(node.parent)] || is_top[index_of(node.function)];
    if (is_under[i]) ran_under[index_of(node.function)] = true;
  }
  LineRecord best;
  for (const LineRecord& line : profile.lines) {
    if (ran_under[index_of(line.where.function)] && line.self_ns > best.self_ns) best = line;
  }
  return best.where;
}

Nanoseconds Evidence::time_at(SourceLine where) const {
  const auto line = std::ranges::find(profile.lines, where, &LineRecord::where);
  return line != profile.lines.end() ? line->self_ns : 0;
}

Nanoseconds Evidence::collector_time_for(std::int64_t bytes) const {
  return static_cast<Nanoseconds>(static_cast<double>(profile.gc.pauses.total_ns) *
                                  share_of(bytes, all_bytes));
}

double Evidence::share(Nanoseconds time) const { return std::min(share_of(time, whole), 1.0); }

}  // namespace perilune::profiler
