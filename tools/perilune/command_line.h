// The arguments of the `perilune` command: those of `lua`, and the profiler's flags.
//
// They are read by hand because `lua`'s grammar is its own: -e, -l and -W act in the order given,
// and everything from the script's name on belongs to the script.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "profiler/core/flags.h"

namespace perilune {

struct CommandLine {
  struct Action {
    enum class Kind { Execute, Require, EnableWarnings };
    Kind kind;
    const char* text;
  };

  std::span<const char* const> words;  // with the command's own name
  std::size_t script = 0;              // an index in `words`, or 0 if there is none
  bool script_is_stdin = false;
  std::vector<Action> actions;
  profiler::Flags profile_flags;
  bool interactive = false;
  bool show_version = false;
  bool show_help = false;
  bool ignore_environment = false;
  std::string error;        // empty if the arguments are valid
  bool show_usage = false;  // after the error

  const char* program() const;
  bool executes_text() const;
};

CommandLine parse_command_line(std::span<const char* const> words);

}  // namespace perilune
