#include "tools/perilune/command_line.h"

#include <algorithm>
#include <string_view>

namespace perilune {
namespace {

using ActionKind = CommandLine::Action::Kind;

void read_profile_flag(CommandLine& line, std::size_t& index) {
  const absl::StatusOr<std::size_t> used = line.profile_flags.take(line.words.subspan(index));
  if (!used.ok()) {
    line.error = std::string(used.status().message());
  } else if (*used == 0) {
    line.error = "unrecognized option '" + std::string(line.words[index]) + "'";
    line.show_usage = true;
  } else {
    index += *used - 1;
  }
}

// Reads the option at `index`, and moves that on if the next word is its value.
void read_option(CommandLine& line, std::size_t& index) {
  const std::string_view option = line.words[index];
  const char* following = index + 1 < line.words.size() ? line.words[index + 1] : nullptr;
  const auto take_value = [&]() -> const char* {
    if (following != nullptr && following[0] != '-') return line.words[++index];
    line.error = "'" + std::string(option) + "' needs argument";
    line.show_usage = true;
    return nullptr;
  };
  if (option.starts_with("-e") || option.starts_with("-l")) {
    line.actions.push_back({option[1] == 'e' ? ActionKind::Execute : ActionKind::Require,
                            option.size() > 2 ? option.data() + 2 : take_value()});
  } else if (option == "-W") {
    line.actions.push_back({ActionKind::EnableWarnings, nullptr});
  } else if (option == "-i") {
    line.interactive = line.show_version = true;
  } else if (option == "-v" || option == "--version") {
    line.show_version = true;
  } else if (option == "-E") {
    line.ignore_environment = true;
  } else if (option == "--help") {
    line.show_help = true;
  } else {
    read_profile_flag(line, index);
  }
}

}  // namespace

const char* CommandLine::program() const {
  return words.empty() || words[0][0] == '\0' ? "perilune" : words[0];
}

bool CommandLine::executes_text() const {
  return std::ranges::count(actions, ActionKind::Execute, &Action::kind) != 0;
}

CommandLine parse_command_line(std::span<const char* const> words) {
  CommandLine line;
  line.words = words;
  for (std::size_t index = 1; index < words.size() && line.error.empty(); ++index) {
    const std::string_view word = words[index];
    if (word == "--") {
      if (index + 1 < words.size()) line.script = index + 1;
      break;
    }
    if (word == "-" || !word.starts_with('-')) {
      line.script = index;
      line.script_is_stdin = word == "-";
      break;
    }
    read_option(line, index);
  }
  return line;
}

}  // namespace perilune
