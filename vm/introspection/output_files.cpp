#include "vm/introspection/output_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "profiler/export/output.h"
#include "runtime/string_hash.h"

namespace perilune::introspection {
namespace {

// Keeps out of the way of a program that expects the lowest descriptors, or reopens them.
constexpr int kLeastDescriptor = 100;

int open_folder(const std::string& path) {
  const int low = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const int high = low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, kLeastDescriptor);
  if (high < 0) return low;
  close(low);
  return high;
}

std::string with_suffix(const std::string& path, std::uint64_t state) {
  const std::size_t stem = path.size() - profiler::output_extension(path).size();
  return absl::StrCat(path.substr(0, stem), ".", getpid(), "-", state, path.substr(stem));
}

}  // namespace

std::string absolute_path(std::string_view path) {
  if (path.starts_with('/')) return std::string(path);
  while (path.starts_with("./")) path.remove_prefix(2);
  char folder[PATH_MAX];
  if (getcwd(folder, sizeof folder) == nullptr) return std::string(path);
  std::string result = folder;
  if (!result.ends_with('/')) result += '/';
  return result.append(path);
}

std::optional<NameHold> NameHold::take(const std::string& path) {
  const std::size_t name = path.rfind('/') + 1;
  NameHold hold;
  hold.folder_ = open_folder(path.substr(0, name));
  struct stat status{};
  if (hold.folder_ < 0 || fstat(hold.folder_, &status) != 0) return hold;
  hold.device_ = status.st_dev;
  hold.inode_ = status.st_ino;

  // A folder takes only shared locks, so a hold is to take one and see nobody else's.
  struct flock lock{};
  lock.l_whence = SEEK_SET;
  lock.l_start = hash_bytes(std::string_view(path).substr(name), 0);
  lock.l_len = 1;
  const auto is_held_elsewhere = [&] {
    struct flock probe = lock;
    probe.l_type = F_WRLCK;
    return fcntl(hold.folder_, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
  };
  if (is_held_elsewhere()) return {};
  lock.l_type = F_RDLCK;
  fcntl(hold.folder_, F_OFD_SETLK, &lock);
  if (is_held_elsewhere()) return {};
  return hold;
}

NameHold::NameHold(NameHold&& other) noexcept
    : folder_(std::exchange(other.folder_, -1)), device_(other.device_), inode_(other.inode_) {}

// A daemon may have closed every descriptor, and opened something else under this number.
NameHold::~NameHold() {
  struct stat status{};
  if (folder_ < 0 || fstat(folder_, &status) != 0) return;
  if (status.st_dev == device_ && status.st_ino == inode_) close(folder_);
}

absl::StatusOr<OutputFiles> OutputFiles::claim(const std::vector<std::string>& patterns,
                                               std::uint64_t state, bool avoid_plain_names) {
  OutputFiles files;
  std::vector<std::string> plain_names;
  for (const std::string& pattern : patterns) {
    const std::string given = absl::StrReplaceAll(pattern, {{"%p", std::to_string(getpid())}});
    if (absl::Status status = profiler::check_output(given); !status.ok()) return status;
    const std::string path = absolute_path(given);
    if (std::ranges::find(plain_names, path) != plain_names.end()) continue;
    plain_names.push_back(path);
    std::optional<NameHold> hold =
        avoid_plain_names && given == pattern ? std::nullopt : NameHold::take(path);
    files.paths.push_back(hold ? path : with_suffix(path, state));
    if (hold) files.holds.push_back(*std::move(hold));
  }
  return files;
}

}  // namespace perilune::introspection
