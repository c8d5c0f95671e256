// The files of a recording folder.
//
// A segment is a capture named `perilune-TIME-PID.plcap`, with `.gz` once it has been sealed and
// compressed. TIME is when it was begun, in UTC, so names sort from oldest to newest.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "profiler/capture/byte_source.h"
#include "profiler/core/ids.h"
#include "profiler/system/files/folder.h"

namespace perilune::profiler {

inline constexpr std::string_view kCompressedSuffix = ".gz";
// A compressed copy that is not whole yet. Readers pass over it.
inline constexpr std::string_view kPartialSuffix = ".gz.partial";

std::string segment_name(Nanoseconds unix_ns, std::int64_t process_id);
// Whether a recorder could have given a file this name, in any of its three forms.
bool is_segment_name(std::string_view name);

// The paths of a folder's captures, sorted and without `.gz`. Any `.plcap` file is one, so that a
// segment may be renamed or copied in.
absl::StatusOr<std::vector<std::string>> captures_in_folder(const std::string& folder);

// Opens `path` or its compressed form, into which it may turn at any moment. Sets errno on failure.
File open_either_form(const std::string& path);
// `file` must outlive the source.
inline ByteSource bytes_of_file(const File& file) {
  return [&file](std::span<char> buffer) { return file.read(buffer); };
}

}  // namespace perilune::profiler
