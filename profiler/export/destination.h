// Where an output goes. That is settled when it is named, since the program may later give the
// number of a descriptor that it leads to to another file.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "profiler/core/profile.h"
#include "profiler/report/report_options.h"
#include "profiler/system/files/program_stream.h"

namespace perilune::profiler {

class Destination {
 public:
  // For the program's threads.
  explicit Destination(std::string path);

  // As `check_output` and `write_output`.
  [[nodiscard]] absl::Status check() const;
  absl::Status write(const Profile& profile, const ReportOptions& options) const;

  [[nodiscard]] const std::string& path() const { return path_; }
  // Whether it is one of the program's own descriptors, such as standard output.
  [[nodiscard]] bool is_programs() const { return stream_.has_value(); }
  // Whether it is that, or a pipe or a device. A write to one may wait for a reader without end.
  [[nodiscard]] bool is_stream() const;

 private:
  std::string path_;
  std::optional<ProgramStream> stream_;
};

// What `print_summary` prints.
std::string summary_text(const Profile& profile, Weight weight, const ProgramStream& stream);

}  // namespace perilune::profiler
