#include "profiler/system/files/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>

#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

struct TransferTotals : PerProcess<TransferTotals> {
  std::atomic<std::int64_t> read = 0, written = 0;
  std::atomic<std::uint64_t> begun = 0, ended = 0;
};

// It must be possible to write that memory has run out.
TransferTotals& totals_to_add_to() try {
  return TransferTotals::get();
} catch (const std::bad_alloc&) {
  static TransferTotals unread;
  return unread;
}

template <typename Call>
ssize_t transfer(std::atomic<std::int64_t> TransferTotals::* total, Call call) {
  TransferTotals& totals = totals_to_add_to();
  ++totals.begun;
  const ssize_t size = TEMP_FAILURE_RETRY(call());
  if (size > 0) totals.*total += size;
  ++totals.ended;
  return size;
}

int flags_for(File::Use use) {
  switch (use) {
    case File::Use::Read: return O_RDONLY;
    case File::Use::Write: return O_WRONLY;
    case File::Use::Append: return O_WRONLY | O_APPEND | O_NONBLOCK;
    case File::Use::Create: return O_WRONLY | O_CREAT | O_EXCL | O_APPEND;
    case File::Use::Folder: return O_RDONLY | O_DIRECTORY;
  }
  return 0;
}

FileStatus::Kind kind_of(mode_t mode) {
  using enum FileStatus::Kind;
  return S_ISREG(mode) ? Regular : S_ISDIR(mode) ? Folder : S_ISFIFO(mode) ? Pipe : Other;
}

}  // namespace

std::optional<FileStatus> File::status_in(int folder, const std::string& path, int flags) {
  struct stat status{};
  if (fstatat(folder, path.c_str(), &status, flags) != 0) return std::nullopt;
  return FileStatus{.kind = kind_of(status.st_mode),
                    .identity = {status.st_dev, status.st_ino},
                    .size = static_cast<std::uint64_t>(status.st_size),
                    .modified = nanoseconds_of(status.st_mtim),
                    .permissions = status.st_mode & 0777};
}

std::optional<FileStatus> status_of(const std::string& path) {
  return File::status_in(AT_FDCWD, path, 0);
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

int check_writable(const std::string& path) { return access(path.c_str(), W_OK) == 0 ? 0 : errno; }

std::string absolute_path(std::string_view path) {
  if (path.starts_with('/')) return std::string(path);
  while (path.starts_with("./")) path.remove_prefix(2);
  std::error_code ignored;
  return std::filesystem::current_path(ignored) / path;
}

OwnTransfers own_transfers() {
  const TransferTotals& totals = TransferTotals::get();
  const std::uint64_t ended = totals.ended;
  return {.read = totals.read, .written = totals.written, .begun = totals.begun, .ended = ended};
}

File File::adopt(absl::FunctionRef<int()> open) {
  File file;
  run_on_file_thread([&] {
    file.table_ = DescriptorTable::of_this_thread();
    file.number_ = open();
  });
  return file;
}

File File::open_in(int folder, const std::string& path, Use use, int more_flags) {
  const int flags = flags_for(use) | more_flags | O_CLOEXEC | O_NOCTTY;
  return adopt([&] { return openat(folder, path.c_str(), flags, 0666); });
}

File File::open(const std::string& path, Use use) { return open_in(AT_FDCWD, path, use, 0); }

File File::borrow(int number) {
  File file;
  file.number_ = number;
  file.is_borrowed_ = true;
  file.table_ = DescriptorTable::of_this_thread();
  return file;
}

File File::copy_of_programs(int number) {
  if (!has_own_descriptors()) return borrow(number);
  const File process = adopt([] { return syscall(SYS_pidfd_open, getpid(), 0); });
  File copy = adopt([&] { return syscall(SYS_pidfd_getfd, process.number_, number, 0); });
  // Containers commonly forbid that. This way fails only for a socket.
  return copy ? std::move(copy) : open("/proc/self/fd/" + std::to_string(number), Use::Append);
}

File& File::operator=(File&& other) noexcept {
  std::swap(number_, other.number_);
  std::swap(is_borrowed_, other.is_borrowed_);
  std::swap(table_, other.table_);
  return *this;
}

File::~File() {
  const int saved_errno = errno;
  close();
  errno = saved_errno;
}

int File::close() {
  const int error = number_ < 0 || is_borrowed_ ? 0 : attempt(::close);
  number_ = -1;
  table_ = {};
  return error;
}

int File::attempt(absl::FunctionRef<std::ptrdiff_t(int)> call) const {
  std::ptrdiff_t result = -1;
  table_.run([&] { result = call(number_); });
  return result < 0 ? errno : 0;
}

std::optional<FileStatus> File::status() const {
  std::optional<FileStatus> status;
  table_.run([&] { status = status_in(number_, "", AT_EMPTY_PATH); });
  return status;
}

std::ptrdiff_t File::read(std::span<char> buffer) const {
  std::ptrdiff_t size = -1;
  table_.run([&] {
    size = transfer(&TransferTotals::read,
                    [&] { return ::read(number_, buffer.data(), buffer.size()); });
  });
  return size;
}

int File::write(std::string_view bytes) const {
  return attempt([&](int number) {
    while (!bytes.empty()) {
      const ssize_t size = transfer(&TransferTotals::written,
                                    [&] { return ::write(number, bytes.data(), bytes.size()); });
      if (size >= 0) {
        bytes.remove_prefix(static_cast<std::size_t>(size));
      } else if (errno == EAGAIN) {
        pollfd room{.fd = number, .events = POLLOUT, .revents = 0};
        poll(&room, 1, -1);
      } else {
        return -1;
      }
    }
    return 0;
  });
}

int File::truncate(std::uint64_t size) const {
  return attempt([&](int number) { return ftruncate(number, static_cast<off_t>(size)); });
}

int File::sync() const {
  const int error = attempt(fdatasync);
  return error == EINVAL ? 0 : error;  // There is no disk behind it.
}

int File::set_permissions(unsigned permissions) const {
  return attempt([&](int number) { return fchmod(number, permissions); });
}

int File::set_modified(Nanoseconds unix_ns) const {
  const std::array<timespec, 2> times = {timespec_of(unix_ns), timespec_of(unix_ns)};
  return attempt([&](int number) { return futimens(number, times.data()); });
}

std::optional<std::string> read_file(const std::string& path, std::size_t most) {
  std::optional<std::string> text;
  run_on_file_thread([&] {
    const File file = File::open(path, File::Use::Read);
    std::string bytes;
    std::size_t size = 0;
    std::ptrdiff_t more = file ? 1 : 0;
    while (more > 0 && size < most) {
      constexpr std::size_t kFirstRead = 16 << 10;
      if (size == bytes.size()) bytes.resize(std::min(std::max(2 * size, kFirstRead), most));
      more = file.read(std::span(bytes).subspan(size));
      size += static_cast<std::size_t>(std::max<std::ptrdiff_t>(more, 0));
    }
    bytes.resize(size);
    if (file && more >= 0) text = std::move(bytes);
  });
  return text;
}

}  // namespace perilune::profiler
