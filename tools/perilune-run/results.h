// Gathers what the command's processes recorded into the outputs, one file each for them all.
#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "profiler/export/destination.h"
#include "tools/perilune-run/request.h"

namespace perilune::run {

void print_message(std::string_view text);

class Results {
 public:
  explicit Results(const Request& request) : request_(request) {}
  Results(const Results&) = delete;
  ~Results() { remove_scratch(); }

  // Before the command starts. Fails if an output or a folder can't be written.
  absl::Status prepare();
  [[nodiscard]] const std::filesystem::path& scratch() const { return scratch_; }
  [[nodiscard]] const std::string& recording() const { return recording_; }
  [[nodiscard]] bool writes_to_own_descriptor() const;

  // After it has ended. The first leaves nothing behind but what the second writes.
  void read();
  void write() const;

 private:
  absl::Status make_folders();
  void remove_scratch();
  void describe_endings(const std::vector<std::string>& segments);

  const Request& request_;
  std::filesystem::path scratch_;
  std::string recording_;
  std::set<std::string> earlier_segments_;
  std::vector<profiler::Destination> outputs_;
  std::optional<profiler::Profile> profile_;
};

}  // namespace perilune::run
