// Names and source text come from the profiled program and may hold any bytes. Whatever shows
// them passes them through here first, so that they can't move a terminal's cursor, break a line
// of a file, or make it invalid UTF-8.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace perilune::profiler {

// One line of valid UTF-8. Control characters, direction overrides and invalid bytes become
// escapes such as `\n` and `\x1b`, so that names which differ only in them still look different.
std::string printable(std::string_view text);

// `text` with each invalid byte replaced by U+FFFD, for formats that escape the rest themselves.
std::string valid_utf8(std::string_view text);

// A line of source as printable text, with its tabs as spaces.
std::string printable_source(std::string_view line);

// Printable text, escaped for XML or HTML.
std::string markup_text(const std::string& text);

// Terminal columns that printable text takes: two for East Asian characters and emoji.
size_t display_width(std::string_view text);

// Printable text cut to `columns`, ending in an ellipsis if anything was cut.
std::string ellipsized(std::string_view text, size_t columns);

}  // namespace perilune::profiler
