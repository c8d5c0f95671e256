// The arguments of perilune-report, checked and typed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "profiler/analysis/narrowing/filter.h"
#include "profiler/analysis/time_range.h"
#include "profiler/live/page_server.h"
#include "profiler/report/report_options.h"

namespace perilune::profiler {

enum class ExitStatus : std::uint8_t { Success = 0, BadInput = 1, Grew = 2 };

struct Request {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string view;  // Empty unless one was asked for.
  ReportOptions options;
  StackFilter filter;
  TimeRange range;
  std::optional<ServerAddress> serve;
  std::optional<Weight> folded_weight;
  std::optional<std::string> base;
  std::optional<double> fail_above;  // In percent.
};

// Prints help, the version or an error, and returns a status, if there is nothing more to do.
std::variant<Request, ExitStatus> parse_command_line(int argc, const char* const* argv);

}  // namespace perilune::profiler
