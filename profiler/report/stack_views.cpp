#include <algorithm>

#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/stack_patterns.h"
#include "profiler/analysis/tree_builder.h"
#include "profiler/core/formatted.h"
#include "profiler/report/units.h"
#include "profiler/report/views.h"

namespace perilune::profiler {
namespace {

// Deeper frames show their depth as a number, or recursion would indent them off the screen.
constexpr std::size_t kDeepestIndent = 32;

// What `function` does, whoever calls it: the subtrees of its outermost calls, merged.
FlameTree callee_tree(const FlameTree& tree, FunctionId function) {
  TreeBuilder builder;
  std::vector<NodeId> moved_to(tree.nodes.size());
  for (std::size_t i = 1; i < tree.nodes.size(); ++i) {
    const TreeNode& node = tree.nodes[i];
    const NodeId parent = moved_to[index_of(node.parent)];
    if (parent == NodeId::Root && node.function != function) continue;
    moved_to[i] = builder.child(parent, node.function);
    builder.self(moved_to[i]) += node.self;
  }
  return std::move(builder).finish();
}

// Prints blocks of the call graph into one table.
class TreePrinter {
 public:
  TreePrinter(const Profile& profile, const ReportOptions& options)
      : profile_(profile),
        options_(options),
        whole_(profile.tree.totals(options.weight)[0]),
        printed_(profile.functions.size()) {}

  [[nodiscard]] bool is_heavy(std::int64_t weight) const {
    return weight > 0 && static_cast<double>(weight) * 100 >=
                             options_.percent_limit * static_cast<double>(whole_);
  }
  [[nodiscard]] bool has_printed(FunctionId function) const { return printed_[index_of(function)]; }

  std::vector<std::vector<Cell>> block(const FlameTree& tree) {
    const Measure measure = Measure::of(profile_, options_.weight);
    const std::vector<std::int64_t> totals = tree.totals(options_.weight);
    std::vector<std::vector<Cell>> rows;
    std::vector<bool> more_siblings;  // For each open level.
    ChildLists children(tree);
    const auto total_of = [&](NodeId node) { return totals[index_of(node)]; };
    const auto enter = [&](NodeId node, std::size_t depth) {
      if (!is_heavy(total_of(node))) return false;
      std::ranges::sort(children[node], {},
                        [&](NodeId child) { return std::pair(-total_of(child), child); });
      if (depth == 0) return true;
      const std::span<NodeId> siblings = children[tree[node].parent];
      const auto next = std::ranges::find(siblings, node) + 1;
      more_siblings.resize(depth);
      more_siblings.back() = next != siblings.end() && is_heavy(total_of(*next));
      const std::int64_t self = tree[node].self[options_.weight];
      printed_[index_of(tree[node].function)] = true;
      rows.push_back({percent_cell(total_of(node), whole_), measure.format(total_of(node)),
                      self > 0 ? measure.format(self) : "",
                      branches(more_siblings) + profile_.function(tree[node].function).label()});
      return true;
    };
    children.walk(enter, [](NodeId) {});
    return rows;
  }

 private:
  static std::string branches(const std::vector<bool>& more_siblings) {
    std::string text;
    const std::size_t depth = more_siblings.size();
    for (std::size_t i = 1; i + 1 < std::min(depth, kDeepestIndent); ++i) {
      text += more_siblings[i] ? "│ " : "  ";
    }
    if (depth > kDeepestIndent) return text + "[" + std::to_string(depth) + "] ";
    if (depth > 1) text += more_siblings.back() ? "├ " : "└ ";
    return text;
  }

  const Profile& profile_;
  const ReportOptions& options_;
  std::int64_t whole_;
  std::vector<bool> printed_;
};

void print_patterns(const Profile& profile, Weight weight,
                    const std::vector<StackPattern>& patterns, TextPage& page) {
  const Measure measure = Measure::of(profile, weight);
  const std::int64_t whole = profile.tree.totals(weight)[0];
  TextTable table{
      .columns = {{"share"}, {"total"}, {"stacks"}, {"outermost first", TextColumn::Align::Left}}};
  for (const StackPattern& pattern : patterns) {
    if (!table.rows.empty()) table.rows.emplace_back();
    std::vector<Cell> row = {percent_cell(pattern.weight, whole), measure.format(pattern.weight),
                             format_count(static_cast<std::int64_t>(pattern.stacks))};
    for (const PatternFrame& frame : pattern.frames) {
      const char* joint = &frame == &pattern.frames.front() ? "  " : "→ ";
      row.emplace_back((frame.after_gap ? "… " : joint) + profile.function(frame.function).label(),
                       &frame == &pattern.frames.back() ? Tone::Strong : Tone::Plain);
      table.rows.push_back(std::exchange(row, std::vector<Cell>(3)));
    }
  }
  page.table(table);
}

}  // namespace

void print_tree_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  if (!begin_weighted_view("Call graph", profile, options.weight, WeightUse::ByStack, page)) return;
  TreePrinter printer(profile, options);
  TextTable table{.columns = {{"share"}, {"total"}, {"self"}, {"", TextColumn::Align::Left}},
                  .rows = printer.block(profile.tree)};

  // A function can be heavy overall and light under each of its callers. It gets a block of its
  // own, unless an earlier block shows it or nothing would stand under it.
  std::vector<FunctionRow> functions = function_rows(profile, options.weight);
  std::ranges::sort(functions, {}, [&](const FunctionRow& row) {
    return std::pair(-row.total[options.weight], row.function);
  });
  for (const FunctionRow& row : functions) {
    if (!printer.is_heavy(row.total[options.weight])) break;
    if (printer.has_printed(row.function)) continue;
    std::vector<std::vector<Cell>> block = printer.block(callee_tree(profile.tree, row.function));
    if (block.size() < 2) continue;
    block.front().back().text += ", from all its callers";
    table.rows.emplace_back();
    table.rows.insert(table.rows.end(), block.begin(), block.end());
  }
  page.table(table);
  if (options.percent_limit > 0) {
    page.line(formatted("  Calls under %g%% are left out.", options.percent_limit), Tone::Faint);
  }
}

void print_hot_paths_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  const Weight weight = options.weight;
  if (!begin_weighted_view("Hot paths", profile, weight, WeightUse::ByStack, page)) return;
  print_patterns(
      profile, weight,
      hot_paths(profile.tree, figures_by_function(profile), own_functions(profile, options.own),
                weight, options.rows_or(kDefaultHotPaths)),
      page);
}

void print_suffixes_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  const Weight weight = options.weight;
  if (!begin_weighted_view("Stack suffixes", profile, weight, WeightUse::ByStack, page)) return;
  print_patterns(profile, weight,
                 common_suffixes(profile.tree, weight, options.rows_or(kDefaultSuffixes)), page);
}

}  // namespace perilune::profiler
