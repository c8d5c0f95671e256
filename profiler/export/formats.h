// The output formats. One table lists them, so a new format is a function and an entry.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "profiler/core/profile.h"
#include "profiler/export/sink.h"
#include "profiler/report/report_options.h"
#include "profiler/report/views.h"

namespace perilune::profiler {

using WriteFormat = void(const Profile& profile, const ReportOptions& options, Sink& sink);

struct OutputFormat {
  enum Trait : std::uint8_t {
    kWholeNumbers = 1,  // It can't hold another tool's fractional counts.
    kHoldsEvents = 2,
    kHoldsHeap = 4,
  };

  std::string_view extension;
  std::string_view description;
  WriteFormat* write;
  WeightUse weight_use;
  std::uint8_t traits = 0;
  // If there is one, it says why a profile can't be written so, or gives null.
  const char* (*obstacle)(const Profile&) = nullptr;

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }
};

std::span<const OutputFormat> output_formats();

// The format whose extension `path` ends with, or null.
const OutputFormat* find_format(std::string_view path);

WriteFormat write_folded;
WriteFormat write_text_report;
WriteFormat write_json_report;
WriteFormat write_html;
WriteFormat write_svg;
WriteFormat write_pprof;
WriteFormat write_speedscope;
WriteFormat write_chrome_trace;
WriteFormat write_callgrind;
WriteFormat write_dot;
WriteFormat write_v8_heap;
WriteFormat write_lcov;

// A gzipped pprof profile, in which the costs of `lost`, if there is one, are negative.
std::string pprof_of_change(const Profile& gained, const Profile* lost, ReportOptions options);

// The printable label of each function.
std::vector<std::string> printable_labels(const Profile& profile);

}  // namespace perilune::profiler
