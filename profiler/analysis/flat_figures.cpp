#include "profiler/analysis/flat_figures.h"

#include <algorithm>
#include <string_view>
#include <tuple>

#include "profiler/analysis/keyed_rows.h"
#include "profiler/analysis/source_text.h"
#include "profiler/analysis/tree_builder.h"

namespace perilune::profiler {
namespace {

// Those that sites and lines have in full, and stacks only as an estimate.
constexpr std::array kSiteWeights = {Weight::AllocBytes, Weight::AllocCount, Weight::LiveBytes,
                                     Weight::LiveCount,  Weight::PeakBytes,  Weight::Work};

Figure flat_figure_of(Weight weight) { return facts_of(weight).by_function; }

std::vector<FunctionRow> rows_of_tree(const Profile& profile) {
  std::vector<FunctionRow> rows(profile.functions.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].function = rows[i].record.function = static_cast<FunctionId>(i);
  }
  const std::vector<Weights> totals = subtree_weights(profile.tree);
  const std::vector<bool> outermost = outermost_calls(profile.tree, rows.size());
  for (std::size_t i = 0; i < totals.size(); ++i) {
    FunctionRow& row = rows[index_of(profile.tree.nodes[i].function)];
    row.self += profile.tree.nodes[i].self;
    if (outermost[i]) row.total += totals[i];
  }
  return rows;
}

void take_record(const CallRecord& record, const Figures& figures, FunctionRow& row) {
  row.record = record;
  row.self[Weight::Time] = record.self_ns;
  row.total[Weight::Time] = record.total_ns;
  row.self[Weight::Cpu] = record.cpu_self_ns;
  row.total[Weight::Cpu] = record.cpu_total_ns;
  if (figures.has(Figure::Calls)) row.self[Weight::Calls] = static_cast<std::int64_t>(record.calls);
}

// By function. A site inside a zone belongs to the function that is running there.
std::vector<Weights> own_code_in_tree(const Profile& profile) {
  const std::vector<TreeNode>& nodes = profile.tree.nodes;
  std::vector<Weights> own(profile.functions.size());
  std::vector<FunctionId> running(nodes.size(), FunctionId::Root);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const bool is_zone = profile.function(nodes[i].function).kind == FunctionKind::Zone;
    running[i] = is_zone ? running[index_of(nodes[i].parent)] : nodes[i].function;
    own[index_of(running[i])] += nodes[i].self;
  }
  return own;
}

void take_sites(const Profile& profile, std::vector<FunctionRow>& rows) {
  const std::vector<Weights> estimated = own_code_in_tree(profile);
  std::vector<Weights> allocated(rows.size());
  Weights whole;
  for (const AllocationSite& site : profile.sites) {
    allocated[index_of(site.function)] += weights_of(site);
    whole += weights_of(site);
  }
  for (const LineRecord& line : profile.lines) {
    allocated[index_of(line.where.function)] += weights_of(line);
    whole += weights_of(line);
  }
  for (const Weight weight : kSiteWeights) {
    if (!profile.figures.has(flat_figure_of(weight))) continue;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      // The function's own part of an estimated total is replaced too.
      const std::int64_t callees = rows[i].total[weight] - estimated[i][weight];
      rows[i].self[weight] = allocated[i][weight];
      rows[i].total[weight] = std::min(allocated[i][weight] + callees, whole[weight]);
    }
  }
}

}  // namespace

Weights weights_of(const LineRecord& line) {
  Weights weights;
  weights[Weight::Time] = line.self_ns;
  weights[Weight::Cpu] = line.cpu_self_ns;
  weights[Weight::Work] = static_cast<std::int64_t>(line.work);
  return weights;
}

Weights weights_of(const AllocationSite& site) {
  Weights weights;
  weights[Weight::AllocBytes] = static_cast<std::int64_t>(site.bytes);
  weights[Weight::AllocCount] = static_cast<std::int64_t>(site.count);
  weights[Weight::LiveBytes] = static_cast<std::int64_t>(site.live_bytes);
  weights[Weight::LiveCount] = static_cast<std::int64_t>(site.live_count);
  weights[Weight::PeakBytes] = static_cast<std::int64_t>(site.peak_bytes);
  return weights;
}

std::vector<FunctionRow> figures_by_function(const Profile& profile) {
  std::vector<FunctionRow> rows = rows_of_tree(profile);
  // Records know which functions the tree had no room for, so that cost must not count twice.
  if (!profile.records.empty()) {
    take_record({.function = FunctionId::Truncated}, profile.figures,
                rows[index_of(FunctionId::Truncated)]);
  }
  for (const CallRecord& record : profile.records) {
    take_record(record, profile.figures, rows[index_of(record.function)]);
  }
  take_sites(profile, rows);
  return rows;
}

std::vector<FunctionRow> function_rows(const Profile& profile, Weight weight) {
  std::vector<FunctionRow> rows = figures_by_function(profile);
  std::erase_if(rows, [](const FunctionRow& row) {
    if (row.self != Weights{} || row.record.closures_created > 0) return false;
    return row.total == Weights{} || row.function == FunctionId::Root;
  });
  const auto rank = [weight](const FunctionRow& row) {
    return std::tuple(-row.self[weight], -row.total[weight], -row.self[Weight::Calls],
                      row.function);
  };
  std::ranges::sort(rows, {}, rank);
  return rows;
}

