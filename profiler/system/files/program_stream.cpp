#include "profiler/system/files/program_stream.h"

#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <filesystem>

namespace perilune::profiler {
namespace {

// As many as Linux follows.
constexpr int kMostLinks = 40;

std::optional<FileStatus::Identity> identity_of(const std::optional<FileStatus>& status) {
  return status ? std::optional(status->identity) : std::nullopt;
}

std::optional<int> descriptor_linked_from(std::filesystem::path path) {
  const std::optional<FileStatus::Identity> descriptors = identity_of(status_of("/proc/self/fd"));
  std::error_code error;
  for (int links = 0; links < kMostLinks && std::filesystem::is_symlink(path, error); ++links) {
    if (descriptors && identity_of(status_of(path.parent_path())) == descriptors) {
      const std::string name = path.filename();
      int number = -1;
      std::from_chars(name.data(), name.data() + name.size(), number);
      return number;
    }
    path = path.parent_path() / std::filesystem::read_symlink(path, error);
  }
  return std::nullopt;
}

// A failed write sends its signal to the thread that made it, which takes it back here.
int write_without_signals(const File& file, std::string_view text) {
  sigset_t ours, previous, pending;
  sigemptyset(&ours);
  sigaddset(&ours, SIGPIPE);
  sigaddset(&ours, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &ours, &previous);
  sigpending(&pending);
  const int error = file.write(text);
  const int raised = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
  if (raised != 0 && sigismember(&pending, raised) == 0) {
    sigdelset(&ours, raised == SIGPIPE ? SIGXFSZ : SIGPIPE);
    const timespec at_once{};
    sigtimedwait(&ours, nullptr, &at_once);
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return error;
}

}  // namespace

ProgramStream::ProgramStream(int number)
    : number_(number),
      identity_(identity_of(File::borrow(number).status())),
      is_terminal_(isatty(number) != 0) {}

std::optional<ProgramStream> ProgramStream::behind(const std::string& path) {
  const std::optional<FileStatus> status = status_of(path);
  if (!status) return std::nullopt;
  if (const std::optional<int> number = descriptor_linked_from(path)) return ProgramStream(*number);
  if (status->kind != FileStatus::Kind::Regular) return std::nullopt;
  for (const int number : {STDOUT_FILENO, STDERR_FILENO}) {
    if (ProgramStream stream(number); stream.identity_ == status->identity) return stream;
  }
  return std::nullopt;
}

int ProgramStream::write(std::string_view text) const {
  const File file = File::copy_of_programs(number_);
  if (!identity_ || identity_of(file.status()) != identity_) return EBADF;
  return write_without_signals(file, text);
}

}  // namespace perilune::profiler
