#include "tools/perilune-report/command_line.h"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <limits>

#include "profiler/analysis/flat_figures.h"
#include "profiler/export/formats.h"
#include "tools/perilune-report/messages.h"
#include "tools/perilune-report/time_argument.h"
#include "tools/version.h"

namespace perilune::profiler {
namespace {

std::string padded_entry(std::string_view name, std::string_view description) {
  std::string entry = "\n  " + std::string(name);
  entry.resize(22, ' ');
  return entry.append(description);
}

std::string help_footer() {
  std::string text = "Views:";
  for (const View& view : all_views()) text += padded_entry(view.name, view.description);
  text += "\n\nOutput formats:";
  for (const OutputFormat& format : output_formats())
    text += padded_entry(format.extension, format.description);
  return text + "\n\nExit status: 0; 1 for bad input or usage; 2 when --fail-above is exceeded.";
}

[[noreturn]] void refuse(const std::string& flag, const std::string& value,
                         const std::string& allowed) {
  throw CLI::ValidationError(flag, "'" + value + "' is not " + allowed);
}

template <typename Number>
Number parse_number(const std::string& flag, std::string_view text, Number least, Number most,
                    const char* allowed) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() ||
      !(number >= least && number <= most)) {
    refuse(flag, std::string(text), allowed);
  }
  return number;
}

std::size_t parse_size(const std::string& flag, const std::string& text) {
  return parse_number<std::size_t>(flag, text, 0, std::numeric_limits<std::size_t>::max(),
                                   "a whole number, 0 or more");
}

double parse_percent(const std::string& flag, std::string_view text, double most,
                     const char* allowed) {
  if (text.ends_with('%')) text.remove_suffix(1);
  return parse_number<double>(flag, text, 0, most, allowed);
}

Weight parse_weight_flag(const std::string& flag, const std::string& text) {
  if (const std::optional<Weight> weight = parse_weight(text)) return *weight;
  std::string allowed = "a weight; use one of";
  for (const Weight weight : kAllWeights) allowed.append(" ").append(weight_name(weight));
  refuse(flag, text, allowed);
}

std::string parse_view(const std::string& flag, const std::string& text) {
  if (find_view(text) != nullptr) return text;
  std::string allowed = "a view; use one of";
  for (const View& view : all_views()) allowed.append(" ").append(view.name);
  refuse(flag, text, allowed);
}

TimeBound parse_time(const std::string& flag, const std::string& text) {
  if (const std::optional<TimeBound> bound = parse_time_bound(text)) return *bound;
  refuse(flag, text,
         "seconds from the start, a time of day such as 12:00:05, or an ISO 8601 time such as "
         "2030-01-31T12:00:00Z");
}

// Declares flags that fill in a request.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(app) {}

  // `take(flag, text)` parses the value and stores it.
  CLI::Option* value(const std::string& flag, const char* placeholder, const char* help,
                     const std::function<void(const std::string&, const std::string&)>& take) {
    const auto callback = [flag, take](const std::string& text) { take(flag, text); };
    return app_.add_option_function<std::string>(flag, callback, help)
        ->option_text(placeholder)
        ->take_last();
  }

  void list(const std::string& flag, const char* placeholder, const char* help,
            std::vector<std::string>& values) {
    const auto callback = [&values](const std::string& text) { values.push_back(text); };
    app_.add_option_function<std::string>(flag, callback, help)
        ->option_text(placeholder)
        ->trigger_on_parse();
  }

 private:
  CLI::App& app_;
};

void declare_view_flags(Flags flags, Request& request) {
  ReportOptions& options = request.options;
  flags.value("--view", "VIEW", "What to print (default: summary; with -o, nothing)",
              [&](auto& flag, auto& text) { request.view = parse_view(flag, text); });
  flags.value("--top", "N", "How many rows to show; 0 shows all", [&](auto& flag, auto& text) {
    const std::size_t rows = parse_size(flag, text);
    options.top = rows == 0 ? std::numeric_limits<std::size_t>::max() : rows;
  });
  flags.value("--percent-limit", "P", "Leave lighter calls out of the tree view (default: 5)",
              [&](auto& flag, auto& text) {
                options.percent_limit =
                    parse_percent(flag, text, 100, "a percentage from 0 to 100");
              });
  flags.value("--weight", "W", kWeightList,
              [&](auto& flag, auto& text) { options.weight = parse_weight_flag(flag, text); });
  flags.list("--own", "TEXT", "Frames that are your own code, for hot-paths", options.own);
}