std::vector<LineRow> line_rows(const Profile& profile, Weight weight) {
  std::vector<LineRow> rows;
  KeyedRows<std::pair<std::string_view, std::uint32_t>> keys;
  LineRow nowhere;
  const auto row_at = [&](SourceLine where) -> LineRow& {
    if (where.function == FunctionId::None) return nowhere;
    const std::string_view file = source_key(profile.function(where.function));
    return keys.row(rows, {file, where.line}, {.where = where});
  };
  for (const LineRecord& line : profile.lines) {
    LineRow& row = row_at(line.where);
    row.self += weights_of(line);
    row.hits += line.hits;
    row.is_counted |= line.is_counted;
  }
  for (const AllocationSite& site : profile.sites) row_at(site.where).self += weights_of(site);
  std::ranges::sort(rows, {}, [weight](const LineRow& row) {
    return std::tuple(-row.self[weight], -row.self[Weight::AllocBytes], row.where.function,
                      row.where.line);
  });
  return rows;
}

std::vector<TypeRow> type_rows(const Profile& profile) {
  std::vector<TypeRow> rows(profile.allocation_types.size());
  for (const AllocationSite& site : profile.sites) {
    rows[index_of(site.type)].type = site.type;
    rows[index_of(site.type)].self += weights_of(site);
  }
  std::erase_if(rows, [](const TypeRow& row) { return row.self == Weights{}; });
  sort_by_bytes(rows);
  return rows;
}

void sort_by_bytes(std::vector<TypeRow>& rows) {
  std::ranges::sort(rows, {}, [](const TypeRow& row) {
    return std::pair(-row.self[Weight::AllocBytes], row.type);
  });
}

std::vector<Task> task_rows(const Profile& profile) {
  std::vector<Task> tasks(profile.tasks.begin() + 1, profile.tasks.end());
  std::erase_if(tasks, [](const Task& task) { return task.count == 0 && task.resumes == 0; });
  std::ranges::sort(tasks, {}, [](const Task& task) {
    return std::pair<Nanoseconds, std::string_view>(-task.run_ns, task.name);
  });
  return tasks;
}

Accuracy accuracy_by_function(const Figures& figures, Weight weight) {
  const Figure flat = flat_figure_of(weight);
  return figures.has(flat) ? figures[flat] : figures.of_stacks(weight);
}

std::int64_t total_weight(const Profile& profile, Weight weight) {
  const bool is_time = weight == Weight::Time || weight == Weight::Cpu;
  std::int64_t total = 0;
  if (is_time || !profile.figures.has(flat_figure_of(weight))) {
    for (const TreeNode& node : profile.tree.nodes) total += node.self[weight];
  } else if (weight == Weight::Calls) {
    for (const CallRecord& row : profile.records) total += static_cast<std::int64_t>(row.calls);
  } else if (weight == Weight::Work) {
    for (const LineRecord& line : profile.lines) total += static_cast<std::int64_t>(line.work);
  } else {
    for (const AllocationSite& site : profile.sites) total += weights_of(site)[weight];
  }
  return total;
}

std::vector<Weight> stack_weights(const Profile& profile) {
  Weights sum;
  for (const TreeNode& node : profile.tree.nodes) sum += node.self;
  std::vector<Weight> weights;
  for (const Weight weight : kAllWeights) {
    if (sum[weight] > 0 && profile.figures.of_stacks(weight) != Accuracy::Absent) {
      weights.push_back(weight);
    }
  }
  return weights;
}

void deal_work_to_stacks(Profile& profile) {
  if (!profile.figures.has(Figure::WorkByStack)) return;
  std::vector<TreeNode>& nodes = profile.tree.nodes;
  std::vector<std::int64_t> work(profile.functions.size());
  for (const LineRecord& line : profile.lines) {
    work[index_of(line.where.function)] += static_cast<std::int64_t>(line.work);
  }
  // A stack with no time gets a share only where the function has none at all.
  std::vector<double> shares(nodes.size(), 1), shares_left(work.size());
  std::vector<std::size_t> script(nodes.size());
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    const bool is_script = profile.function(nodes[i].function).kind == FunctionKind::Script;
    script[i] = is_script ? i : script[index_of(nodes[i].parent)];
    if (nodes[i].function == FunctionId::GarbageCollector) continue;
    shares[script[i]] += static_cast<double>(nodes[i].self[Weight::Time]);
  }
  std::vector<std::size_t> last_node(work.size());
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    shares_left[index_of(nodes[i].function)] += shares[i];
    last_node[index_of(nodes[i].function)] = i;
  }
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    const std::size_t id = index_of(nodes[i].function);
    const auto part =
        static_cast<std::int64_t>(static_cast<double>(work[id]) * shares[i] / shares_left[id]);
    work[id] -= nodes[i].self[Weight::Work] =
        i == last_node[id] ? work[id] : std::min(part, work[id]);
    shares_left[id] -= shares[i];
  }
  for (std::size_t id = index_of(FunctionId::Root) + 1; id < work.size(); ++id) {
    if (work[id] == 0) continue;
    nodes.emplace_back().function = static_cast<FunctionId>(id);
    nodes.back().self[Weight::Work] = work[id];
  }
}

void take_times_from_tree(Profile& profile) {
  std::vector<FunctionRow> rows = rows_of_tree(profile);
  for (const CallRecord& record : profile.records) rows[index_of(record.function)].record = record;
  profile.records.clear();
  for (FunctionRow& row : rows) {
    row.record.self_ns = row.self[Weight::Time];
    row.record.total_ns = row.total[Weight::Time];
    row.record.cpu_self_ns = row.self[Weight::Cpu];
    row.record.cpu_total_ns = row.total[Weight::Cpu];
    const bool empty = row.record == CallRecord{.function = row.function};
    if (!empty && row.function != FunctionId::Root) profile.records.push_back(row.record);
  }
}

bool counts_events_of(const Figures& figures, EventKind kind) {
  if (figures == Figures{} || kind == EventKind::FunctionEnter) return true;
  return figures.has(Figure::Tasks) &&
         (kind != EventKind::Allocation || figures.has(Figure::Allocations));
}

}  // namespace perilune::profiler
