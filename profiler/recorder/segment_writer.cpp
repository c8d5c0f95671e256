#include "profiler/recorder/segment_writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "profiler/capture/capture_writer.h"
#include "profiler/core/system_clock.h"
#include "profiler/metrics/transfers.h"

namespace perilune::profiler {
namespace {

// Each step makes a gzip member, at which a reader can start again after damage.
constexpr std::size_t kStepBytes = std::size_t{64} << 10;
// The folder must hold the open segment, a sealed one and its compressed copy at once.
constexpr std::uint64_t kFewestSegments = 3;
// Linux writes data back after 30 s, unless it is set up otherwise.
constexpr Nanoseconds kSoonestWriteBack = 5 * kSecond;
constexpr int kNewFile = O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC;

int write_fully(const Descriptor& file, std::string_view bytes) {
  const OwnTransfers own;
  while (!bytes.empty()) {
    const ssize_t size = write(file.number(), bytes.data(), bytes.size());
    if (size < 0 && errno != EINTR) return errno;
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  }
  return 0;
}

Descriptor open_to_read(const SegmentFolder& folder, const std::string& name) {
  return Descriptor(open((folder.path() + "/" + name).c_str(), O_RDONLY | O_CLOEXEC));
}

std::ptrdiff_t read_some(const Descriptor& file, std::span<char> block) {
  const OwnTransfers own;
  return bytes_of_descriptor(file.number())(block);
}

// Another recorder may have needed its room, or the folder may have been replaced.
bool is_in_folder(const Descriptor& file, int folder, const std::string& name) {
  struct stat held{}, named{};
  return fstat(file.number(), &held) == 0 && fstatat(folder, name.c_str(), &named, 0) == 0 &&
         held.st_ino == named.st_ino;
}

}  // namespace

SegmentWriter::SegmentWriter(std::string folder, std::uint64_t max_file_size,
                             std::uint64_t max_total_size)
    : folder_(std::move(folder), max_total_size),
      segment_limit_(std::min(max_file_size, max_total_size / kFewestSegments)) {}

std::uint64_t SegmentWriter::part_limit() const {
  return segment_limit_ - kCaptureHeaderBytes - capture_footer().size();
}

int SegmentWriter::begin_segment(SegmentFolder::Turn& turn) {
  if (!turn.make_room(kCaptureHeaderBytes, {})) return EDQUOT;
  struct stat unused{};
  while (!file_) {
    // Names keep their order even if the clock is set back.
    last_begun_ = std::max(last_begun_ + 1000, read_clock(CLOCK_REALTIME));
    name_ = segment_name(last_begun_, getpid());
    const std::string compressed = name_ + std::string(kCompressedSuffix);
    if (fstatat(turn.descriptor(), compressed.c_str(), &unused, 0) == 0) continue;
    file_ = Descriptor(openat(turn.descriptor(), name_.c_str(), kNewFile, 0666));
    if (!file_ && errno != EEXIST) return errno;
  }
  if (const int error = write_fully(file_, capture_header())) {
    file_ = Descriptor();
    turn.remove(name_);
    return error;
  }
  size_ = kCaptureHeaderBytes;
  turn.wrote(name_);
  return 0;
}

int SegmentWriter::prepare() {
  if (file_) return 0;
  SegmentFolder::Turn turn(folder_);
  return turn.error() != 0 ? turn.error() : begin_segment(turn);
}

int SegmentWriter::append(SegmentFolder::Turn& turn, std::string_view part) {
  if (turn.error() != 0) return turn.error();
  const std::uint64_t footer = capture_footer().size();
  if (kCaptureHeaderBytes + part.size() + footer > folder_.capacity()) return EMSGSIZE;
  if (file_ && !is_in_folder(file_, turn.descriptor(), name_)) file_ = Descriptor();
  if (file_ && size_ > kCaptureHeaderBytes && size_ + part.size() + footer > segment_limit_) {
    seal(turn);
  }
  if (const int error = file_ ? 0 : begin_segment(turn)) return error;
  if (!turn.make_room(part.size(), {name_})) return EDQUOT;
  if (const int error = write_fully(file_, part)) {
    if (ftruncate(file_.number(), static_cast<off_t>(size_)) != 0) file_ = Descriptor();
    return error;
  }
  size_ += part.size();
  turn.wrote(name_);
  return 0;
}

int SegmentWriter::sync() {
  has_synced_ = true;
  const auto sync_closed = [this](const std::string& name) {
    if (const Descriptor file = open_to_read(folder_, name)) fdatasync(file.number());
  };
  if (!unsynced_.empty()) sync_closed(std::exchange(unsynced_, {}));
  // A segment that is sealed and not compressed yet may hold the newest data too.
  for (const Sealed& segment : sealed_) sync_closed(segment.name);
  return !file_ || fdatasync(file_.number()) == 0 || errno == EINVAL ? 0 : errno;
}

void SegmentWriter::seal() {
  if (!file_) return;
  SegmentFolder::Turn turn(folder_);
  if (turn.error() == 0 && is_in_folder(file_, turn.descriptor(), name_)) seal(turn);
  file_ = Descriptor();
}

void SegmentWriter::seal(SegmentFolder::Turn& turn) {
  const std::string footer = capture_footer();
  if (turn.make_room(footer.size(), {name_}) && write_fully(file_, footer) == 0) {
    turn.wrote(name_);
    sealed_.push_back({name_, size_ + footer.size(), last_begun_});
  }
  file_ = Descriptor();
}

void SegmentWriter::compress_step() {
  Sealed& segment = sealed_.front();
  if (!compressing_) compressing_ = open_to_read(folder_, segment.name);
  std::string block(std::min<std::uint64_t>(kStepBytes, segment.unread_bytes), '\0');
  const std::ptrdiff_t size = compressing_ ? read_some(compressing_, block) : -1;
  if (size > 0) {
    compressed_ += gzip(std::string_view(block).substr(0, static_cast<std::size_t>(size)));
    segment.unread_bytes -= static_cast<std::uint64_t>(size);
    if (segment.unread_bytes != 0) return;
    replace_with_compressed(segment);
  }
  compressing_ = Descriptor();
  compressed_ = std::string();
  compressed_.shrink_to_fit();
  sealed_.pop_front();
}

// If any of this fails, the segment stays as it is.
void SegmentWriter::replace_with_compressed(const Sealed& segment) {
  const std::string& name = segment.name;
  SegmentFolder::Turn turn(folder_);
  const int folder = turn.descriptor();
  struct stat plain{};
  if (turn.error() != 0 || fstatat(folder, name.c_str(), &plain, 0) != 0) return;
  if (!turn.make_room(compressed_.size(), {name, name_})) return;
  const std::string partial = name + std::string(kPartialSuffix);
  const std::string whole = name + std::string(kCompressedSuffix);
  const Descriptor file(openat(folder, partial.c_str(), kNewFile, 0666));
  if (!file) return;
  // It keeps its age, which decides when it is deleted.
  const std::array<timespec, 2> times = {plain.st_atim, plain.st_mtim};
  // What is on the disk must not give way to a copy that a power cut would lose. The one segment of
  // a short run has not got there yet, so that run need not wait.
  const bool needs_sync = has_synced_ || !unsynced_.empty() ||
                          read_clock(CLOCK_REALTIME) - segment.begun > kSoonestWriteBack;
  if (!needs_sync) unsynced_ = whole;
  const bool is_written = write_fully(file, compressed_) == 0 &&
                          (!needs_sync || fdatasync(file.number()) == 0 || errno == EINVAL);
  futimens(file.number(), times.data());
  const bool is_replaced =
      is_written && renameat(folder, partial.c_str(), folder, whole.c_str()) == 0;
  turn.remove(is_replaced ? name : partial);
}

}  // namespace perilune::profiler
