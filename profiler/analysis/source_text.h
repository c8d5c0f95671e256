// The text behind a profile's line numbers.
//
// Text that the profile holds comes first. Otherwise the file is read, unless it has changed since
// the run: the wrong line beside a figure is worse than none.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

// What the functions of one source have in common.
inline const std::string& source_key(const Function& function) {
  return function.path.empty() ? function.source : function.path;
}

// Empty if the text is not to be had.
std::string source_text(const Profile& profile, const Function& function);

// The sources that the profile has time or allocations in.
std::vector<SourceText> measured_sources(const Profile& profile);

// Without their ends, each of which is LF, CR, CRLF or LFCR.
std::vector<std::string_view> split_source_lines(std::string_view text);

// Looks up lines of a profile's sources, reading each file once.
class SourceLines {
 public:
  explicit SourceLines(const Profile& profile) : profile_(profile) {}

  // Without the space around it. Empty if it is not to be had.
  std::string_view line(SourceLine where);

 private:
  struct File {
    std::string text;
    std::vector<std::string_view> lines;
  };

  const Profile& profile_;
  std::map<std::string, File> files_;
};

}  // namespace perilune::profiler
