#include "profiler/report/text_page.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "profiler/report/printable.h"
#include "profiler/report/units.h"

namespace perilune::profiler {
namespace {

// One long name must not push the columns after it off the screen for every row.
constexpr std::size_t kWidestPaddedColumn = 64;

void append_cell(const Cell& cell, bool colour, std::string& out) {
  constexpr std::array<std::string_view, 7> kCodes = {"",         "\x1b[1m",  "\x1b[2m", "\x1b[31m",
                                                      "\x1b[33m", "\x1b[32m", ""};
  const std::string_view code = colour && !cell.text.empty() ? kCodes[index_of(cell.tone)] : "";
  out.append(code).append(cell.text).append(code.empty() ? "" : "\x1b[0m");
}

void append_table(const TextTable& table, bool colour, std::string& out) {
  std::vector<std::vector<Cell>> rows;
  if (std::ranges::any_of(table.columns, [](auto& column) { return !column.title.empty(); })) {
    rows.emplace_back();
    for (const TextColumn& column : table.columns) rows[0].emplace_back(column.title, Tone::Faint);
  }
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  std::vector<std::size_t> widths(table.columns.size());
  for (std::vector<Cell>& row : rows) {
    while (!row.empty() && row.back().text.empty()) row.pop_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::clamp(display_width(row[i].text), widths[i], kWidestPaddedColumn);
    }
  }
  for (const std::vector<Cell>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::size_t padding = widths[i] - std::min(widths[i], display_width(row[i].text));
      const bool left = table.columns[i].align == TextColumn::Align::Left;
      out.append(left ? 2 : 2 + padding, ' ');
      append_cell(row[i], colour, out);
      if (left && i + 1 < row.size()) out.append(padding, ' ');
    }
    out += '\n';
  }
}

}  // namespace

Cell percent_cell(std::int64_t part, std::int64_t whole) {
  Cell cell(format_percent(part, whole));
  cell.share = share_of(part, whole);
  if (*cell.share >= 0.05) cell.tone = *cell.share >= 0.2 ? Tone::Hot : Tone::Warm;
  return cell;
}

Cell function_cell(const Profile& profile, FunctionId function) {
  Cell cell(profile.function(function).label());
  cell.subject.function = function;
  return cell;
}

Cell line_cell(const Profile& profile, SourceLine where) {
  Cell cell(profile.function(where.function).source + ":" + std::to_string(where.line));
  cell.subject = where;
  return cell;
}

Cell code_cell(std::string_view line) {
  constexpr std::size_t kSourceColumns = 100;
  return {ellipsized(printable_source(line), kSourceColumns), Tone::Code};
}

void TextPage::heading(std::string_view title, std::string_view remark) {
  blank_line();
  blocks_.push_back({.title = printable(title), .line = printable(remark)});
}

void TextPage::line(std::string_view text, Tone tone) {
  blocks_.push_back({.line = {printable(text), tone}});
}

void TextPage::blank_line() {
  if (!blocks_.empty() && !blocks_.back().is_blank()) blocks_.emplace_back();
}

void TextPage::table(const TextTable& table) {
  TextTable& shown = blocks_.emplace_back().table;
  shown.rows.resize(table.rows.size());
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (!table.columns[i].shown) continue;
    shown.columns.push_back({printable(table.columns[i].title), table.columns[i].align});
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      if (i >= table.rows[row].size()) continue;
      shown.rows[row].emplace_back(table.rows[row][i]).text = printable(table.rows[row][i].text);
    }
  }
}

void TextPage::rows_left_out(std::size_t shown, std::size_t all) {
  if (all <= shown) return;
  line("  … and " + format_count(static_cast<std::int64_t>(all - shown)) + " more", Tone::Faint);
}

std::string TextPage::text() const {
  std::string out;
  for (const PageBlock& block : blocks_) {
    if (!block.table.columns.empty()) {
      append_table(block.table, colour_, out);
      continue;
    }
    const bool is_remark = !block.title.empty() && !block.line.text.empty();
    append_cell({block.title, Tone::Strong}, colour_, out);
    append_cell(is_remark ? Cell(" (" + block.line.text + ")", Tone::Faint) : block.line, colour_,
                out);
    out += '\n';
  }
  return out;
}

bool wants_colour(const ProgramStream& stream) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  if (refusal != nullptr && *refusal != '\0') return false;
  if (terminal != nullptr && std::string_view(terminal) == "dumb") return false;
  return stream.is_terminal();
}

}  // namespace perilune::profiler
