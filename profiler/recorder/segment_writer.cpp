#include "profiler/recorder/segment_writer.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "profiler/capture/capture_writer.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

// Each step makes a gzip member, at which a reader can start again after damage.
constexpr std::size_t kStepBytes = std::size_t{64} << 10;
// The folder must hold the open segment, a sealed one and its compressed copy at once.
constexpr std::uint64_t kFewestSegments = 3;
// Linux writes data back after 30 s, unless it is set up otherwise.
constexpr Nanoseconds kSoonestWriteBack = 5 * kSecond;

File open_to_read(const SegmentFolder& folder, const std::string& name) {
  return File::open(folder.path() + "/" + name, File::Use::Read);
}

// Another recorder may have needed its room, or the folder may have been replaced.
bool is_in_folder(const File& file, const Folder& folder, const std::string& name) {
  const std::optional<FileStatus> held = file.status(), named = folder.status_of(name);
  return held && named && held->identity.second == named->identity.second;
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
  while (!file_) {
    // Names keep their order even if the clock is set back.
    last_begun_ = std::max(last_begun_ + 1000, unix_now());
    name_ = segment_name(last_begun_, process_id());
    const std::string compressed = name_ + std::string(kCompressedSuffix);
    if (turn.files().status_of(compressed)) continue;
    file_ = turn.files().open(name_, File::Use::Create);
    if (!file_ && errno != EEXIST) return errno;
  }
  if (const int error = file_.write(capture_header())) {
    file_ = File();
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
  if (file_ && !is_in_folder(file_, turn.files(), name_)) file_ = File();
  if (file_ && size_ > kCaptureHeaderBytes && size_ + part.size() + footer > segment_limit_) {
    seal(turn);
  }
  if (const int error = file_ ? 0 : begin_segment(turn)) return error;
  if (!turn.make_room(part.size(), {name_})) return EDQUOT;
  if (const int error = file_.write(part)) {
    if (file_.truncate(size_) != 0) file_ = File();
    return error;
  }
  size_ += part.size();
  turn.wrote(name_);
  return 0;
}

int SegmentWriter::sync() {
  has_synced_ = true;
  const auto sync_closed = [this](const std::string& name) {
    if (const File file = open_to_read(folder_, name)) file.sync();
  };
  if (!unsynced_.empty()) sync_closed(std::exchange(unsynced_, {}));
  // A segment that is sealed and not compressed yet may hold the newest data too.
  for (const Sealed& segment : sealed_) sync_closed(segment.name);
  return file_ ? file_.sync() : 0;
}

void SegmentWriter::seal() {
  if (!file_) return;
  SegmentFolder::Turn turn(folder_);
  if (turn.error() == 0 && is_in_folder(file_, turn.files(), name_)) seal(turn);
  file_ = File();
}

void SegmentWriter::seal(SegmentFolder::Turn& turn) {
  const std::string footer = capture_footer();
  if (turn.make_room(footer.size(), {name_}) && file_.write(footer) == 0) {
    turn.wrote(name_);
    sealed_.push_back({name_, size_ + footer.size(), last_begun_});
  }
  file_ = File();
}

void SegmentWriter::compress_step() {
  Sealed& segment = sealed_.front();
  if (!compressing_) compressing_ = open_to_read(folder_, segment.name);
  std::string block(std::min<std::uint64_t>(kStepBytes, segment.unread_bytes), '\0');
  const std::ptrdiff_t size = compressing_ ? compressing_.read(block) : -1;
  if (size > 0) {
    compressed_ += gzip(std::string_view(block).substr(0, static_cast<std::size_t>(size)));
    segment.unread_bytes -= static_cast<std::uint64_t>(size);
    if (segment.unread_bytes != 0) return;
    replace_with_compressed(segment);
  }
  compressing_ = File();
  compressed_ = std::string();
  compressed_.shrink_to_fit();
  sealed_.pop_front();
}

// If any of this fails, the segment stays as it is.
void SegmentWriter::replace_with_compressed(const Sealed& segment) {
  const std::string& name = segment.name;
  SegmentFolder::Turn turn(folder_);
  const Folder& folder = turn.files();
  const std::optional<FileStatus> plain = turn.error() == 0 ? folder.status_of(name) : std::nullopt;
  if (!plain || !turn.make_room(compressed_.size(), {name, name_})) return;
  const std::string partial = name + std::string(kPartialSuffix);
  const std::string whole = name + std::string(kCompressedSuffix);
  const File file = folder.open(partial, File::Use::Create);
  if (!file) return;
  // What is on the disk must not give way to a copy that a power cut would lose. The one segment of
  // a short run has not got there yet, so that run need not wait.
  const bool needs_sync =
      has_synced_ || !unsynced_.empty() || unix_now() - segment.begun > kSoonestWriteBack;
  if (!needs_sync) unsynced_ = whole;
  const bool is_written = file.write(compressed_) == 0 && (!needs_sync || file.sync() == 0);
  // It keeps its age, which decides when it is deleted.
  file.set_modified(plain->modified);
  const bool is_replaced = is_written && folder.rename(partial, whole) == 0;
  turn.remove(is_replaced ? name : partial);
}

}  // namespace perilune::profiler
