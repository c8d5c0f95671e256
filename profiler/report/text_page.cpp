#include "profiler/report/text_page.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "profiler/report/printable.h"
#include "profiler/report/units.h"

namespace perilune::profiler {
namespace {

// One long name must not push the columns after it off the screen for every row.
constexpr std::size_t kWidestPaddedColumn = 64;

std::vector<std::vector<Cell>> shown_cells(const TextTable& table) {
  std::vector<std::vector<Cell>> rows;
  if (std::ranges::any_of(table.columns, [](auto& column) { return !column.title.empty(); })) {
    rows.emplace_back();
    for (const TextColumn& column : table.columns) rows[0].emplace_back(column.title, Tone::Faint);
  }
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  for (std::vector<Cell>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i].text = table.columns[i].shown ? printable(row[i].text) : std::string();
    }
    while (!row.empty() && row.back().text.empty()) row.pop_back();
  }
  return rows;
}

}  // namespace

Cell percent_cell(std::int64_t part, std::int64_t whole) {
  const double share = share_of(part, whole);
  Tone tone = Tone::Plain;
  if (share >= 0.05) tone = share >= 0.2 ? Tone::Hot : Tone::Warm;
  return {format_percent(part, whole), tone};
}

void TextPage::heading(std::string_view title, std::string_view remark) {
  blank_line();
  append(printable(title), Tone::Strong);
  if (!remark.empty()) append(" (" + printable(remark) + ")", Tone::Faint);
  text_ += '\n';
}

void TextPage::line(std::string_view text, Tone tone) {
  append(printable(text), tone);
  text_ += '\n';
}

void TextPage::blank_line() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void TextPage::table(const TextTable& table) {
  const std::vector<std::vector<Cell>> rows = shown_cells(table);
  std::vector<std::size_t> widths(table.columns.size());
  for (const std::vector<Cell>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::clamp(display_width(row[i].text), widths[i], kWidestPaddedColumn);
    }
  }
  for (const std::vector<Cell>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::size_t padding = widths[i] - std::min(widths[i], display_width(row[i].text));
      const bool left = table.columns[i].align == TextColumn::Align::Left;
      text_.append(left ? 2 : 2 + padding, ' ');
      append(row[i].text, row[i].tone);
      if (left && i + 1 < row.size()) text_.append(padding, ' ');
    }
    text_ += '\n';
  }
}

void TextPage::rows_left_out(std::size_t shown, std::size_t all) {
  if (all <= shown) return;
  line("  … and " + format_count(static_cast<std::int64_t>(all - shown)) + " more", Tone::Faint);
}

void TextPage::append(std::string_view text, Tone tone) {
  constexpr std::array<std::string_view, 6> kCodes = {"",         "\x1b[1m",  "\x1b[2m",
                                                      "\x1b[31m", "\x1b[33m", "\x1b[32m"};
  const bool coloured = colour_ && tone != Tone::Plain && !text.empty();
  if (coloured) text_ += kCodes[index_of(tone)];
  text_ += text;
  if (coloured) text_ += "\x1b[0m";
}

bool wants_colour(std::FILE* stream) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  if (refusal != nullptr && *refusal != '\0') return false;
  if (terminal != nullptr && std::string_view(terminal) == "dumb") return false;
  return isatty(fileno(stream)) != 0;
}

}  // namespace perilune::profiler
