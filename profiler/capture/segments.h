// The files of a recording folder.
//
// A segment is a capture named `perilune-TIME-PID.plcap`, with `.gz` once it has been sealed and
// compressed. TIME is when it was begun, in UTC, so names sort from oldest to newest.
#pragma once

#include <cstdint>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "profiler/core/ids.h"

namespace perilune::profiler {

inline constexpr std::string_view kCompressedSuffix = ".gz";
// A compressed copy that is not whole yet. Readers pass over it.
inline constexpr std::string_view kPartialSuffix = ".gz.partial";

std::string segment_name(Nanoseconds unix_ns, std::int64_t process_id);
// Whether a recorder could have given a file this name, in any of its three forms.
bool is_segment_name(std::string_view name);

// Owns a file descriptor, or holds -1.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  // Of the file; 0 if there is none.
  [[nodiscard]] std::uint64_t size() const;
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// The names in a folder, in no order. There are none, and errno is set, if it can't be read.
std::optional<std::vector<std::string>> names_in_folder(const std::string& folder);
bool is_folder(const std::string& path);

// The paths of a folder's captures, sorted and without `.gz`. Any `.plcap` file is one, so that a
// segment may be renamed or copied in.
absl::StatusOr<std::vector<std::string>> captures_in_folder(const std::string& folder);

// Opens `path` or its compressed form, into which it may turn at any moment. Sets errno on failure.
Descriptor open_either_form(const std::string& path);

}  // namespace perilune::profiler
