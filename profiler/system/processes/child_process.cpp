#include "profiler/system/processes/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "profiler/system/fatal_signals.h"

namespace perilune::profiler {
namespace {

sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

// A terminal or a supervisor signals a whole group, the command included, which must not get the
// signal twice. Nothing in a signal says so. This process, which nobody knows of, is in the group
// too.
class Witness {
 public:
  explicit Witness(std::span<char* const> command) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
    process_ = fork();
    if (process_ == 0) testify(ends[1], command);
    close(ends[1]);
    socket_ = ends[0];
  }
  Witness(const Witness&) = delete;
  ~Witness() {
    close(socket_);
    if (process_ > 0) waitpid(process_, nullptr, 0);
  }

  [[nodiscard]] bool also_got(int signal) const {
    auto byte = static_cast<char>(signal);
    return send(socket_, &byte, 1, MSG_NOSIGNAL) == 1 && read(socket_, &byte, 1) == 1 && byte != 0;
  }

 private:
  [[noreturn]] static void testify(int socket, std::span<char* const> command) {
    // It goes by no name that `pkill` would be given.
    prctl(PR_SET_NAME, "witness");
    std::memset(program_invocation_name, 0,
                static_cast<std::size_t>(std::strchr(command.back(), 0) - program_invocation_name));
    dup2(socket, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    // The members of a group are signalled one after another.
    constexpr timespec kPatience{.tv_sec = 0, .tv_nsec = 10'000'000};
    for (char byte = 0; read(STDIN_FILENO, &byte, 1) == 1;) {
      const sigset_t asked = signal_set({byte});
      byte = sigtimedwait(&asked, nullptr, &kPatience) > 0 ? 1 : 0;
      if (write(STDIN_FILENO, &byte, 1) != 1) break;
    }
    _exit(0);
  }

  pid_t process_ = -1;
  int socket_ = -1;
};

// Gives the child, or -1 with errno set.
pid_t start_child(std::span<char* const> command, const sigset_t& mask, void (*on_child_end)(int)) {
  std::array<int, 2> failure{};
  if (pipe2(failure.data(), O_CLOEXEC) != 0) return -1;
  const pid_t child = fork();
  if (child == 0) {
    // SIGKILL can't be passed on in any other way.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGCHLD, on_child_end);
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    execvp(command.front(), command.data());
    _exit(write(failure[1], &errno, sizeof errno) > 0 ? 127 : 126);
  }
  int error = errno;
  close(failure[1]);
  const bool has_failed = child < 0 || read(failure[0], &error, sizeof error) > 0;
  close(failure[0]);
  errno = error;
  return has_failed ? -1 : child;
}

}  // namespace

Ending run_child(std::span<char* const> command, bool keeps_standard_output) {
  // The terminal stops and continues this process together with the command.
  sigset_t awaited, original;
  sigfillset(&awaited);
  for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&awaited, signal);
  sigprocmask(SIG_BLOCK, &awaited, &original);
  const auto on_child_end = std::signal(SIGCHLD, SIG_DFL);
  const Witness witness(command);
  const pid_t child = start_child(command, original, on_child_end);
  if (child < 0) return {.start_error = errno};

  // The other end of a pipe must see it close when the command closes it.
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(nothing, STDIN_FILENO);
  if (!keeps_standard_output) dup2(nothing, STDOUT_FILENO);

  Ending ending;
  Nanoseconds end_of_echoes = 0;
  while (waitpid(child, &ending.wait_status, WNOHANG) == 0) {
    const int signal = sigwaitinfo(&awaited, nullptr);
    if (signal <= 0 || signal == SIGCHLD) continue;
    if (witness.also_got(signal) && getpgid(child) == getpgrp()) continue;
    kill(child, signal);
    end_of_echoes = steady_now() + kTimeForEchoes;
  }
  // What was meant for the command, and came as it ended, must not cost the profile.
  for (;;) {
    const timespec left = timespec_of(std::max<Nanoseconds>(end_of_echoes - steady_now(), 0));
    if (sigtimedwait(&awaited, nullptr, &left) <= 0) return ending;
  }
}

void accept_signals() {
  const sigset_t of_writes = signal_set({SIGPIPE, SIGXFSZ});
  sigprocmask(SIG_SETMASK, &of_writes, nullptr);
}

void end_as(const Ending& ending) {
  if (ending.start_error != 0) std::exit(ending.start_error == ENOENT ? 127 : 126);
  if (WIFEXITED(ending.wait_status)) std::exit(WEXITSTATUS(ending.wait_status));
  const int signal = WTERMSIG(ending.wait_status);
  // A core of this process would replace the command's.
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(signal, SIG_DFL);
  const sigset_t only = signal_set({signal});
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  std::exit(128 + signal);
}

}  // namespace perilune::profiler
