// What a process can ask about the program that it runs.
//
// The library that perilune-run preloads uses this too, so it needs nothing but the C library.
#pragma once

#include <link.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

namespace perilune::profiler {

// As it was started, without its folder.
inline const char* program_name() { return program_invocation_short_name; }

// The program's file, with links followed. It ends with a zero, and is empty if it is unknown.
inline std::array<char, PATH_MAX> program_path() {
  std::array<char, PATH_MAX> path{};
  if (readlink("/proc/self/exe", path.data(), path.size() - 1) < 0) path[0] = 0;
  return path;
}

// An address in the program's own file, and so in none of its libraries.
inline const void* address_in_program() { return reinterpret_cast<void*>(getauxval(AT_PHDR)); }

// Whether the user ran the dynamic loader, with the program as an argument.
inline bool was_started_through_loader() { return getauxval(AT_BASE) == 0; }

// Null in a setuid program, which must not obey the user who started it.
inline const char* trusted_variable(const char* name) { return secure_getenv(name); }

// Calls `visit` with the path of each loaded library, the oldest first. It takes no lock, so
// `visit` may call the loader.
template <typename Visit>
void for_each_library(Visit visit) {
  for (const auto* map = _r_debug.r_map; map != nullptr; map = map->l_next) visit(map->l_name);
}

// What `_exit` does, for a function that stands in for it.
[[noreturn]] inline void end_process_at_once(int status) {
  for (;;) syscall(SYS_exit_group, status);
}

}  // namespace perilune::profiler
