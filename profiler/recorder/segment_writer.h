// Appends parts to a recording: it rotates segments, and compresses those that are sealed.
//
// Functions that return an int give 0 or an errno. After a failure the files are still valid, and
// a later call tries again.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>

#include "profiler/recorder/segment_folder.h"

namespace perilune::profiler {

class SegmentWriter {
 public:
  SegmentWriter(std::string folder, std::uint64_t max_file_size, std::uint64_t max_total_size);

  // The most that a part should take. A larger one gets a segment to itself, if the folder can
  // hold that.
  [[nodiscard]] std::uint64_t part_limit() const;

  // Begins a segment unless one is open.
  int prepare();
  // Writes all of the part or none. EMSGSIZE says that it is larger than the folder may be.
  int append(SegmentFolder::Turn& turn, std::string_view part);
  SegmentFolder& folder() { return folder_; }
  // Waits for the disk to have what has been written.
  int sync();
  void seal();

  // Compression goes in steps of a few milliseconds, so that it never delays a write.
  [[nodiscard]] bool has_work() const { return !sealed_.empty(); }
  void compress_step();

 private:
  struct Sealed {
    std::string name;
    std::uint64_t unread_bytes = 0;
    Nanoseconds begun = 0;
  };

  int begin_segment(SegmentFolder::Turn& turn);
  void seal(SegmentFolder::Turn& turn);
  void replace_with_compressed(const Sealed& segment);

  SegmentFolder folder_;
  std::uint64_t segment_limit_;
  File file_;
  std::string name_;
  std::uint64_t size_ = 0;
  Nanoseconds last_begun_ = 0;
  bool has_synced_ = false;
  std::string unsynced_;  // The one compressed segment that may not be on the disk yet.

  std::deque<Sealed> sealed_;
  File compressing_;  // The first of `sealed_`.
  std::string compressed_;
};

}  // namespace perilune::profiler
