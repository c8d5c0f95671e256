// An open file of the profiler's own.
//
// Any thread may use one. Each of its system calls is made on a file thread, where the program
// can't close it or take its number, and which costs the caller some 30 µs. To pay that once for
// many calls, make them inside `run_on_file_thread`.
//
// Functions that return an int give 0 or an errno.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "profiler/system/files/file_threads.h"

namespace perilune::profiler {

struct FileStatus {
  enum class Kind : std::uint8_t { Regular, Folder, Pipe, Other };
  using Identity = std::pair<std::uint64_t, std::uint64_t>;  // The device and the inode.

  Kind kind = Kind::Other;
  Identity identity{};
  std::uint64_t size = 0;
  Nanoseconds modified = 0;
  unsigned permissions = 0;
};

// Follows links. There is none, and errno is set, if it can't be had.
std::optional<FileStatus> status_of(const std::string& path);
bool is_folder(const std::string& path);
int check_writable(const std::string& path);
// As it is if the working directory is gone. An empty path gives that, with a final slash.
std::string absolute_path(std::string_view path);

// The bytes that Files have passed through system calls, which the kernel counts with the
// program's. While `begun` and `ended` differ, it may have counted more.
struct OwnTransfers {
  std::int64_t read = 0;
  std::int64_t written = 0;
  std::uint64_t begun = 0;
  std::uint64_t ended = 0;
};
OwnTransfers own_transfers();

class File {
 public:
  enum class Use : std::uint8_t {
    Read,
    Write,   // Something that exists. A pipe waits for its reader.
    Append,  // The same, at its end and without waiting.
    Create,  // Something that doesn't exist, to append to.
    Folder,
  };

  File() = default;
  // These give a closed one, with errno set, if they fail.
  static File open(const std::string& path, Use use);
  // A descriptor that the calling thread has, such as standard input. It is not closed.
  static File borrow(int number);
  // For a file thread: one of the program's descriptors.
  static File copy_of_programs(int number);

  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();
  int close();

  explicit operator bool() const { return number_ >= 0; }
  // Only for code that runs where the file was opened, such as a library on a file thread.
  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] std::optional<FileStatus> status() const;
  // 0 if there is no file.
  [[nodiscard]] std::uint64_t size() const { return status().value_or(FileStatus{}).size; }

  // Returns how many bytes, 0 at the end, or -1 with errno set.
  std::ptrdiff_t read(std::span<char> buffer) const;
  // Writes all of them.
  [[nodiscard]] int write(std::string_view bytes) const;
  [[nodiscard]] int truncate(std::uint64_t size) const;
  // Waits for the disk to have the data.
  int sync() const;
  [[nodiscard]] int set_permissions(unsigned permissions) const;
  int set_modified(Nanoseconds unix_ns) const;

 protected:
  // Runs `call(number)` where the number means this file. It fails by a negative result and errno.
  int attempt(absl::FunctionRef<std::ptrdiff_t(int)> call) const;
  static File open_in(int folder, const std::string& path, Use use, int more_flags);
  static std::optional<FileStatus> status_in(int folder, const std::string& path, int flags);
  friend std::optional<FileStatus> status_of(const std::string& path);

 private:
  static File adopt(absl::FunctionRef<int()> open);

  int number_ = -1;
  bool is_borrowed_ = false;
  DescriptorTable table_;
};

// The first `most` bytes, or none if the file can't be read.
std::optional<std::string> read_file(const std::string& path, std::size_t most);

}  // namespace perilune::profiler
