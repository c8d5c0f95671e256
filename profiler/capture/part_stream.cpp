#include "profiler/capture/part_stream.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace perilune::profiler {
namespace {

constexpr std::size_t kMostWarnings = 10;

std::string file_name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

PartStream::PartStream(std::vector<std::string> paths, bool is_folder)
    : paths_(std::move(paths)), is_folder_(is_folder) {
  for (const std::string& path : paths_) bytes_in_all_ += open_either_form(path).size();
}

absl::StatusOr<PartStream> PartStream::open(const std::string& path) {
  if (is_folder(path)) {
    absl::StatusOr<std::vector<std::string>> paths = captures_in_folder(path);
    if (!paths.ok()) return paths.status();
    if (paths->empty())
      return absl::NotFoundError("the folder holds no recording (no .plcap file)");
    return PartStream(*std::move(paths), true);
  }
  const File file = open_either_form(path);
  if (!file) return absl::NotFoundError(std::generic_category().message(errno));
  if (!looks_like_capture(ByteStream(bytes_of_file(file)).peek(kCaptureHeaderBytes)))
    return absl::InvalidArgumentError("not a Perilune capture");
  return PartStream({path}, false);
}

std::optional<CapturePart> PartStream::next() {
  while (status_.ok() && (open_ || next_path_ < paths_.size())) {
    if (open_) {
      if (std::optional<CapturePart> part = open_->reader.next_part()) return part;
      close_file();
    } else if (File file = open_either_form(paths_[next_path_++])) {
      open_ = std::make_unique<OpenCapture>(std::move(file));
    } else if (errno != ENOENT) {
      warn(std::generic_category().message(errno));
    }
  }
  return std::nullopt;
}

void PartStream::close_file() {
  const CaptureReader& reader = open_->reader;
  status_ = reader.status();
  // Every run that was killed leaves one, so they are counted and not listed.
  if (is_folder_ && !reader.closed()) unsealed_.push_back(paths_[next_path_ - 1]);
  for (const std::string& warning : is_folder_ ? reader.damage() : reader.warnings()) warn(warning);
  bytes_done_ += open_->file.size();
  open_.reset();
}

void PartStream::warn(const std::string& text) {
  if (notes_.size() == kMostWarnings) {
    ++further_warnings_;
    return;
  }
  notes_.push_back({true, is_folder_ ? file_name_of(paths_[next_path_ - 1]) + ": " + text : text});
}

std::vector<Note> PartStream::damage() const {
  std::vector<Note> notes = notes_;
  if (further_warnings_ > 0) {
    notes.push_back({true, absl::StrCat("and ", further_warnings_, " more faults in segments")});
  }
  return notes;
}

std::vector<Note> PartStream::notes() const {
  std::vector<Note> notes = damage();
  if (const std::size_t count = unsealed_.size(); count > 0) {
    notes.push_back(
        {true, absl::StrCat(count, count == 1 ? " segment is" : " segments are",
                            " truncated, or still being written: read the whole chunks")});
  }
  return notes;
}

Nanoseconds PartStream::find_start() const {
  std::optional<Nanoseconds> start;
  for (const std::string& path : paths_) {
    File file = open_either_form(path);
    if (!file) continue;
    const std::optional<CapturePart> part = OpenCapture(std::move(file)).reader.next_part();
    if (!part || !part->profile.mode) continue;
    const Nanoseconds time = part->profile.start_unix_ns + part->profile.stretch.from_ns;
    start = std::min(start.value_or(time), time);
  }
  return start.value_or(0);
}

}  // namespace perilune::profiler
