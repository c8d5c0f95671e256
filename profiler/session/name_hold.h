// A profile's hold on the name of a file that it will write, against the other states of its
// process and against other processes.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "profiler/system/files/folder.h"

namespace perilune::profiler {

// A forked child inherits no hold.
class NameHold {
 public:
  // Fails only if the name is held already. `path` is absolute.
  static std::optional<NameHold> take(const std::string& path);

  NameHold(NameHold&& other) noexcept = default;
  NameHold& operator=(NameHold&&) = delete;
  ~NameHold();

  void keep_until_exit() { folder_ = nullptr; }

 private:
  struct Holds;
  NameHold() = default;

  Holds* holds_ = nullptr;
  std::shared_ptr<const Folder> folder_;  // Null if there is nothing to give up.
  FileStatus::Identity folder_identity_;
  std::string name_;
};

}  // namespace perilune::profiler
