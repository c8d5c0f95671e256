#include <algorithm>
#include <utility>

#include "profiler/analysis/combining/diff.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/margins.h"
#include "profiler/analysis/source_text.h"
#include "profiler/report/units.h"
#include "profiler/report/views.h"

namespace perilune::profiler {
namespace {

struct Change {
  std::string label;
  std::int64_t before;
  std::int64_t after;
};

// What the two sides' figures mean, and how well they are known.
struct Scales {
  Scales(const Profile& profile, const ReportOptions& options)
      : measure(Measure::of(profile, options.weight)),
        base_sample(amount_of_sample(*options.base, options.weight)),
        sample(amount_of_sample(profile, options.weight)) {}

  Measure measure;
  double base_sample, sample;
};

std::vector<Cell> change_row(const Change& change, const Scales& scales) {
  const Measure& measure = scales.measure;
  const bool is_chance =
      is_within_margin(change.before, change.after, scales.base_sample, scales.sample);
  Tone tone = Tone::Plain;
  if (change.after != change.before) tone = change.after > change.before ? Tone::Hot : Tone::Good;
  if (is_chance) tone = Tone::Faint;
  return {measure.format(change.before),
          measure.format(change.after),
          {measure.format_change(change.after - change.before), tone},
          {(is_chance ? "~" : "") + format_growth(change.before, change.after), tone},
          change.label};
}

TextTable change_table(const char* subject) {
  return {.columns = {{"before"}, {"after"}, {"change"}, {}, {subject, TextColumn::Align::Left}}};
}

// Growth first, the largest on top; then what shrank, the same way.
void print_changes(const Profile& profile, const ReportOptions& options,
                   Weights FunctionRow::* part, TextPage& page) {
  const std::vector<FunctionRow> before = figures_by_function(*options.base);
  const std::vector<FunctionRow> after = figures_by_function(profile);
  std::vector<std::pair<std::int64_t, std::size_t>> grew;
  std::vector<std::pair<std::int64_t, std::size_t>> shrank;
  for (std::size_t i = index_of(FunctionId::Root) + 1; i < after.size(); ++i) {
    const std::int64_t change =
        (after[i].*part)[options.weight] - (before[i].*part)[options.weight];
    if (change != 0) (change > 0 ? grew : shrank).emplace_back(-std::abs(change), i);
  }
  if (grew.empty() && shrank.empty()) return page.line("  no function changed");

  const Scales scales(profile, options);
  TextTable table = change_table("function");
  for (auto* list : {&grew, &shrank}) {
    std::sort(list->begin(), list->end());
    for (const auto& [size, i] :
         std::span(*list).first(std::min(list->size(), options.rows_or(10)))) {
      const Change change{profile.functions[i].label(), (before[i].*part)[options.weight],
                          (after[i].*part)[options.weight]};
      table.rows.push_back(change_row(change, scales));
    }
  }
  page.table(table);
  page.rows_left_out(table.rows.size(), grew.size() + shrank.size());
}

void print_line_changes(const Profile& profile, const ReportOptions& options, TextPage& page) {
  std::vector<LineChange> changes = line_changes(*options.base, profile, options.weight);
  std::erase_if(changes, [](const LineChange& change) { return change.after < change.before; });
  if (changes.empty()) return;
  page.heading("Lines that grew");
  TextTable table = change_table("line");
  table.columns.push_back({"", TextColumn::Align::Left});
  SourceLines sources(profile);
  for (const LineChange& change :
       std::span(changes).first(std::min(changes.size(), options.rows_or(10)))) {
    std::vector<Cell>& row = table.rows.emplace_back(
        change_row({"", change.before, change.after}, Scales(profile, options)));
    row.back() = line_cell(profile, change.where);
    row.push_back(code_cell(sources.line(change.where)));
  }
  page.table(table);
  page.rows_left_out(table.rows.size(), changes.size());
}

}  // namespace

void print_diff_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  print_heap_growth(profile, options, page);
  if (!profile.heaps.empty() && !options.base->heaps.empty() &&
      (!profile.mode || !options.base->mode))
    return;
  const Profile& base = *options.base;
  const Weight weight = options.weight;
  const Measure measure = Measure::of(profile, weight);
  const Accuracy accuracy = std::min(accuracy_by_function(profile.figures, weight),
                                     accuracy_by_function(base.figures, weight));
  page.heading("Change in " + std::string(measure.title),
               profile.mode && accuracy != Accuracy::Absent ? accuracy_name(accuracy) : "");
  TextTable total = change_table("");
  // The total is timed, not sampled.
  Scales timed(profile, options);
  const bool is_sampled = std::exchange(timed.base_sample, 0) + std::exchange(timed.sample, 0) > 0;
  total.rows.push_back(
      change_row({"total", compared_total(base, weight), compared_total(profile, weight)}, timed));
  page.table(total);
  if (accuracy == Accuracy::Absent) return;
  if (is_sampled)
    page.line("  ~ marks a change that lies within the margin of sampling", Tone::Faint);

  print_line_changes(profile, options, page);
  page.heading("By own cost");
  print_changes(profile, options, &FunctionRow::self, page);
  const Accuracy by_stack =
      std::min(profile.figures.of_stacks(weight), base.figures.of_stacks(weight));
  if (by_stack == Accuracy::Absent) return;
  page.heading("With callees", by_stack < accuracy ? accuracy_name(by_stack) : "");
  print_changes(profile, options, &FunctionRow::total, page);
}

}  // namespace perilune::profiler
