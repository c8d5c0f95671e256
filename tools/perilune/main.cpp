// The `perilune` command: a drop-in for `lua`, with the profiler's flags.

#include <cstdlib>
#include <new>

#include "tools/perilune/chunk_runner.h"
#include "tools/perilune/command_line.h"
#include "tools/perilune/help.h"
#include "tools/perilune/session.h"
#include "vm/auxlib/new_state.h"
#include "vm/probes/lifecycle.h"

int main(int argc, char** argv) try {
  using namespace perilune;
  const CommandLine command_line = parse_command_line({argv, argv + argc});
  const char* program = command_line.program();
  if (!command_line.error.empty()) {
    print_error(program, command_line.error);
    if (command_line.show_usage) print_usage(stderr, program);
    return EXIT_FAILURE;
  }
  if (command_line.show_help) {
    print_help(program);
    return EXIT_SUCCESS;
  }
  lua_State* L = new_unprofiled_state();
  if (L == nullptr) {
    print_error(program, "cannot create state: not enough memory");
    return EXIT_FAILURE;
  }
  probes::admit_visitors(L);
  const bool succeeded = run_session(L, command_line);
  lua_close(L);
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::bad_alloc&) {
  // Only from before any Lua runs. After that it is a Lua error.
  perilune::print_error(argv[0], "not enough memory");
  return EXIT_FAILURE;
}
