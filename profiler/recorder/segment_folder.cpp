#include "profiler/recorder/segment_folder.h"

#include <algorithm>
#include <cerrno>
#include <utility>
#include <vector>

#include "profiler/capture/chunks.h"
#include "profiler/system/clocks.h"

namespace perilune::profiler {
namespace {

// A process that was stopped while it held the lock must not stop the others' recordings.
constexpr Nanoseconds kLongestWaitForTurn = 2 * kSecond;

bool starts_like_capture(const Folder& folder, const std::string& name) {
  const File file = folder.open(name, File::Use::Read);
  return file && looks_like_capture(ByteStream(bytes_of_file(file)).peek(kCaptureHeaderBytes));
}

}  // namespace

std::optional<SegmentFolder::Entry> SegmentFolder::examine(const Folder& folder,
                                                           const std::string& name, bool is_known) {
  const std::optional<FileStatus> status = folder.status_of(name);
  if (!status) return std::nullopt;
  return Entry{status->kind == FileStatus::Kind::Regular, is_known, status->size, status->modified};
}

SegmentFolder::Turn::Turn(SegmentFolder& folder) : folder_(folder), handle_(folder.path_) {
  if (!handle_) {
    error_ = errno;
    return;
  }
  handle_.lock(steady_now() + kLongestWaitForTurn);
  survey();
}

SegmentFolder::Turn::~Turn() {
  if (handle_) handle_.unlock();
}

void SegmentFolder::Turn::survey() {
  const std::optional<std::vector<std::string>> names = names_in_folder(folder_.path_);
  if (!names) {
    error_ = errno;
    return;
  }
  std::map<std::string, Entry> files;
  for (const std::string& name : *names) {
    if (!is_segment_name(name)) continue;
    const auto seen = folder_.files_.find(name);
    const bool had_bytes =
        seen != folder_.files_.end() && seen->second.is_segment && seen->second.size > 0;
    const bool is_known = had_bytes && seen->second.is_checked;
    // A compressed segment never changes.
    if (had_bytes && name.ends_with(kCompressedSuffix)) {
      files.insert(*seen);
    } else if (const std::optional<Entry> file = examine(handle_, name, is_known)) {
      files.emplace(name, *file);
    }
  }
  folder_.files_ = std::move(files);
}

std::uint64_t SegmentFolder::Turn::total_size() const {
  std::uint64_t total = 0;
  for (const auto& [name, file] : folder_.files_) total += file.is_segment ? file.size : 0;
  return total;
}

void SegmentFolder::Turn::check_first_bytes() {
  for (auto& [name, file] : folder_.files_) {
    if (!file.is_segment || std::exchange(file.is_checked, true)) continue;
    // A recorder that was killed may have left one empty.
    file.is_segment = file.size == 0 || starts_like_capture(handle_, name);
  }
}

bool SegmentFolder::Turn::make_room(std::uint64_t bytes,
                                    std::initializer_list<std::string_view> spared) {
  if (total_size() + bytes <= folder_.capacity_) return true;
  check_first_bytes();
  std::uint64_t total = bytes;
  std::uint64_t least = bytes;
  std::vector<std::pair<Nanoseconds, std::string>> oldest_first;
  for (const auto& [name, file] : folder_.files_) {
    if (!file.is_segment) continue;
    total += file.size;
    if (std::ranges::find(spared, name) != spared.end()) {
      least += file.size;
    } else {
      oldest_first.emplace_back(file.modified, name);
    }
  }
  if (least > folder_.capacity_) return false;

  std::sort(oldest_first.begin(), oldest_first.end());
  for (const auto& [modified, name] : oldest_first) {
    if (total <= folder_.capacity_) break;
    if (const int error = handle_.remove(name); error != 0 && error != ENOENT) continue;
    total -= folder_.files_.extract(name).mapped().size;
  }
  return total <= folder_.capacity_;
}

void SegmentFolder::Turn::wrote(const std::string& name) {
  if (const std::optional<Entry> file = examine(handle_, name, true)) {
    folder_.files_[name] = *file;
  }
}

void SegmentFolder::Turn::remove(const std::string& name) {
  handle_.remove(name);
  folder_.files_.erase(name);
}

}  // namespace perilune::profiler
