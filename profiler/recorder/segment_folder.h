// Keeps the segments of a folder within a total size, whoever wrote them.
//
// Room is made before bytes are written, never after, and all recorders take turns by a lock on
// the folder itself, so the limit holds at every moment. A file is a segment only if it has both
// the name and the first bytes of one; nothing else is counted or deleted.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "profiler/capture/segments.h"

namespace perilune::profiler {

class SegmentFolder {
 public:
  SegmentFolder(std::string path, std::uint64_t capacity)
      : path_(std::move(path)), capacity_(capacity) {}

  // This recorder's turn to change the folder.
  class Turn {
   public:
    // If the folder can't be opened, `error` says why.
    explicit Turn(SegmentFolder& folder);
    Turn(const Turn&) = delete;
    ~Turn();

    [[nodiscard]] int error() const { return error_; }
    [[nodiscard]] const Folder& files() const { return handle_; }
    // Deletes the segments that were written to longest ago, other than `spared`, until `bytes`
    // more fit. False if they can't.
    bool make_room(std::uint64_t bytes, std::initializer_list<std::string_view> spared);
    // Notes that a segment has been made or has grown.
    void wrote(const std::string& name);
    void remove(const std::string& name);

   private:
    void survey();
    [[nodiscard]] std::uint64_t total_size() const;
    void check_first_bytes();

    SegmentFolder& folder_;
    Folder handle_;
    int error_ = 0;
  };

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::uint64_t capacity() const { return capacity_; }

 private:
  struct Entry {
    bool is_segment = false;  // As far as is known.
    bool is_checked = false;  // Its first bytes are read only once room is short.
    std::uint64_t size = 0;
    Nanoseconds modified = 0;
  };

  static std::optional<Entry> examine(const Folder& folder, const std::string& name, bool is_known);

  std::string path_;
  std::uint64_t capacity_;
  std::map<std::string, Entry> files_;  // Those with the name of a segment, as last seen.
};

}  // namespace perilune::profiler
