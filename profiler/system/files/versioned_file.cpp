#include "profiler/system/files/versioned_file.h"

#include <sys/stat.h>
#include <unistd.h>

namespace perilune::profiler {

VersionedFile::VersionedFile(std::string path) : path_(std::move(path)) {
  if (present_version()) file_ = File::open(path_, File::Use::Read);
  version_ = present_version();
}

std::optional<FileVersion> VersionedFile::present_version() const {
  struct stat status{};
  const int result = file_ ? fstat(file_.number(), &status) : stat(path_.c_str(), &status);
  if (result != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileVersion::of(status);
}

std::optional<FileVersion> VersionedFile::version() const {
  return present_version() == version_ ? version_ : std::nullopt;
}

bool VersionedFile::fill(std::uint64_t offset, std::span<char> bytes) const {
  if (!file_ || lseek(file_.number(), static_cast<off_t>(offset), SEEK_SET) < 0) return false;
  while (!bytes.empty()) {
    const std::ptrdiff_t size = file_.read(bytes);
    if (size <= 0) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(size));
  }
  return true;
}

}  // namespace perilune::profiler
