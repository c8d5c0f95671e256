#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "profiler/heap/analysis.h"
#include "profiler/report/units.h"
#include "profiler/report/views.h"

namespace perilune::profiler {
namespace {

constexpr std::size_t kRetainersInSummary = 3;
// Under a row, a class or a line is worth a mention if it has one part in this many.
constexpr std::int64_t kSmallestDetail = 20;

std::string path_text(const Retainer& row) {
  return row.title() + (row.kind == Holding::Kind::Rest ? " (the rest)" : "");
}

void add_details(const Retainer& row, TextTable& table) {
  const auto add = [&](const std::string& text) {
    std::vector<Cell>& cells = table.rows.emplace_back(table.columns.size());
    cells.back() = {"  " + text, Tone::Faint};
  };
  const bool is_shared = row.kind == Holding::Kind::Shared;
  const std::string& root = row.paths.front().root;
  add(is_shared ? "shared: it is freed only when all of these let go"
                : row.type + (root.empty() ? "" : ", " + root));
  for (const HeapPath& path : std::span(row.paths).subspan(is_shared ? row.paths.size() : 1)) {
    add("also reached by " + path.text);
  }
  std::string classes;
  for (const ClassShare& share : row.classes) {
    if (share.bytes < row.retained_bytes / kSmallestDetail) break;
    absl::StrAppend(&classes, classes.empty() ? "holds " : ", ", format_count(share.count), " × ",
                    share.name, " (", format_bytes(share.bytes), ")");
  }
  if (!classes.empty()) add(classes);
  for (const PlaceShare& share : row.lines) {
    if (share.bytes < row.retained_bytes / kSmallestDetail) break;
    add(absl::StrCat(format_bytes(share.bytes), " allocated at ", std::string(share.place.source),
                     ":", share.place.line));
  }
}

void print_retainers(const HeapAnalysis& heap, std::size_t limit, TextPage& page) {
  page.heading("Who holds the heap",
               absl::StrCat(format_bytes(heap.total_bytes()), " in ",
                            format_count_of(heap.object_count, "object"),
                            heap.graph.sizes_are_estimates ? "; sizes are estimates" : ""));
  if (!heap.graph.is_whole) page.line(absl::StrCat("warning: ", kPartialHeapSnapshot), Tone::Warm);
  TextTable table{
      .columns = {{"retained"}, {"share"}, {"objects"}, {"path", TextColumn::Align::Left}}};
  const std::size_t shown = std::min(limit, heap.retainers.size());
  for (const Retainer& row : std::span(heap.retainers).first(shown)) {
    table.rows.push_back({format_bytes(row.retained_bytes),
                          percent_cell(row.retained_bytes, heap.total_bytes()),
                          format_count(row.retained_count),
                          {path_text(row), Tone::Strong}});
    add_details(row, table);
  }
  page.table(table);
  page.rows_left_out(shown, heap.retainers.size());
}

void print_classes(const HeapAnalysis& heap, std::size_t limit, TextPage& page) {
  page.heading("Classes by their own size");
  TextTable table{
      .columns = {
          {"size"}, {"share"}, {"retained"}, {"objects"}, {"class", TextColumn::Align::Left}}};
  for (const ClassShare& row :
       std::span(heap.by_class).first(std::min(limit, heap.by_class.size()))) {
    table.rows.push_back({format_bytes(row.bytes), percent_cell(row.bytes, heap.total_bytes()),
                          format_bytes(row.retained_bytes), format_count(row.count), row.name});
  }
  page.table(table);
  page.rows_left_out(table.rows.size(), heap.by_class.size());
}

Cell change_cell(std::int64_t change, std::string (*format)(std::int64_t)) {
  return {(change > 0 ? "+" : "") + format(change), change > 0 ? Tone::Hot : Tone::Good};
}

void print_holder_changes(const HeapAnalysis& before, const HeapAnalysis& after, std::size_t limit,
                          TextPage& page) {
  page.heading("Holders that changed",
               absl::StrCat("the heap went from ", format_bytes(before.total_bytes()), " to ",
                            format_bytes(after.total_bytes())));
  TextTable table{
      .columns = {{"before"}, {"after"}, {"change"}, {"path", TextColumn::Align::Left}}};
  for (const int sign : {1, -1}) {
    const std::vector<Retainer> rows =
        sign > 0 ? after.grown_since(before) : before.grown_since(after);
    for (const Retainer& row : std::span(rows).first(std::min(limit, rows.size()))) {
      const std::int64_t growth = std::min(row.growth, row.retained_bytes);
      const std::string larger = format_bytes(row.retained_bytes),
                        smaller = format_bytes(row.retained_bytes - growth);
      table.rows.push_back({sign > 0 ? smaller : larger,
                            sign > 0 ? larger : smaller,
                            change_cell(sign * growth, format_bytes),
                            {path_text(row), Tone::Strong}});
      if (sign > 0) add_details(row, table);
    }
  }
  table.rows.empty() ? page.line("  none did") : page.table(table);
}

void print_class_changes(const HeapAnalysis& before, const HeapAnalysis& after, std::size_t limit,
                         TextPage& page) {
  std::map<std::string, std::pair<ClassShare, ClassShare>> by_name;
  for (const ClassShare& row : before.by_class) by_name[row.name].first = row;
  for (const ClassShare& row : after.by_class) by_name[row.name].second = row;
  std::vector<std::pair<std::int64_t, std::string>> order;
  for (const auto& [name, sides] : by_name) {
    const std::int64_t change = sides.second.bytes - sides.first.bytes;
    if (change != 0) order.emplace_back(-std::abs(change), name);
  }
  if (order.empty()) return;
  std::ranges::sort(order);
  page.heading("Classes that changed");
  TextTable table{
      .columns = {
          {"before"}, {"after"}, {"change"}, {"objects"}, {"class", TextColumn::Align::Left}}};
  for (const auto& [size, name] : std::span(order).first(std::min(limit, order.size()))) {
    const auto& [was, is] = by_name[name];
    table.rows.push_back({format_bytes(was.bytes), format_bytes(is.bytes),
                          change_cell(is.bytes - was.bytes, format_bytes),
                          change_cell(is.count - was.count, format_count), name});
  }
  page.table(table);
  page.rows_left_out(table.rows.size(), order.size());
}

}  // namespace

void print_retainers_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  const auto heap = analyse_heap(profile);
  if (!heap) return page.line(absl::StrCat("note: ", kNoHeapSnapshot), Tone::Faint);
  print_retainers(*heap, options.rows_or(10), page);
  print_classes(*heap, options.rows_or(10), page);
}

void print_top_retainers(const Profile& profile, const ReportOptions& /*options*/, TextPage& page) {
  if (const auto heap = analyse_heap(profile)) print_retainers(*heap, kRetainersInSummary, page);
}

void print_heap_growth(const Profile& profile, const ReportOptions& options, TextPage& page) {
  if (profile.heaps.empty() || options.base->heaps.empty()) return;
  const auto before = analyse_heap(*options.base), after = analyse_heap(profile);
  print_holder_changes(*before, *after, options.rows_or(10), page);
  if (!before->graph.is_whole || !after->graph.is_whole) {
    page.line(absl::StrCat("warning: ", kPartialHeapSnapshot), Tone::Warm);
  }
  print_class_changes(*before, *after, options.rows_or(10), page);
}

}  // namespace perilune::profiler
