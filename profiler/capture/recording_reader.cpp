#include "profiler/capture/recording_reader.h"

#include <algorithm>

#include "profiler/analysis/frames.h"
#include "profiler/capture/part_stream.h"
#include "profiler/capture/part_sum.h"

namespace perilune::profiler {
namespace {

// A unit may be set after the first values. Two different units make two columns.
void add_columns(const std::vector<Metric>& metrics, std::vector<Column>& columns) {
  for (const Metric& metric : metrics) {
    auto known = std::ranges::find_if(columns, [&](const Column& column) {
      return column.name == metric.name &&
             (column.unit == metric.unit || column.unit.empty() || metric.unit.empty());
    });
    if (known == columns.end()) known = columns.insert(known, {metric.name, ""});
    if (!metric.unit.empty()) known->unit = metric.unit;
  }
}

}  // namespace

PartCursor::PartCursor(const std::string& path, Nanoseconds start_unix_ns) : start_(start_unix_ns) {
  absl::StatusOr<PartStream> parts = PartStream::open(path);
  if (parts.ok()) parts_ = std::make_unique<PartStream>(*std::move(parts));
}

PartCursor::PartCursor(PartCursor&&) noexcept = default;
PartCursor& PartCursor::operator=(PartCursor&&) noexcept = default;
PartCursor::~PartCursor() = default;

bool PartCursor::next_part() {
  std::optional<CapturePart> part = parts_ ? parts_->next() : std::nullopt;
  if (!part) return false;
  part_ = std::move(part->profile);
  // Its chunk may have been lost.
  if (part_.workers.empty()) part_.workers.emplace_back();
  move_start(part_, start_);
  next_row_ = 0;
  return true;
}

const Frame* FrameCursor::next() {
  do {
    while (next_row_ < part_.frames.kept.size()) {
      const Frame& frame = part_.frames.kept[next_row_++];
      const Worker& worker = part_.workers[index_of(frame.worker)];
      const auto stands_in = [&](const FirstFrame& first) {
        return first.worker.name == worker.name && first.worker.process_id == worker.process_id &&
               supersedes(first.frame, frame);
      };
      if (frame.marked || std::ranges::none_of(firsts_, stands_in)) return &frame;
    }
  } while (next_part());
  return nullptr;
}

const Event* EventCursor::next() {
  while (next_row_ >= part_.events.size()) {
    if (!next_part()) return nullptr;
  }
  return &part_.events[next_row_++];
}

void RecordingReader::survey(Profile& part) {
  add_columns(part.metrics, columns_);
  add_columns(part.system_metrics, system_columns_);
  move_start(part, start_);
  for (const Frame& frame : part.frames.kept) {
    if (!frame.marked || frame.index != 1 || part.workers.empty()) continue;
    firsts_.push_back({part.workers[index_of(frame.worker)],
                       {frame.worker, 1, true, frame.start_ns, frame.duration_ns}});
  }
}

absl::StatusOr<RecordingReader> RecordingReader::open(const std::string& path) {
  absl::StatusOr<PartStream> parts = PartStream::open(path);
  if (!parts.ok()) return parts.status();
  RecordingReader reader;
  reader.path_ = path;
  reader.start_ = parts->find_start();
  while (std::optional<CapturePart> part = parts->next()) reader.survey(part->profile);
  if (!parts->status().ok()) return parts->status();
  std::sort(reader.columns_.begin(), reader.columns_.end());
  std::sort(reader.system_columns_.begin(), reader.system_columns_.end());
  reader.warnings_ = parts->notes();
  return reader;
}

absl::StatusOr<Profile> RecordingReader::profile(const TimeRange& range) const {
  return read_recording(path_, range);
}

absl::StatusOr<Profile> read_recording(
    const std::string& path, const TimeRange& range,
    const std::function<void(std::uint64_t, std::uint64_t)>& progress) {
  absl::StatusOr<PartStream> parts = PartStream::open(path);
  if (!parts.ok()) return parts.status();
  const auto next = [&] {
    if (progress) progress(parts->bytes_done(), parts->bytes_in_all());
    return parts->next();
  };
  absl::StatusOr<Profile> profile = sum_parts(next, range, parts->find_start());
  if (!parts->status().ok()) return parts->status();
  if (!profile.ok()) return profile;
  for (Note& note : parts->notes()) {
    profile->is_incomplete = true;
    profile->notes.push_back(std::move(note));
  }
  return profile;
}

}  // namespace perilune::profiler
