// Text by a `printf` format whose arguments are checked.
#pragma once

#include <array>
#include <string>

#include "absl/strings/str_format.h"

namespace perilune::profiler {

// Throws `bad_alloc` where `absl::StrFormat`, which allocates in a destructor, ends the process.
template <typename... Arguments>
std::string formatted(const absl::FormatSpec<Arguments...>& format, const Arguments&... arguments) {
  std::array<char, 256> usual;
  const auto size =
      static_cast<std::size_t>(absl::SNPrintF(usual.data(), usual.size(), format, arguments...));
  if (size < usual.size()) return {usual.data(), size};
  std::string text(size, '\0');
  absl::SNPrintF(text.data(), size + 1, format, arguments...);
  return text;
}

}  // namespace perilune::profiler
