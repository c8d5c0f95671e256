#include "tools/perilune-report/messages.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "profiler/report/printable.h"
#include "profiler/report/units.h"

namespace perilune::profiler {
namespace {

// Shorter reads are over before anyone wonders.
constexpr std::chrono::milliseconds kProgressDelay{300};
constexpr std::chrono::milliseconds kProgressPeriod{100};
// A line that wrapped could not be wiped.
constexpr std::size_t kProgressNameColumns = 40;

}  // namespace

void print_message(std::string_view text) {
  std::fprintf(stderr, "perilune-report: %s\n", printable(text).c_str());
}

ProgressLine::ProgressLine(std::string_view name)
    : name_(ellipsized(printable(name), kProgressNameColumns)),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_update_(std::chrono::steady_clock::now() + kProgressDelay) {}

ProgressLine::~ProgressLine() {
  if (shown_columns_ > 0) std::fprintf(stderr, "\r%*s\r", static_cast<int>(shown_columns_), "");
}

void ProgressLine::update(std::uint64_t done, std::uint64_t size) {
  if (!on_terminal_ || std::chrono::steady_clock::now() < next_update_) return;
  next_update_ = std::chrono::steady_clock::now() + kProgressPeriod;
  const auto bytes = static_cast<std::int64_t>(done);
  std::string text = "Reading " + name_ + ": " + format_bytes(bytes);
  if (size > 0) text += " (" + format_percent(bytes, static_cast<std::int64_t>(size)) + ")";
  shown_columns_ = std::max(shown_columns_, display_width(text));
  text.append(shown_columns_ - display_width(text), ' ');
  std::fprintf(stderr, "\r%s", text.c_str());
}

}  // namespace perilune::profiler
