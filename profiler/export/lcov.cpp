// An LCOV tracefile: which lines, functions and branches ran.
#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "profiler/export/formats.h"
#include "profiler/report/printable.h"

namespace perilune::profiler {
namespace {

// A function may have several entries in a profile, as when its file was run by two names.
using Definition = std::tuple<std::uint32_t, std::uint32_t, std::string>;  // Line, ordinal, name.

struct FunctionCoverage {
  std::uint64_t runs = 0;
  std::uint32_t first_counted_line = 0;
};

struct FileCoverage {
  std::map<std::uint32_t, std::uint64_t> lines;
  std::map<Definition, FunctionCoverage> functions;
  std::map<std::tuple<std::uint32_t, Definition, std::uint32_t>, Branch> branches;
};

// Code that was loaded from a string has no file to show.
std::map<std::string, FileCoverage> coverage_by_file(const Profile& profile) {
  std::map<std::string, FileCoverage> files;
  const auto file_of = [&](FunctionId id) -> FileCoverage& {
    return files[profile.function(id).path];
  };
  const auto definition_of = [&](FunctionId id) {
    const Function& function = profile.function(id);
    return Definition(function.line, function.ordinal, function.name);
  };
  for (const LineRecord& line : profile.lines) {
    if (!line.is_counted || line.where.line == 0) continue;
    FileCoverage& file = file_of(line.where.function);
    file.lines[line.where.line] += line.hits;
    std::uint32_t& first = file.functions[definition_of(line.where.function)].first_counted_line;
    if (first == 0 || line.where.line < first) first = line.where.line;
  }
  for (const CallRecord& record : profile.records) {
    if (record.runs > 0)
      file_of(record.function).functions[definition_of(record.function)].runs += record.runs;
  }
  for (const Branch& branch : profile.branches) {
    Branch& sum =
        file_of(branch.where.function)
            .branches[{branch.where.line, definition_of(branch.where.function), branch.position}];
    sum.taken += branch.taken;
    sum.passed += branch.passed;
  }
  files.erase("");
  return files;
}

void write_functions(const FileCoverage& file, Sink& sink) {
  std::set<std::string> taken;
  std::string counts;
  std::size_t run = 0;
  for (const auto& [definition, function] : file.functions) {
    const auto& [line, ordinal, given] = definition;
    // A name ends at a comma, and must be the only one in its file.
    std::string name = absl::StrReplaceAll(printable(given), {{",", ";"}});
    if (taken.contains(name)) absl::StrAppend(&name, ":", line);
    while (!taken.insert(name).second) name += "'";
    // The genhtml of lcov 2.3 refuses a function that starts on a line without a count.
    const std::uint32_t start = file.lines.contains(line) ? line : function.first_counted_line;
    sink.write("FN:", std::max(start, 1U), ',', name, '\n');
    absl::StrAppend(&counts, "FNDA:", function.runs, ",", name, "\n");
    run += function.runs > 0 ? 1 : 0;
  }
  sink.write(counts, "FNF:", file.functions.size(), "\nFNH:", run, '\n');
}

void write_branches(const FileCoverage& file, Sink& sink) {
  std::size_t hit = 0;
  std::map<std::uint32_t, int> tests_on_line;
  for (const auto& [key, branch] : file.branches) {
    const std::uint32_t line = std::get<0>(key);
    const int test = tests_on_line[line]++;
    for (const int way : {0, 1}) {
      const std::uint64_t count = way == 0 ? branch.passed : branch.taken;
      sink.write("BRDA:", line, ',', test, ',', way, ',',
                 branch.taken + branch.passed > 0 ? std::to_string(count) : "-", '\n');
      hit += count > 0 ? 1 : 0;
    }
  }
  sink.write("BRF:", 2 * file.branches.size(), "\nBRH:", hit, '\n');
}

}  // namespace

void write_lcov(const Profile& profile, const ReportOptions& /*options*/, Sink& sink) {
  for (const auto& [path, file] : coverage_by_file(profile)) {
    sink.write("TN:\nSF:", absl::StrReplaceAll(path, {{"\n", "\\n"}, {"\r", "\\r"}}), '\n');
    write_functions(file, sink);
    write_branches(file, sink);
    for (const auto& [line, hits] : file.lines) sink.write("DA:", line, ',', hits, '\n');
    const auto hit =
        std::ranges::count_if(file.lines, [](const auto& line) { return line.second > 0; });
    sink.write("LF:", file.lines.size(), "\nLH:", hit, "\nend_of_record\n");
  }
}

}  // namespace perilune::profiler
