#include <algorithm>
#include <cmath>

#include "absl/strings/str_replace.h"
#include "profiler/analysis/call_graph.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/core/formatted.h"
#include "profiler/export/formats.h"
#include "profiler/report/key_figures.h"
#include "profiler/report/printable.h"
#include "profiler/report/units.h"

namespace perilune::profiler {
namespace {

// More than this is slow to lay out and impossible to read.
constexpr std::size_t kGraphNodes = 80;
constexpr std::size_t kEdgesPerNode = 3;
constexpr std::size_t kGraphLabelColumns = 200;

// Graphviz reads HTML entities even in plain labels.
std::string dot_text(std::string_view text) {
  return absl::StrReplaceAll(ellipsized(printable(text), kGraphLabelColumns),
                             {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

void write_dot_node(const Profile& profile, const FunctionRow& row, Weight weight,
                    std::int64_t whole, Sink& sink) {
  const Measure measure = Measure::of(profile, weight);
  const auto figure = [&](const char* title, std::int64_t amount) {
    sink.write("\\n", title, measure.format(amount), " (", format_percent(amount, whole), ')');
  };
  sink.write("  f", index_of(row.function), " [label=\"",
             dot_text(profile.function(row.function).label()));
  figure("self ", row.self[weight]);
  if (profile.figures.of_stacks(weight) != Accuracy::Absent) figure("total ", row.total[weight]);
  if (row.record.calls > 0) sink.write("\\n", format_count_of(row.self[Weight::Calls], "call"));
  const double heat = std::sqrt(std::min(share_of(row.self[weight], whole), 1.0));
  sink.write(
      formatted("\", fontsize=%.1f, fillcolor=\"0.06 %.3f 1\"];\n", 10 + (14 * heat), 0.75 * heat));
}

}  // namespace

void write_dot(const Profile& profile, const ReportOptions& options, Sink& sink) {
  const Weight weight = options.weight;
  const Measure measure = Measure::of(profile, weight);
  const std::int64_t whole = total_weight(profile, weight);
  sink.write(
      "digraph profile {\n  label=\"", dot_text(profile_title(profile)), ": ",
      measure.format(whole), ' ', measure.title, "\";\n  labelloc=t;\n  fontname=\"Helvetica\";\n",
      "  node [shape=box, style=\"filled,rounded\", fontname=\"Helvetica\", color=gray50];\n",
      "  edge [fontname=\"Helvetica\", fontsize=9, color=gray40];\n");

  std::vector<FunctionRow> rows = function_rows(profile, weight);
  const auto size_of = [weight](const FunctionRow& row) {
    return std::max(row.total[weight], row.self[weight]);
  };
  std::ranges::sort(rows, {},
                    [&](const FunctionRow& row) { return std::pair(-size_of(row), row.function); });
  rows.resize(std::min(rows.size(), options.rows_or(kGraphNodes)));
  std::vector<bool> drawn(profile.functions.size());
  for (const FunctionRow& row : rows) {
    if (size_of(row) == 0) break;
    drawn[index_of(row.function)] = true;
    write_dot_node(profile, row, weight, whole, sink);
  }

  std::vector<GraphEdge> edges = call_graph(profile);
  std::erase_if(edges, [&](const GraphEdge& edge) {
    return !drawn[index_of(edge.caller)] || !drawn[index_of(edge.callee)];
  });
  const auto amount_of = [weight](const GraphEdge& edge) {
    return weight == Weight::Calls ? static_cast<std::int64_t>(edge.calls) : edge.total[weight];
  };
  std::ranges::sort(edges, {}, [&](const GraphEdge& edge) {
    return std::tuple(-amount_of(edge), edge.caller, edge.callee);
  });
  edges.resize(std::min(edges.size(), kEdgesPerNode * std::max(kGraphNodes, rows.size())));
  for (const GraphEdge& edge : edges) {
    sink.write("  f", index_of(edge.caller), " -> f", index_of(edge.callee), " [label=\" ");
    if (amount_of(edge) > 0 && weight != Weight::Calls)
      sink.write(measure.format(amount_of(edge)), "\\n ");
    if (edge.calls > 0) sink.write(format_count_of(static_cast<std::int64_t>(edge.calls), "call"));
    sink.write(formatted("\", penwidth=%.2f];\n",
                         0.7 + (5 * std::min(share_of(amount_of(edge), whole), 1.0))));
  }
  sink.write("}\n");
}

}  // namespace perilune::profiler
