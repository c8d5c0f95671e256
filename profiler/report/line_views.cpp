#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/source_text.h"
#include "profiler/report/printable.h"
#include "profiler/report/units.h"
#include "profiler/report/views.h"

namespace perilune::profiler {
namespace {

constexpr std::size_t kSourceColumns = 100;

// Quotes lines of source, reading each file once.
class LineQuoter {
 public:
  explicit LineQuoter(const Profile& profile) : profile_(profile) {}

  std::string quote(SourceLine where) {
    const Function& function = profile_.function(where.function);
    const auto [entry, added] = files_.try_emplace(source_key(function));
    std::vector<std::string>& lines = entry->second;
    if (added) {
      const std::string text = source_text(profile_, function);
      for (const std::string_view line : split_source_lines(text)) lines.emplace_back(line);
    }
    if (where.line == 0 || where.line > lines.size()) return {};
    absl::StripAsciiWhitespace(&lines[where.line - 1]);
    return ellipsized(printable_source(lines[where.line - 1]), kSourceColumns);
  }

 private:
  const Profile& profile_;
  absl::flat_hash_map<std::string, std::vector<std::string>> files_;
};

void print_line_table(const Profile& profile, Weight weight, std::size_t limit, TextPage& page) {
  const Measure measure = Measure::of(profile, weight);
  const std::int64_t whole = total_weight(profile, weight);
  const bool is_time = measure.unit == Measure::Unit::Duration;
  const bool live = weight >= Weight::LiveBytes;
  const Weight count = live ? Weight::LiveCount : Weight::AllocCount;
  const bool allocations = profile.figures.has(Figure::Allocations);

  std::vector<LineRow> rows = line_rows(profile, weight);
  std::erase_if(rows, [weight](const LineRow& row) { return row.self[weight] == 0; });
  TextTable table{.columns = {{"self"},
                              {"self%"},
                              {.title = "allocated", .shown = allocations && is_time},
                              {.title = "count", .shown = measure.unit == Measure::Unit::Bytes},
                              {"line", TextColumn::Align::Left},
                              {"", TextColumn::Align::Left}}};
  LineQuoter quoter(profile);
  for (const LineRow& row : std::span(rows).first(std::min(limit, rows.size()))) {
    const std::int64_t allocated = row.self[Weight::AllocBytes];
    Cell place(profile.function(row.where.function).source + ":" + std::to_string(row.where.line));
    place.subject = row.where;
    table.rows.push_back({measure.format(row.self[weight]),
                          percent_cell(row.self[weight], whole),
                          allocated > 0 ? format_bytes(allocated) : "",
                          format_count(row.self[count]),
                          place,
                          {quoter.quote(row.where), Tone::Code}});
  }
  page.table(table);
  page.rows_left_out(table.rows.size(), rows.size());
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

void print_lines_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  if (!require_figure(profile, Figure::LineTime, page)) return;
  // Calls are not counted by line.
  const Weight weight = options.weight == Weight::Calls ? Weight::Time : options.weight;
  if (weight == Weight::Time && !profile.lines.empty()) {
    page.heading("Lines by wall time", accuracy_name(profile.figures[Figure::LineTime]));
  } else if (!begin_weighted_view("Lines", profile, weight, WeightUse::ByFunction, page)) {
    return;
  }
  print_line_table(profile, weight, options.rows_or(30), page);
}

void print_memory_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  if (!require_figure(profile, Figure::Allocations, page)) return;
  ReportOptions part = options;
  part.top = options.rows_or(10);
  // Whoever asked for the live heap is after a leak, which is then the first row.
  part.weight = Weight::LiveBytes;
  if (profile.figures.has(Figure::LiveHeap)) print_lines_view(profile, part, page);
  print_type_table(profile, page);
  part.weight = options.weight == Weight::AllocCount ? Weight::AllocCount : Weight::AllocBytes;
  print_top_view(profile, part, page);
  print_lines_view(profile, part, page);
  require_figure(profile, Figure::LiveHeap, page);
}

}  // namespace perilune::profiler
