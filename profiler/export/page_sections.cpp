#include "profiler/analysis/flat_figures.h"
#include "profiler/export/page_data.h"
#include "profiler/report/views.h"

namespace perilune::profiler {
namespace {

// A terminal view that the page shows as a tab of tables.
struct PageSection {
  std::string_view title;
  PrintView* print;
  bool (*applies)(const Profile&);
};

constexpr auto kPageSections = std::to_array<PageSection>({
    {"Memory", print_memory_view,
     [](const Profile& profile) { return profile.figures.has(Figure::Allocations); }},
    {"GC", print_gc_view, [](const Profile& profile) { return profile.figures.has(Figure::Gc); }},
    {"Tasks", print_tasks_view, [](const Profile& profile) { return !task_rows(profile).empty(); }},
    {"Zones", print_zone_figures,
     [](const Profile& profile) { return !profile.zone_runs.empty(); }},
    {"Metrics", print_metrics_view,
     [](const Profile& profile) {
       return !profile.metrics.empty() || !profile.system_metrics.empty();
     }},
    {"Waits", print_waits_view, [](const Profile& profile) { return !profile.waits.empty(); }},
    {"Workers", print_workers_view,
     [](const Profile& profile) { return profile.workers.size() > 1; }},
});

void write_page_cell(const Cell& cell, JsonWriter& json) {
  constexpr std::array<std::string_view, 7> kTones = {"plain", "strong", "faint", "hot",
                                                      "warm",  "good",   "code"};
  json.begin_object().field("text", cell.text).field("tone", kTones[index_of(cell.tone)]);
  if (cell.share) json.field("share", *cell.share);
  if (cell.subject.function != FunctionId::None)
    json.field("function", index_of(cell.subject.function));
  if (cell.subject.line != 0) json.field("line", cell.subject.line);
  if (cell.span) json.column("span", *cell.span, std::identity());
  json.end_object();
}

void write_page_table(const TextTable& table, JsonWriter& json) {
  json.key("columns").begin_array();
  for (const TextColumn& column : table.columns) {
    json.begin_object().field("title", column.title);
    json.field("left", column.align == TextColumn::Align::Left).end_object();
  }
  json.end_array().key("rows").begin_array();
  for (const std::vector<Cell>& row : table.rows) {
    json.begin_array();
    for (const Cell& cell : row) write_page_cell(cell, json);
    json.end_array();
  }
  json.end_array();
}

}  // namespace

void write_page_sections(const Profile& profile, const ReportOptions& options, JsonWriter& json) {
  json.begin_array();
  for (const PageSection& section : kPageSections) {
    if (!section.applies(profile)) continue;
    TextPage page(false);
    section.print(profile, options, page);
    json.begin_object().field("title", section.title).key("blocks").begin_array();
    for (const PageBlock& block : page.blocks()) {
      if (block.is_blank()) continue;
      json.begin_object().field("text", block.line.text);
      if (!block.title.empty()) json.field("title", block.title);
      if (!block.table.columns.empty()) write_page_table(block.table, json);
      json.end_object();
    }
    json.end_array().end_object();
  }
  json.end_array();
}

}  // namespace perilune::profiler
