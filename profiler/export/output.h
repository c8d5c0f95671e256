// Writes a Profile to a file, in the format that the file's extension names.
//
// A file is written under a temporary name and then renamed, so readers never see half of one and
// a failure leaves the old one alone. A path that leads to one of the process's descriptors, as
// /dev/stdout does, is written through that. Any thread may call these.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "profiler/core/profile.h"
#include "profiler/report/report_options.h"

namespace perilune::profiler {

// The known extension that `path` ends with, as in ".trace.json"; empty if there is none.
std::string_view output_extension(std::string_view path);

// Whether a snapshot for such a file needs the ring's events.
bool output_holds_events(std::string_view path);

// Whether such a file says anything of a heap snapshot.
bool output_holds_heap(std::string_view path);
inline constexpr const char* kHeapNeedsItsFormat =
    "a heap snapshot needs a file that ends in .plcap, .heapsnapshot, .html, .txt or .json";

// Fails if the extension is unknown or the file could not be written. Leaves nothing behind.
absl::Status check_output(const std::string& path);

absl::Status write_output(const Profile& profile, const std::string& path,
                          const ReportOptions& options = {});

// What a file with this extension would hold. The extension must be a known one.
std::string render_output(const Profile& profile, std::string_view extension,
                          const ReportOptions& options = {});

std::string folded_stacks(const Profile& profile, Weight weight, std::size_t max_stacks);

// The summary view and the profile's notes, on stderr.
void print_summary(const Profile& profile, Weight weight = Weight::Time);

}  // namespace perilune::profiler
