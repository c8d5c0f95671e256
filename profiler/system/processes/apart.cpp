#include "profiler/system/processes/apart.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "profiler/system/program.h"

// The name that sanitizers don't stand in front of, as they would take the call for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __clone(int (*body)(void*), void* stack, int flags, void* argument, ...);

namespace perilune::profiler {
namespace {

constexpr std::size_t kApartStackBytes = std::size_t{512} << 10;
constexpr unsigned kMostSecondsApart = 3;

struct Errand {
  Memory memory;
  absl::FunctionRef<std::size_t(std::span<char>)> work;
  std::span<char> buffer;
  std::size_t* size;
};

int run_errand(void* argument) {
  const Errand& errand = *static_cast<Errand*>(argument);
  struct sigaction give_up{};
  give_up.sa_handler = [](int) { end_process_at_once(1); };
  sigset_t others;
  sigfillset(&others);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGALRM}) {
    sigaction(signal, &give_up, nullptr);
    sigdelset(&others, signal);
  }
  sigprocmask(SIG_SETMASK, &others, nullptr);
  alarm(kMostSecondsApart);
  // Whatever it does, it can't reach the program's files.
  if (errand.memory == Memory::Copied) close_range(0, ~0U, 0);
  *errand.size = errand.work(errand.buffer);
  return 0;
}

}  // namespace

std::string run_apart(Memory memory, std::size_t most,
                      absl::FunctionRef<std::size_t(std::span<char>)> work) {
  const std::size_t length = kApartStackBytes + sizeof(std::size_t) + most;
  void* const block =
      mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) return {};
  const absl::Cleanup release = [&] { munmap(block, length); };
  char* const stack_top = static_cast<char*>(block) + kApartStackBytes;
  auto* const size = reinterpret_cast<std::size_t*>(stack_top);
  Errand errand{memory, work, {stack_top + sizeof *size, most}, size};
  const int flags = memory == Memory::Shared ? CLONE_VM | CLONE_VFORK | CLONE_FILES : 0;
  const int child = __clone(run_errand, stack_top, flags, &errand);
  if (child < 0) return {};
  while (waitpid(child, nullptr, __WALL) < 0 && errno == EINTR) {
  }
  return {errand.buffer.data(), std::min(*size, most)};
}

}  // namespace perilune::profiler
