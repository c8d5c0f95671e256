#include "profiler/capture/segments.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <system_error>

namespace perilune::profiler {
namespace {

constexpr std::string_view kCaptureSuffix = ".plcap";
// A 0 stands for any digit. The process id follows.
constexpr std::string_view kSegmentPattern = "perilune-00000000T000000.000000Z-";

bool is_decimal(char character) { return character >= '0' && character <= '9'; }

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

}  // namespace

std::string segment_name(Nanoseconds unix_ns, std::int64_t process_id) {
  // gmtime takes a lock, which a forked child could inherit held.
  using namespace std::chrono;
  const sys_time<microseconds> time(microseconds(unix_ns / 1000));
  const year_month_day date(floor<days>(time));
  const hh_mm_ss clock(time - floor<days>(time));
  std::array<char, 128> name{};
  std::snprintf(name.data(), name.size(), "perilune-%04d%02u%02uT%02d%02d%02d.%06dZ-%lld.plcap",
                static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                static_cast<unsigned>(date.day()), static_cast<int>(clock.hours().count()),
                static_cast<int>(clock.minutes().count()),
                static_cast<int>(clock.seconds().count()),
                static_cast<int>(clock.subseconds().count()), static_cast<long long>(process_id));
  return name.data();
}

bool is_segment_name(std::string_view name) {
  if (!remove_suffix(name, kPartialSuffix)) remove_suffix(name, kCompressedSuffix);
  if (!remove_suffix(name, kCaptureSuffix) || name.size() <= kSegmentPattern.size()) return false;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char wanted = i < kSegmentPattern.size() ? kSegmentPattern[i] : '0';
    if (wanted == '0' ? !is_decimal(name[i]) : name[i] != wanted) return false;
  }
  return true;
}

absl::StatusOr<std::vector<std::string>> captures_in_folder(const std::string& folder) {
  const std::optional<std::vector<std::string>> names = names_in_folder(folder);
  if (!names) return absl::NotFoundError(std::generic_category().message(errno));
  std::vector<std::string> paths;
  for (std::string_view name : *names) {
    remove_suffix(name, kCompressedSuffix);
    if (name.ends_with(kCaptureSuffix)) paths.push_back(folder + "/" + std::string(name));
  }
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  return paths;
}

File open_either_form(const std::string& path) {
  File file = File::open(path, File::Use::Read);
  if (file || errno != ENOENT) return file;
  return File::open(path + std::string(kCompressedSuffix), File::Use::Read);
}

}  // namespace perilune::profiler
