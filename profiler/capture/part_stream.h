// The parts of a capture, or of every segment of a recording, one at a time and oldest first.
//
// A recording may be growing and rotating meanwhile. A segment that is gone by its turn is passed
// over, and damage is a warning.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "profiler/capture/capture_reader.h"
#include "profiler/capture/segments.h"

namespace perilune::profiler {

// One capture file that is being read.
struct OpenCapture {
  explicit OpenCapture(File opened)
      : file(std::move(opened)), bytes(bytes_of_file(file)), reader(bytes) {}

  File file;
  ByteStream bytes;
  CaptureReader reader;
};

class PartStream {
 public:
  PartStream(std::vector<std::string> paths, bool is_folder);
  // Fails for a file that is no capture, and for a folder without any.
  static absl::StatusOr<PartStream> open(const std::string& path);

  // There is none at the end, or if `status` is an error.
  std::optional<CapturePart> next();

  // The earliest moment that the input still has, since the Unix epoch.
  [[nodiscard]] Nanoseconds find_start() const;
  // Of the files that have been read to their end, and of all.
  [[nodiscard]] std::uint64_t bytes_done() const { return bytes_done_; }
  [[nodiscard]] std::uint64_t bytes_in_all() const { return bytes_in_all_; }

  [[nodiscard]] const absl::Status& status() const { return status_; }
  // These are for when the last part has been read. The notes tell of both the damage and the
  // segments that were never sealed.
  [[nodiscard]] std::vector<Note> damage() const;
  [[nodiscard]] const std::vector<std::string>& unsealed() const { return unsealed_; }
  [[nodiscard]] std::vector<Note> notes() const;

 private:
  void close_file();
  void warn(const std::string& text);

  std::vector<std::string> paths_;
  bool is_folder_;
  std::size_t next_path_ = 0;
  std::uint64_t bytes_done_ = 0;
  std::uint64_t bytes_in_all_ = 0;
  std::unique_ptr<OpenCapture> open_;
  absl::Status status_;
  std::vector<Note> notes_;
  std::size_t further_warnings_ = 0;
  std::vector<std::string> unsealed_;
};

}  // namespace perilune::profiler
