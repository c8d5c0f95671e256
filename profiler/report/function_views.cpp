#include <algorithm>

#include "profiler/analysis/call_graph.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/report/units.h"
#include "profiler/report/views.h"

namespace perilune::profiler {
namespace {

constexpr std::size_t kCallersPerFunction = 8;

struct Caller {
  FunctionId function;
  std::int64_t weight;
  std::int64_t calls;
};

std::vector<Caller> callers_of(FunctionId callee, const std::vector<GraphEdge>& edges,
                               Weight weight) {
  std::vector<Caller> callers;
  for (const GraphEdge& edge : edges) {
    if (edge.callee != callee) continue;
    const auto calls = static_cast<std::int64_t>(edge.calls);
    callers.push_back({edge.caller, weight == Weight::Calls ? calls : edge.total[weight], calls});
  }
  std::ranges::sort(callers, {}, [](const Caller& caller) {
    return std::tuple(-caller.weight, -caller.calls, caller.function);
  });
  return callers;
}

std::string count_or_blank(std::int64_t count) { return count > 0 ? format_count(count) : ""; }

// Of the function's own time.
std::string compiled_cell(const Profile& profile, const FunctionRow& row) {
  const Nanoseconds self = row.record.self_ns;
  if (self == 0 || profile.function(row.function).kind != FunctionKind::Script) return "";
  return format_percent(std::min(row.record.compiled_ns, self), self);
}

}  // namespace

void print_top_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  const Weight weight = options.weight;
  if (!begin_weighted_view("Functions", profile, weight, WeightUse::ByFunction, page)) return;
  const Figures& figures = profile.figures;
  const Measure measure = Measure::of(profile, weight);
  const std::int64_t whole = total_weight(profile, weight);
  const bool totals = figures.of_stacks(weight) != Accuracy::Absent;
  const bool rough_totals = figures.of_stacks(weight) < accuracy_by_function(figures, weight);
  const bool calls = figures.has(Figure::Calls) && weight != Weight::Calls;
  const bool bytes = figures.has(Figure::Allocations) && weight != Weight::AllocBytes;
  const bool rough_calls = figures[Figure::Calls] != Accuracy::Exact;
  const bool rough_bytes = figures[Figure::Allocations] != Accuracy::Exact;

  TextTable table{.columns = {{"self"},
                              {"self%"},
                              {.title = rough_totals ? "total (est.)" : "total", .shown = totals},
                              {.title = "total%", .shown = totals},
                              {.title = rough_calls ? "calls (est.)" : "calls", .shown = calls},
                              {.title = rough_bytes ? "alloc (est.)" : "allocated", .shown = bytes},
                              {.title = "compiled", .shown = figures.has(Figure::Compiled)},
                              {"function", TextColumn::Align::Left}}};
  const std::vector<FunctionRow> rows = function_rows(profile, weight);
  for (const FunctionRow& row : rows) {
    if (table.rows.size() == options.rows_or(30)) break;
    const std::int64_t allocated = row.self[Weight::AllocBytes];
    const std::int64_t total = std::min(row.total[weight], whole);
    table.rows.push_back({measure.format(row.self[weight]), percent_cell(row.self[weight], whole),
                          measure.format(total), format_percent(total, whole),
                          count_or_blank(row.self[Weight::Calls]),
                          allocated > 0 ? format_bytes(allocated) : "", compiled_cell(profile, row),
                          function_cell(profile, row.function)});
  }
  page.table(table);
  page.rows_left_out(table.rows.size(), rows.size());
}

void print_callers_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  const Weight weight = options.weight;
  const bool by_calls = weight == Weight::Calls;
  const WeightUse use = by_calls ? WeightUse::ByFunction : WeightUse::ByStack;
  if (!begin_weighted_view("Callers", profile, weight, use, page)) return;
  const Measure measure = Measure::of(profile, weight);
  const std::int64_t whole = total_weight(profile, weight);
  const std::vector<GraphEdge> edges = call_graph(profile);
  const std::vector<FunctionRow> rows = function_rows(profile, weight);
  const std::size_t shown = std::min(rows.size(), options.rows_or(15));

  TextTable table{
      .columns = {{by_calls ? "calls" : "total"},
                  {"share"},
                  {.title = "calls", .shown = profile.figures.has(Figure::Calls) && !by_calls},
                  {"function, and its callers", TextColumn::Align::Left}}};
  for (const FunctionRow& row : std::span(rows).first(shown)) {
    const std::int64_t total = by_calls ? row.self[weight] : std::min(row.total[weight], whole);
    if (!table.rows.empty()) table.rows.emplace_back();
    table.rows.push_back({measure.format(total),
                          percent_cell(total, whole),
                          count_or_blank(row.self[Weight::Calls]),
                          {profile.function(row.function).label(), Tone::Strong}});
    const std::vector<Caller> callers = callers_of(row.function, edges, weight);
    const std::size_t listed = std::min(callers.size(), std::max(kCallersPerFunction, options.top));
    for (const Caller& caller : std::span(callers).first(listed)) {
      // A caller's part may be an estimate, where the total is exact.
      const std::int64_t part = std::min(caller.weight, total);
      const std::string label = "  ← " + profile.function(caller.function).label();
      table.rows.push_back({part > 0 ? measure.format(part) : "",
                            part > 0 ? format_percent(part, whole) : "",
                            count_or_blank(caller.calls), label});
    }
    if (listed == callers.size()) continue;
    const std::string rest = "  … and " + std::to_string(callers.size() - listed) + " more";
    table.rows.push_back({"", "", "", {rest, Tone::Faint}});
  }
  page.table(table);
}

}  // namespace perilune::profiler
