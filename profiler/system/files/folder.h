// An open folder: the names in it, and the locks by which processes share it. A lock leaves nothing
// on disk, and ends with its process however that ends.
#pragma once

#include <vector>

#include "profiler/system/files/file.h"

namespace perilune::profiler {

// The names in a folder, in no order. There are none, and errno is set, if it can't be read.
std::optional<std::vector<std::string>> names_in_folder(const std::string& path);

class Folder : public File {
 public:
  explicit Folder(const std::string& path) : File(File::open(path, Use::Folder)) {}

  // These four follow no link.
  [[nodiscard]] File open(const std::string& name, Use use) const;
  [[nodiscard]] std::optional<FileStatus> status_of(const std::string& name) const;
  int remove(const std::string& name) const;
  [[nodiscard]] int rename(const std::string& from, const std::string& to) const;

  // Waits for any other holder, until the deadline at most.
  void lock(Nanoseconds deadline) const;
  void unlock() const;

  // Locks one name, whether or not it exists. False only if another Folder has: where locks don't
  // work, every name seems free.
  [[nodiscard]] bool lock_name(std::string_view name) const;
  void unlock_name(std::string_view name) const;
};

}  // namespace perilune::profiler
