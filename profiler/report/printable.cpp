#include "profiler/report/printable.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_replace.h"
#include "profiler/core/formatted.h"

namespace perilune::profiler {
namespace {

struct Character {
  char32_t code = 0;
  size_t size = 1;
  bool valid = false;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const Character invalid{.code = lead};
  if (lead < 0x80) return {.code = lead, .valid = true};
  if (lead < 0xC2 || lead > 0xF4) return invalid;
  const size_t size = 2 + static_cast<size_t>(lead >= 0xE0) + static_cast<size_t>(lead >= 0xF0);
  if (text.size() < size) return invalid;
  char32_t code = lead & (0x7FU >> size);
  for (size_t i = 1; i < size; ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if ((byte & 0xC0) != 0x80) return invalid;
    code = code << 6 | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 5> kSmallestOfSize = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kSmallestOfSize[size] || code > 0x10FFFF || surrogate) return invalid;
  return {.code = code, .size = size, .valid = true};
}

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

// Controls, line separators, direction overrides, and the two code points that XML forbids.
bool acts_on_its_reader(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

void append_escape(const Character& character, std::string& out) {
  const auto code = static_cast<unsigned>(character.code);
  if (code == '\n') {
    out += "\\n";
  } else if (code == '\r') {
    out += "\\r";
  } else if (code == '\t') {
    out += "\\t";
  } else if (character.size == 1) {
    out += formatted("\\x%02x", code);
  } else {
    out += formatted("\\u{%x}", code);
  }
}

size_t columns_of(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) {
    return code >= first && code <= last;
  };
  if (within(0x300, 0x36F) || within(0x200B, 0x200F) || within(0xFE00, 0xFE0F)) return 0;
  const bool wide = within(0x1100, 0x115F) || within(0x2E80, 0xA4CF) || within(0xAC00, 0xD7A3) ||
                    within(0xF900, 0xFAFF) || within(0xFF00, 0xFF60) || within(0x1F300, 0x1FAFF) ||
                    within(0x20000, 0x3FFFD);
  return wide ? 2 : 1;
}

}  // namespace

std::string printable(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const Character character = first_character(text);
    if (character.valid && !acts_on_its_reader(character.code)) {
      out += text.substr(0, character.size);
    } else {
      append_escape(character, out);
    }
    text.remove_prefix(character.size);
  }
  return out;
}

std::string printable_source(std::string_view line) {
  return printable(absl::StrReplaceAll(std::string(line), {{"\t", "    "}}));
}

std::string markup_text(const std::string& text) {
  return absl::StrReplaceAll(text,
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string valid_utf8(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const Character character = first_character(text);
    out += character.valid ? text.substr(0, character.size) : "\uFFFD";
    text.remove_prefix(character.size);
  }
  return out;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const Character character = first_character(text);
    width += columns_of(character.code);
    text.remove_prefix(character.size);
  }
  return width;
}

std::string ellipsized(std::string_view text, size_t columns) {
  if (display_width(text) <= columns) return std::string(text);
  size_t size = 0;
  for (size_t width = 0;;) {
    const Character character = first_character(text.substr(size));
    width += columns_of(character.code);
    if (width >= columns) break;
    size += character.size;
  }
  return std::string(text.substr(0, size)) + "…";
}

}  // namespace perilune::profiler
