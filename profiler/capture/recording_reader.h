// Reads a capture or a recording folder back: its columns, frames and events, one part in memory
// at a time.
//
//   absl::StatusOr<RecordingReader> recording = RecordingReader::open("recording");
//   FrameCursor frames = recording->frames();
//   while (const Frame* frame = frames.next()) {
//     for (auto [column, value] : frame->metrics) use(frames.part().metrics[column].name, value);
//   }
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "profiler/analysis/time_range.h"
#include "profiler/core/profile.h"

namespace perilune::profiler {

class PartStream;

// A worker's first marked frame, which stands in for the slices of its time.
struct FirstFrame {
  Worker worker;
  Frame frame;
};

// Rows come in the order they were written, which for each worker is that of time. Their timestamps
// count from the start of the input.
class PartCursor {
 public:
  // The tables that the ids of the last row index.
  [[nodiscard]] const Profile& part() const { return part_; }

 protected:
  PartCursor(const std::string& path, Nanoseconds start_unix_ns);
  PartCursor(PartCursor&&) noexcept;
  PartCursor& operator=(PartCursor&&) noexcept;
  ~PartCursor();

  bool next_part();

  Profile part_;
  std::size_t next_row_ = 0;

 private:
  std::unique_ptr<PartStream> parts_;  // Null if the input has gone.
  Nanoseconds start_;
};

class FrameCursor : public PartCursor {
 public:
  FrameCursor(const std::string& path, Nanoseconds start_unix_ns, std::vector<FirstFrame> firsts)
      : PartCursor(path, start_unix_ns), firsts_(std::move(firsts)) {}
  // Null at the end. It lasts until the next call.
  const Frame* next();

 private:
  std::vector<FirstFrame> firsts_;
};

class EventCursor : public PartCursor {
 public:
  EventCursor(const std::string& path, Nanoseconds start_unix_ns)
      : PartCursor(path, start_unix_ns) {}
  const Event* next();
};

struct Column {
  std::string name;
  std::string unit;

  friend auto operator<=>(const Column&, const Column&) = default;
};

class RecordingReader {
 public:
  // Goes through the input once, for its columns and its damage.
  static absl::StatusOr<RecordingReader> open(const std::string& path);

  // Both are ordered by name.
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] const std::vector<Column>& system_columns() const { return system_columns_; }
  [[nodiscard]] const std::vector<Note>& warnings() const { return warnings_; }
  [[nodiscard]] Nanoseconds start_unix_ns() const { return start_; }

  // Each call reads the input afresh, as it is by then.
  [[nodiscard]] FrameCursor frames() const { return {path_, start_, firsts_}; }
  [[nodiscard]] EventCursor events() const { return {path_, start_}; }
  [[nodiscard]] absl::StatusOr<Profile> profile(const TimeRange& range = {}) const;

 private:
  void survey(Profile& part);

  std::string path_;
  Nanoseconds start_ = 0;
  std::vector<Column> columns_;
  std::vector<Column> system_columns_;
  std::vector<Note> warnings_;
  std::vector<FirstFrame> firsts_;
};

// The sum of a capture or a folder. `progress` gets the bytes read so far, and those in all.
absl::StatusOr<Profile> read_recording(
    const std::string& path, const TimeRange& range,
    const std::function<void(std::uint64_t, std::uint64_t)>& progress = {});

}  // namespace perilune::profiler
