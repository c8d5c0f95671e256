// The HTML report's page, embedded at build time. A report is these two parts with the profile's
// JSON between them; modules/data/report_types.js describes that JSON.
#pragma once

#include <string_view>

namespace perilune::profiler {

std::string_view page_before_data();
std::string_view page_after_data();

// The script of an .svg flame graph.
std::string_view picture_script();

}  // namespace perilune::profiler