void declare_file_flags(Flags flags, Request& request) {
  flags.list("-o,--output", "FILE", "Write FILE in the format of its extension; repeatable",
             request.outputs);
  flags.value("--max-stacks", "N", "Tree nodes in an export (default: 20000); 0 keeps all",
              [&](auto& flag, auto& text) { request.options.max_stacks = parse_size(flag, text); });
  flags.value(
      "--folded-weight", "W", "What folded inputs count, as a weight (default: plain counts)",
      [&](auto& flag, auto& text) { request.folded_weight = parse_weight_flag(flag, text); });
  CLI::Option* diff =
      flags.value("--diff", "BASE", "Show what grew and shrank since the profile BASE",
                  [&](auto&, auto& text) { request.base = text; });
  flags
      .value("--fail-above", "PERCENT", "With --diff, exit with 2 if the total grew by more",
             [&](auto& flag, auto& text) {
               request.fail_above = parse_percent(flag, text, std::numeric_limits<double>::max(),
                                                  "a percentage, 0 or more");
             })
      ->needs(diff);
}

}  // namespace

std::variant<Request, ExitStatus> parse_command_line(int argc, const char* const* argv) {
  Request request;
  CLI::App app("Prints, converts, merges and compares saved profiles.", "perilune-report");
  app.footer(help_footer());
  app.set_version_flag("--version", "perilune-report " + version());
  app.add_option("INPUT", request.inputs,
                 "A capture, a recording folder, folded stacks, or - for standard input")
      ->option_text("...")
      ->required();
  Flags flags(app);
  declare_view_flags(flags, request);
  flags.list("--focus", "TEXT", "Keep the stacks with a frame whose label contains TEXT",
             request.filter.focus);
  flags.list("--ignore", "TEXT", "Drop the stacks with such a frame", request.filter.ignore);
  app.add_flag("--fold-recursion", request.filter.fold_recursion,
               "Show each function once in a stack");
  flags.value("--from", "TIME", "Start at this many seconds, a time of day or an ISO 8601 time",
              [&](auto& flag, auto& text) { request.range.from = parse_time(flag, text); });
  flags.value("--to", "TIME", "End at such a time",
              [&](auto& flag, auto& text) { request.range.to = parse_time(flag, text); });
  declare_file_flags(flags, request);
  flags.value("--serve", "[HOST:]PORT", "Serve a page that follows a recording (on 127.0.0.1)",
              [&](auto& flag, auto& text) {
                request.serve = ServerAddress::parse(text);
                if (!request.serve) refuse(flag, text, "a port from 0 to 65535, or HOST:PORT");
              });
  std::vector<std::string> hosts;
  flags.list("--allow-host", "NAME", "With --serve, also answer to this name; repeatable", hosts);
  try {
    app.parse(argc, argv);
    if (request.serve) request.serve->other_names = hosts;
    if (!request.serve && !hosts.empty())
      throw CLI::ValidationError("--allow-host", "needs --serve");
    const auto& [from, to] = request.range;
    if (from && to && from->is_absolute == to->is_absolute && from->time >= to->time)
      throw CLI::ValidationError("--from", "must come before --to");
  } catch (const CLI::Success& done) {
    app.exit(done);
    return ExitStatus::Success;
  } catch (const CLI::ParseError& error) {
    print_message(std::string(error.what()) + " (see --help)");
    return ExitStatus::BadInput;
  }
  if (request.folded_weight && app.count("--weight") == 0)
    request.options.weight = *request.folded_weight;
  return request;
}

}  // namespace perilune::profiler
