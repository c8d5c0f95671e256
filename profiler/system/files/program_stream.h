// A descriptor of the program's that the user wants the profiler to write to: standard error, or
// the one that an output leads to.
//
// It stands for the file that had its number when it was made. If the program has since closed the
// descriptor, or opened something else under it, nothing is written. No copy is kept open, since
// the reader of a pipe waits for every copy to close.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "profiler/system/files/file.h"

namespace perilune::profiler {

class ProgramStream {
 public:
  // These three are for the program's threads.
  static ProgramStream standard_output() { return ProgramStream(1); }
  static ProgramStream standard_error() { return ProgramStream(2); }
  // The descriptor that `path` leads to, as /dev/stdout does, or that has its file open as standard
  // output or error.
  static std::optional<ProgramStream> behind(const std::string& path);

  // From any thread. It raises no signal, and takes no lock of stdio's, which the program may hold
  // while it is blocked. Returns 0 or an errno.
  int write(std::string_view text) const;
  [[nodiscard]] bool is_terminal() const { return is_terminal_; }

 private:
  explicit ProgramStream(int number);

  int number_;
  std::optional<FileStatus::Identity> identity_;
  bool is_terminal_;
};

}  // namespace perilune::profiler
