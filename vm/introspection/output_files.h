// The files that a profile will be written to, and the hold that it has on their names.
//
// A hold is a lock on one byte of the file's folder, chosen by the name. It leaves nothing on disk,
// and ends with the process however that ends. A profile that finds a name held writes
// NAME.PID-STATE.EXT in its place.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace perilune::introspection {

// An empty `path` gives the working directory, with a final slash.
std::string absolute_path(std::string_view path);

class NameHold {
 public:
  // Fails only if the name is held already. Where locks don't work, every name seems free.
  static std::optional<NameHold> take(const std::string& path);

  NameHold(NameHold&& other) noexcept;
  NameHold& operator=(NameHold&&) = delete;
  ~NameHold();

 private:
  NameHold() = default;

  int folder_ = -1;
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

struct OutputFiles {
  std::vector<std::string> paths;  // Absolute, and known to be writable.
  std::vector<NameHold> holds;

  // `state` is the state's number in this process. With `avoid_plain_names` they count as held.
  static absl::StatusOr<OutputFiles> claim(const std::vector<std::string>& patterns,
                                           std::uint64_t state, bool avoid_plain_names);
};

}  // namespace perilune::introspection
