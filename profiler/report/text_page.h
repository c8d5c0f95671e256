// Lays out the text of a view: headings, remarks and aligned tables, in colour or plain.
// The HTML report shows the same blocks as its own tables.
//
// Everything given to a page is made printable here, so no view can let a name reach the terminal
// raw.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/core/profile.h"

#include "profiler/system/files/program_stream.h"

namespace perilune::profiler {

enum class Tone : std::uint8_t { Plain, Strong, Faint, Hot, Warm, Good, Code };

struct Cell {
  Cell(std::string content = {}, Tone shade = Tone::Plain)
      : text(std::move(content)), tone(shade) {}
  Cell(const char* content) : text(content) {}

  std::string text;
  Tone tone = Tone::Plain;
  // The HTML report draws a share as a bar, and links to a function or, given one, to its line.
  std::optional<double> share{};
  SourceLine subject{};
  std::optional<std::array<Nanoseconds, 2>>
      span{};  // A start and an end, which link to the timeline.
};

struct TextColumn {
  enum class Align : std::uint8_t { Right, Left };

  std::string title{};
  Align align = Align::Right;
  bool shown = true;  // Lets a view fill in every cell, whatever figures the profile has.
};

struct TextTable {
  std::vector<TextColumn> columns{};
  std::vector<std::vector<Cell>> rows{};  // A row may be short; an empty one is a blank line.
};

// A percentage that stands out the more, the larger it is.
Cell percent_cell(std::int64_t part, std::int64_t whole);

Cell function_cell(const Profile& profile, FunctionId function);

// "app.lua:12"
Cell line_cell(const Profile& profile, SourceLine where);
// A line of source, cut to fit.
Cell code_cell(std::string_view line);

// A heading, a table or a line of text. With none of them, it is a blank line.
struct PageBlock {
  std::string title{};
  Cell line{};  // Or a heading's remark.
  TextTable table{};

  [[nodiscard]] bool is_blank() const {
    return title.empty() && line.text.empty() && table.columns.empty();
  }
};

class TextPage {
 public:
  explicit TextPage(bool colour) : colour_(colour) {}

  // `remark` follows the title, and says how the figures were got.
  void heading(std::string_view title, std::string_view remark = {});
  void line(std::string_view text, Tone tone = Tone::Plain);
  void blank_line();
  void table(const TextTable& table);
  // Says how many rows a table left out, if any.
  void rows_left_out(std::size_t shown, std::size_t all);

  [[nodiscard]] const std::vector<PageBlock>& blocks() const { return blocks_; }
  [[nodiscard]] std::string text() const;

 private:
  bool colour_;
  std::vector<PageBlock> blocks_;
};

// True for a terminal, unless NO_COLOR is set or TERM is "dumb".
bool wants_colour(const ProgramStream& stream);

}  // namespace perilune::profiler
