// A file that takes its name only once it is whole, so that readers never see half of one and a
// failure leaves the old one alone. A pipe or a device is written in place.
//
// Functions that return an int give 0 or an errno.
#pragma once

#include <filesystem>

#include "profiler/system/files/file.h"

namespace perilune::profiler {

class PendingFile {
 public:
  PendingFile() = default;
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  [[nodiscard]] int open(const std::string& path);
  [[nodiscard]] int write(std::string_view bytes) const { return file_.write(bytes); }
  [[nodiscard]] int commit();

 private:
  int create_temporary();

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  File file_;
};

}  // namespace perilune::profiler
