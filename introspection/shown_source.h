// How a Lua function is shown, given its source as in `lua_Debug`.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "profiler/engine/store/function_table.h"

namespace perilune::introspection {

inline std::string shown_source(std::string_view source) {
  constexpr std::size_t kQuotedSourceBytes = 45;
  if (source.starts_with('@') || source.starts_with('=')) {
    std::string name(source.substr(1, profiler::kMaxNameBytes));
    std::ranges::replace_if(name, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    return name;
  }
  std::size_t end = std::min({source.find_first_of("\r\n"), source.size(), kQuotedSourceBytes});
  const bool is_cut = end < source.size();
  while (is_cut && end > 0 && (source[end] & 0xc0) == 0x80) --end;  // Not inside a character.
  return "[string \"" + std::string(source.substr(0, end)) + (is_cut ? "...\"]" : "\"]");
}

// Completes a function that has its lines, and its name if it has one.
inline void describe_script(profiler::Function& function, std::string_view source) {
  function.kind = profiler::FunctionKind::Script;
  if (function.name.empty()) function.name = function.line == 0 ? "<main>" : "<anonymous>";
  function.source = shown_source(source);
}

}  // namespace perilune::introspection
