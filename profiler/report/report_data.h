// The report table: what a `.json` file holds and what a script gets from its profiler.
//
// It is built once, as a tree of plain values, so that the two can't drift apart. Users' programs
// read these fields: add to them, but never change what one means.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

inline constexpr std::int64_t kReportFormatVersion = 1;

struct ReportField;
struct ReportValue;
using ReportList = std::vector<ReportValue>;
using ReportFields = std::vector<ReportField>;

// Strings are raw bytes.
struct ReportValue {
  std::variant<std::int64_t, double, std::string, ReportList, ReportFields> content;
};

struct ReportField {
  const char* key = nullptr;  // A string literal.
  ReportValue value{};
};

// A field that the profile can't know is absent.
ReportValue report_data(const Profile& profile);

// The `source` field of a function.
std::string_view reported_source(const Function& function);

}  // namespace perilune::profiler
