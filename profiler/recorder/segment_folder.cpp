#include "profiler/recorder/segment_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include "profiler/capture/chunks.h"
#include "profiler/core/system_clock.h"
#include "profiler/metrics/transfers.h"

namespace perilune::profiler {
namespace {

// A process that was stopped while it held the lock must not stop the others' recordings.
constexpr std::chrono::seconds kLongestWaitForTurn{2};

void lock_folder(int folder) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForTurn;
  while (flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

bool starts_like_capture(int folder, const std::string& name) {
  const OwnTransfers own;
  const Descriptor file(openat(folder, name.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW));
  return file && looks_like_capture(
                     ByteStream(bytes_of_descriptor(file.number())).peek(kCaptureHeaderBytes));
}

}  // namespace

std::optional<SegmentFolder::File> SegmentFolder::examine(int folder, const std::string& name,
                                                          bool is_known) {
  struct stat status{};
  if (fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
  return File{S_ISREG(status.st_mode), is_known, static_cast<std::uint64_t>(status.st_size),
              nanoseconds_of(status.st_mtim)};
}

SegmentFolder::Turn::Turn(SegmentFolder& folder)
    : folder_(folder), handle_(open(folder.path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (!handle_) {
    error_ = errno;
    return;
  }
  lock_folder(descriptor());
  survey();
}

// Closing would not be enough, as a child forked meanwhile shares the descriptor.
SegmentFolder::Turn::~Turn() {
  if (handle_) flock(descriptor(), LOCK_UN);
}

void SegmentFolder::Turn::survey() {
  const std::optional<std::vector<std::string>> names = names_in_folder(folder_.path_);
  if (!names) {
    error_ = errno;
    return;
  }
  std::map<std::string, File> files;
  for (const std::string& name : *names) {
    if (!is_segment_name(name)) continue;
    const auto seen = folder_.files_.find(name);
    const bool had_bytes =
        seen != folder_.files_.end() && seen->second.is_segment && seen->second.size > 0;
    const bool is_known = had_bytes && seen->second.is_checked;
    // A compressed segment never changes.
    if (had_bytes && name.ends_with(kCompressedSuffix)) {
      files.insert(*seen);
    } else if (const std::optional<File> file = examine(descriptor(), name, is_known)) {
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
    file.is_segment = file.size == 0 || starts_like_capture(descriptor(), name);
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
    if (unlinkat(descriptor(), name.c_str(), 0) != 0 && errno != ENOENT) continue;
    total -= folder_.files_.extract(name).mapped().size;
  }
  return total <= folder_.capacity_;
}

void SegmentFolder::Turn::wrote(const std::string& name) {
  if (const std::optional<File> file = examine(descriptor(), name, true)) {
    folder_.files_[name] = *file;
  }
}

void SegmentFolder::Turn::remove(const std::string& name) {
  unlinkat(descriptor(), name.c_str(), 0);
  folder_.files_.erase(name);
}

}  // namespace perilune::profiler
