#include "profiler/export/destination.h"

#include <system_error>

#include "absl/strings/str_cat.h"
#include "profiler/export/formats.h"
#include "profiler/report/printable.h"
#include "profiler/system/files/pending_file.h"

namespace perilune::profiler {
namespace {

absl::Status write_status(const std::string& path, int error) {
  if (error == 0) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("cannot write '", printable(path),
                                             "': ", std::generic_category().message(error)));
}

absl::Status unknown_format(const std::string& path) {
  std::string message = absl::StrCat("'", printable(path), "' has no known extension; use one of");
  for (const OutputFormat& format : output_formats()) message.append(" ").append(format.extension);
  return absl::InvalidArgumentError(message);
}

}  // namespace

Destination::Destination(std::string path)
    : path_(std::move(path)), stream_(ProgramStream::behind(path_)) {}

bool Destination::is_stream() const {
  const std::optional<FileStatus> status = status_of(path_);
  return stream_ || (status && status->kind != FileStatus::Kind::Regular);
}

absl::Status Destination::check() const {
  if (find_format(path_) == nullptr) return unknown_format(path_);
  if (stream_) return absl::OkStatus();
  // Opening a pipe would wait for its reader, and closing it would send that reader away.
  if (const auto status = status_of(path_); status && status->kind == FileStatus::Kind::Pipe) {
    return write_status(path_, check_writable(path_));
  }
  int error = 0;
  run_on_file_thread([&] {
    // Not a temporary: clang 19 would copy it from a constant, with its strings pointing there.
    PendingFile file;
    error = file.open(path_);
  });
  return write_status(path_, error);
}

absl::Status Destination::write(const Profile& profile, const ReportOptions& options) const {
  const OutputFormat* format = find_format(path_);
  if (format == nullptr) return unknown_format(path_);
  if (absl::Status status = check_weight(profile, options.weight, format->weight_use);
      !status.ok()) {
    return {status.code(), absl::StrCat("'", printable(path_), "': ", status.message())};
  }
  if (const char* obstacle = format->obstacle != nullptr ? format->obstacle(profile) : nullptr) {
    return absl::FailedPreconditionError(absl::StrCat("'", printable(path_), "': ", obstacle));
  }
  const auto write_to = [&](const auto& target) {
    Sink sink([&](std::string_view bytes) { return target.write(bytes); });
    format->write(profile, options, sink);
    return sink.flush();
  };
  if (stream_) return write_status(path_, write_to(*stream_));
  int error = 0;
  run_on_file_thread([&] {
    PendingFile file;
    error = file.open(path_);
    if (error == 0) error = write_to(file);
    if (error == 0) error = file.commit();
  });
  return write_status(path_, error);
}

std::string summary_text(const Profile& profile, Weight weight, const ProgramStream& stream) {
  TextPage page(wants_colour(stream));
  print_summary_view(profile, {.weight = weight}, page);
  print_notes(profile, page);
  return page.text();
}

}  // namespace perilune::profiler
