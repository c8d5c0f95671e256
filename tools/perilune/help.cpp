#include "tools/perilune/help.h"

#include "profiler/core/flags.h"
#include "tools/version.h"

namespace perilune {
namespace {

constexpr const char* kLuaOptions = R"(Available options are:
  -e stat   execute string 'stat'
  -i        enter interactive mode after executing 'script'
  -l mod    require library 'mod' into global 'mod'
  -l g=mod  require library 'mod' into global 'g'
  -v        show version information
  -E        ignore environment variables
  -W        turn warnings on
  --        stop handling options
  -         stop handling options and execute stdin
  --profile profile the run, and print a summary when it ends
  --help    show all of the profiler's flags
)";

constexpr const char* kEnvironmentHelp = R"(
Environment:
  PERILUNE_OPTIONS      more --profile flags; the command line wins key by key
  LUA_INIT              code to run first, or @file
  LUA_PATH, LUA_CPATH   where 'require' looks; ';;' stands for the default
  Each LUA_ variable gives way to the same name with _5_4 added.

Examples:
  perilune --profile app.lua
  perilune --profile=trace --profile-out app.html app.lua
)";

}  // namespace

// Tools find the language version by looking for "Lua 5.4" at the start.
void print_version() {
  std::printf("Lua 5.4.8  Perilune %s, a VM for the language designed at PUC-Rio\n",
              version().c_str());
  std::fflush(stdout);
}

void print_usage(std::FILE* out, const char* program) {
  std::fprintf(out, "usage: %s [options] [script [args]]\n%s", program, kLuaOptions);
}

void print_help(const char* program) {
  print_usage(stdout, program);
  std::printf("\nProfiling:\n%s%s", profiler::Flags::help().c_str(), kEnvironmentHelp);
}

}  // namespace perilune
