#include "profiler/analysis/source_text.h"

#include "profiler/core/hash_table.h"
#include "profiler/system/files/file.h"

namespace perilune::profiler {
namespace {

// Larger files are generated data, which would swamp a capture or a page.
constexpr std::uint64_t kLargestSource = std::uint64_t{4} << 20;
// A program may write a file and run it at the very end, and file times are coarse.
constexpr Nanoseconds kClockSlack = 1'000'000'000;

bool changed_since_run(const Profile& profile, const FileStatus& file) {
  if (profile.start_unix_ns == 0) return false;
  const auto modified = static_cast<double>(file.modified);
  return modified - static_cast<double>(profile.start_unix_ns) - kClockSlack >
         static_cast<double>(profile.wall_time_ns);
}

std::string read_unchanged_file(const Profile& profile, const std::string& path) {
  const std::optional<FileStatus> status = status_of(path);
  if (!status || status->kind != FileStatus::Kind::Regular) return {};
  if (status->size > kLargestSource || changed_since_run(profile, *status)) return {};
  const std::string text = read_file(path, status->size).value_or("");
  const bool precompiled = text.starts_with('\x1b');
  return precompiled ? std::string() : text;
}

}  // namespace

std::string source_text(const Profile& profile, const Function& function) {
  for (const SourceText& source : profile.sources) {
    if (source.key == source_key(function)) return source.text;
  }
  return function.path.empty() ? std::string() : read_unchanged_file(profile, function.path);
}

std::vector<SourceText> measured_sources(const Profile& profile) {
  std::vector<bool> measured(profile.functions.size());
  for (const LineRecord& line : profile.lines) measured[index_of(line.where.function)] = true;
  for (const AllocationSite& site : profile.sites) measured[index_of(site.where.function)] = true;

  for (const Wait& wait : profile.waits) measured[index_of(wait.where.function)] = true;
  for (const ZoneRun& run : profile.zone_runs) measured[index_of(run.where.function)] = true;

  std::vector<SourceText> sources;
  HashSet<std::string_view> seen;
  for (std::size_t i = 0; i < measured.size(); ++i) {
    const Function& function = profile.functions[i];
    if (!measured[i] || !seen.insert(source_key(function)).second) continue;
    std::string text = source_text(profile, function);
    if (!text.empty()) sources.push_back({.key = source_key(function), .text = std::move(text)});
  }
  return sources;
}

std::string_view SourceLines::line(SourceLine where) {
  const Function& function = profile_.function(where.function);
  const auto [entry, is_new] = files_.try_emplace(source_key(function));
  File& file = entry->second;
  if (is_new) {
    file.text = source_text(profile_, function);
    file.lines = split_source_lines(file.text);
  }
  if (where.line == 0 || where.line > file.lines.size()) return {};
  const std::string_view line = file.lines[where.line - 1];
  const std::size_t first = line.find_first_not_of(" \t");
  return first == line.npos ? "" : line.substr(first, line.find_last_not_of(" \t") + 1 - first);
}

std::vector<std::string_view> split_source_lines(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    const bool pair = text.starts_with("\r\n") || text.starts_with("\n\r");
    if (!text.empty()) text.remove_prefix(pair ? 2 : 1);
  }
  return lines;
}

}  // namespace perilune::profiler
