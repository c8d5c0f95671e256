#include "profiler/system/files/pending_file.h"

#include <cerrno>

#include "profiler/system/threads.h"

namespace perilune::profiler {

PendingFile::~PendingFile() {
  std::error_code ignored;
  if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
}

int PendingFile::open(const std::string& path) {
  const std::optional<FileStatus> old = status_of(path);
  if (!old && errno != ENOENT) return errno;
  if (old && old->kind != FileStatus::Kind::Regular) {
    file_ = File::open(path, File::Use::Write);
    return file_ ? 0 : errno;
  }
  if (const int error = old ? check_writable(path) : 0) return error;
  // Renaming over a symbolic link would replace the link, not the file.
  std::error_code missing;
  target_ = std::filesystem::canonical(path, missing);
  if (missing) target_ = path;
  if (const int error = create_temporary()) return error;
  return old ? file_.set_permissions(old->permissions) : 0;
}

int PendingFile::create_temporary() {
  const std::string stem = ".perilune-" + std::to_string(process_id()) + "-";
  for (int attempt = 0;; ++attempt) {
    std::filesystem::path name = target_.parent_path() / (stem + std::to_string(attempt) + ".tmp");
    file_ = File::open(name, File::Use::Create);
    if (!file_ && errno == EEXIST) continue;
    if (!file_) return errno;
    temporary_ = std::move(name);
    return 0;
  }
}

int PendingFile::commit() {
  if (const int error = file_.close()) return error;
  std::error_code error;
  if (!temporary_.empty()) std::filesystem::rename(temporary_, target_, error);
  if (!error) temporary_.clear();
  return error.value();
}

}  // namespace perilune::profiler
