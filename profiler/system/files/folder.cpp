#include "profiler/system/files/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <memory>
#include <thread>

namespace perilune::profiler {
namespace {

// A name stands for one byte of its folder.
struct flock byte_of(std::string_view name, short type) {
  struct flock lock{};
  lock.l_type = type;
  lock.l_whence = SEEK_SET;
  lock.l_start = static_cast<off_t>(std::hash<std::string_view>()(name) >> 2);
  lock.l_len = 1;
  return lock;
}

}  // namespace

// libstdc++'s `directory_iterator` ends the process if memory runs out.
std::optional<std::vector<std::string>> names_in_folder(const std::string& path) {
  std::optional<std::vector<std::string>> names;
  run_on_file_thread([&] {
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
    if (folder == nullptr) return;
    names.emplace();
    for (errno = 0; const dirent* entry = readdir(folder.get()); errno = 0) {
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names->emplace_back(name);
    }
    if (errno != 0) names.reset();
  });
  return names;
}

File Folder::open(const std::string& name, Use use) const {
  File file;
  attempt([&](int folder) {
    file = open_in(folder, name, use, O_NOFOLLOW);
    return 0;
  });
  return file;
}

std::optional<FileStatus> Folder::status_of(const std::string& name) const {
  std::optional<FileStatus> status;
  attempt([&](int folder) {
    status = status_in(folder, name, AT_SYMLINK_NOFOLLOW);
    return 0;
  });
  return status;
}

int Folder::remove(const std::string& name) const {
  return attempt([&](int folder) { return unlinkat(folder, name.c_str(), 0); });
}

int Folder::rename(const std::string& from, const std::string& to) const {
  return attempt([&](int folder) { return renameat(folder, from.c_str(), folder, to.c_str()); });
}

void Folder::lock(Nanoseconds deadline) const {
  while (attempt([](int folder) { return flock(folder, LOCK_EX | LOCK_NB); }) == EWOULDBLOCK &&
         steady_now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void Folder::unlock() const {
  attempt([](int folder) { return flock(folder, LOCK_UN); });
}

// A folder takes only shared locks, so to lock a name is to take one and see nobody else's.
bool Folder::lock_name(std::string_view name) const {
  bool is_taken = false;
  attempt([&](int folder) {
    const auto is_held_elsewhere = [&] {
      struct flock probe = byte_of(name, F_WRLCK);
      return fcntl(folder, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
    };
    struct flock lock = byte_of(name, F_RDLCK);
    is_taken =
        is_held_elsewhere() || (fcntl(folder, F_OFD_SETLK, &lock) == 0 && is_held_elsewhere());
    if (is_taken) unlock_name(name);
    return 0;
  });
  return !is_taken;
}

void Folder::unlock_name(std::string_view name) const {
  struct flock lock = byte_of(name, F_UNLCK);
  attempt([&](int folder) { return fcntl(folder, F_OFD_SETLK, &lock); });
}

}  // namespace perilune::profiler
