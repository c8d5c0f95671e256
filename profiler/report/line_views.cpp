#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/source_text.h"
#include "profiler/report/printable.h"
#include "profiler/report/units.h"
#include "profiler/report/views.h"

namespace perilune::profiler {
namespace {

void print_line_table(const Profile& profile, Weight weight, std::size_t limit, TextPage& page) {
  const Measure measure = Measure::of(profile, weight);
  const std::int64_t whole = total_weight(profile, weight);
  const bool is_time = measure.unit == Measure::Unit::Duration;
  const bool live = weight == Weight::LiveBytes || weight == Weight::LiveCount;
  const Weight count = live ? Weight::LiveCount : Weight::AllocCount;
  const bool allocations = profile.figures.has(Figure::Allocations);

  std::vector<LineRow> rows = line_rows(profile, weight);
  std::erase_if(rows, [weight](const LineRow& row) { return row.self[weight] == 0; });
  TextTable table{
      .columns = {{"self"},
                  {"self%"},
                  {.title = "allocated", .shown = allocations && is_time},
                  {.title = "count",
                   .shown = measure.unit == Measure::Unit::Bytes && weight != Weight::PeakBytes},
                  {.title = "hits", .shown = profile.figures.has(Figure::Work)},
                  {"line", TextColumn::Align::Left},
                  {"", TextColumn::Align::Left}}};
  SourceLines sources(profile);
  for (const LineRow& row : std::span(rows).first(std::min(limit, rows.size()))) {
    const std::int64_t allocated = row.self[Weight::AllocBytes];
    table.rows.push_back({measure.format(row.self[weight]), percent_cell(row.self[weight], whole),
                          allocated > 0 ? format_bytes(allocated) : "",
                          format_count(row.self[count]),
                          format_count(static_cast<std::int64_t>(row.hits)),
                          line_cell(profile, row.where), code_cell(sources.line(row.where))});
  }
  page.table(table);
  page.rows_left_out(table.rows.size(), rows.size());
}

// "3-7, 12": a run is of lines with no code between them that ran.
std::string runs_never_hit(const std::map<std::uint32_t, std::uint64_t>& hits, std::size_t limit) {
  std::string text;
  const auto never_ran = [](const auto& line) { return line.second == 0; };
  for (auto first = hits.begin();
       (first = std::find_if(first, hits.end(), never_ran)) != hits.end();) {
    if (limit-- == 0) return text + ", …";
    const auto end = std::find_if_not(first, hits.end(), never_ran);
    absl::StrAppend(&text, text.empty() ? "" : ", ", first->first);
    if (std::prev(end) != first) absl::StrAppend(&text, "-", std::prev(end)->first);
    first = end;
  }
  return text;
}

void print_type_table(const Profile& profile, TextPage& page) {
  page.heading("Allocations by type", accuracy_name(profile.figures[Figure::Allocations]));
  const std::int64_t whole = total_weight(profile, Weight::AllocBytes);
  TextTable table{.columns = {{"allocated"},
                              {"share"},
                              {"count"},
                              {"average"},
                              {.title = "live", .shown = profile.figures.has(Figure::LiveHeap)},
                              {"type", TextColumn::Align::Left}}};
  for (const TypeRow& row : type_rows(profile)) {
    const std::int64_t bytes = row.self[Weight::AllocBytes];
    const std::int64_t count = row.self[Weight::AllocCount];
    table.rows.push_back({format_bytes(bytes), percent_cell(bytes, whole), format_count(count),
                          format_bytes(count == 0 ? 0 : bytes / count),
                          format_bytes(row.self[Weight::LiveBytes]),
                          profile.allocation_types[index_of(row.type)]});
  }
  page.table(table);
}

}  // namespace

void print_costliest_lines(const Profile& profile, const ReportOptions& options, TextPage& page) {
  // Without time there may still be work.
  const bool has_only_work = options.weight == Weight::Time && profile.figures.has(Figure::Work) &&
                             !profile.figures.has(Figure::LineTime);
  const Weight weight = has_only_work ? Weight::Work : options.weight;
  if (weight != Weight::Work && !require_figure(profile, Figure::LineTime, page)) return;
  if (weight == Weight::Time && !profile.lines.empty()) {
    page.heading("Lines by wall time",
                 std::string(accuracy_name(profile.figures[Figure::LineTime])) +
                     margin_remark(profile, weight));
  } else if (!begin_weighted_view("Lines", profile, weight, WeightUse::ByFunction, page)) {
    return;
  }
  print_line_table(profile, weight, options.rows_or(30), page);
}

void print_coverage(const Profile& profile, const ReportOptions& options, TextPage& page) {
  if (!profile.figures.has(Figure::Work)) return;
  struct File {
    FunctionId function;
    std::map<std::uint32_t, std::uint64_t> hits;
  };
  std::map<std::string_view, File> files;
  for (const LineRow& row : line_rows(profile, Weight::Work)) {
    if (!row.is_counted || row.where.line == 0) continue;
    const std::string_view key = source_key(profile.function(row.where.function));
    files.try_emplace(key, File{row.where.function, {}}).first->second.hits[row.where.line] =
        row.hits;
  }
  TextTable table{.columns = {{"ran"},
                              {"of"},
                              {"share"},
                              {"source", TextColumn::Align::Left},
                              {"lines that never ran", TextColumn::Align::Left}}};
  std::int64_t all_ran = 0, all = 0;
  for (const auto& [key, file] : files) {
    const auto ran =
        std::ranges::count_if(file.hits, [](const auto& line) { return line.second > 0; });
    all_ran += ran;
    all += std::ssize(file.hits);
    if (table.rows.size() == options.rows_or(30)) continue;
    Cell source(profile.function(file.function).source);
    const auto missed =
        std::ranges::find(file.hits, 0, &std::pair<const std::uint32_t, std::uint64_t>::second);
    source.subject = {file.function,
                      (missed != file.hits.end() ? missed : file.hits.begin())->first};
    table.rows.push_back({format_count(ran), format_count(std::ssize(file.hits)),
                          format_percent(ran, std::ssize(file.hits)), source,
                          runs_never_hit(file.hits, options.rows_or(12))});
  }
  page.heading("Coverage",
               absl::StrCat(format_count(all_ran), " of ", format_count_of(all, "line"), " ran"));
  page.table(table);
  page.rows_left_out(table.rows.size(), files.size());
}

void print_lines_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  print_costliest_lines(profile, options, page);
  print_coverage(profile, options, page);
}

void print_memory_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  if (!require_figure(profile, Figure::Allocations, page)) return;
  ReportOptions part = options;
  part.top = options.rows_or(10);
  // Whoever asked for the live heap is after a leak, which is then the first row.
  part.weight = Weight::LiveBytes;
  if (profile.figures.has(Figure::LiveHeap)) print_costliest_lines(profile, part, page);
  part.weight = Weight::PeakBytes;
  if (profile.figures.has(Figure::Peak)) print_costliest_lines(profile, part, page);
  print_type_table(profile, page);
  part.weight = options.weight == Weight::AllocCount ? Weight::AllocCount : Weight::AllocBytes;
  print_top_view(profile, part, page);
  print_costliest_lines(profile, part, page);
  require_figure(profile, Figure::LiveHeap, page);
}

}  // namespace perilune::profiler
