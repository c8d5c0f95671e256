// Reads parts of a file that another program may replace or rewrite at any moment. It copies them,
// since reading a mapped file that has become shorter raises SIGBUS. Use it on a file thread.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profiler/system/files/file.h"
#include "profiler/system/loaded_objects.h"

namespace perilune::profiler {

class VersionedFile {
 public:
  // Opens only a regular file.
  explicit VersionedFile(std::string path);

  // That of all that has been read so far. There is none if the file has changed since it was
  // opened, or is missing. A file that may not be read still has one.
  [[nodiscard]] std::optional<FileVersion> version() const;

  // Empty unless the file has them all.
  template <typename Item>
  [[nodiscard]] std::vector<Item> read(std::uint64_t offset, std::uint64_t count) const {
    if (!version_ || count > version_->size / sizeof(Item)) return {};
    std::vector<Item> items(count);
    if (!fill(offset, {reinterpret_cast<char*>(items.data()), count * sizeof(Item)})) return {};
    return items;
  }

 private:
  [[nodiscard]] std::optional<FileVersion> present_version() const;
  [[nodiscard]] bool fill(std::uint64_t offset, std::span<char> bytes) const;

  std::string path_;
  File file_;
  std::optional<FileVersion> version_;
};

}  // namespace perilune::profiler
