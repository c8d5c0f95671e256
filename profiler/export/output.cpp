#include "profiler/export/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "profiler/export/formats.h"
#include "profiler/report/printable.h"

namespace perilune::profiler {
namespace {

// A file that takes its name only once it is whole. A pipe or a device is written in place.
class PendingFile {
 public:
  PendingFile() = default;
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile() {
    if (descriptor_ >= 0) close(descriptor_);
    if (!temporary_.empty()) unlink(temporary_.c_str());
  }

  // These return an errno, or 0.
  int open(const std::string& path) {
    struct stat status{};
    const bool exists = stat(path.c_str(), &status) == 0;
    if (!exists && errno != ENOENT) return errno;
    if (exists && !S_ISREG(status.st_mode)) {
      descriptor_ = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
      return descriptor_ < 0 ? errno : 0;
    }
    if (exists && access(path.c_str(), W_OK) != 0) return errno;
    // Renaming over a symbolic link would replace the link, not the file.
    char resolved[PATH_MAX];
    target_ = realpath(path.c_str(), resolved) != nullptr ? resolved : path;
    if (const int error = create_temporary(); error != 0) return error;
    return exists && fchmod(descriptor_, status.st_mode & 0777) != 0 ? errno : 0;
  }

  int commit() {
    if (close(std::exchange(descriptor_, -1)) != 0) return errno;
    if (!temporary_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0) return errno;
    temporary_.clear();
    return 0;
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int create_temporary() {
    const std::string folder = target_.substr(0, target_.rfind('/') + 1);
    for (int attempt = 0;; ++attempt) {
      std::string name = absl::StrCat(folder, ".perilune-", getpid(), "-", attempt, ".tmp");
      descriptor_ = ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (descriptor_ < 0 && errno == EEXIST) continue;
      if (descriptor_ < 0) return errno;
      temporary_ = std::move(name);
      return 0;
    }
  }

  std::string target_;
  std::string temporary_;
  int descriptor_ = -1;
};

absl::Status write_status(const std::string& path, int error) {
  if (error == 0) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("cannot write '", printable(path),
                                             "': ", std::generic_category().message(error)));
}

absl::Status unknown_format(const std::string& path) {
  std::string message = absl::StrCat("'", printable(path), "' has no known extension; use one of");
  for (const OutputFormat& format : output_formats()) message.append(" ").append(format.extension);
  return absl::InvalidArgumentError(message);
}

}  // namespace

std::string_view output_extension(std::string_view path) {
  const OutputFormat* format = find_format(path);
  return format == nullptr ? std::string_view() : format->extension;
}

bool output_holds_events(std::string_view path) {
  const OutputFormat* format = find_format(path);
  return format != nullptr && format->has(OutputFormat::kHoldsEvents);
}

absl::Status check_output(const std::string& path) {
  if (find_format(path) == nullptr) return unknown_format(path);
  // Opening a pipe would wait for its reader, and closing it would send that reader away.
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode)) {
    return write_status(path, access(path.c_str(), W_OK) == 0 ? 0 : errno);
  }
  // Not a temporary: clang 19 would copy it from a constant, with its strings pointing there.
  PendingFile file;
  return write_status(path, file.open(path));
}

absl::Status write_output(const Profile& profile, const std::string& path,
                          const ReportOptions& options) {
  const OutputFormat* format = find_format(path);
  if (format == nullptr) return unknown_format(path);
  if (absl::Status status = check_weight(profile, options.weight, format->weight_use);
      !status.ok()) {
    return {status.code(), absl::StrCat("'", printable(path), "': ", status.message())};
  }
  PendingFile file;
  if (const int error = file.open(path); error != 0) return write_status(path, error);
  Sink sink(file.descriptor());
  format->write(profile, options, sink);
  const int error = sink.flush();
  return write_status(path, error != 0 ? error : file.commit());
}

std::string render_output(const Profile& profile, std::string_view extension,
                          const ReportOptions& options) {
  Sink sink;
  find_format(extension)->write(profile, options, sink);
  return sink.take();
}

std::string folded_stacks(const Profile& profile, Weight weight, std::size_t max_stacks) {
  return render_output(profile, ".folded", {.weight = weight, .max_stacks = max_stacks});
}

void print_summary(const Profile& profile, Weight weight) {
  TextPage page(wants_colour(stderr));
  print_summary_view(profile, {.weight = weight}, page);
  print_notes(profile, page);
  std::fputs(page.text().c_str(), stderr);
}

}  // namespace perilune::profiler
