#include "introspection/script_definitions.h"

#include <algorithm>
#include <filesystem>

#include "introspection/shown_source.h"
#include "profiler/system/files/file.h"

namespace perilune::introspection {
namespace {

// A program that loads new strings without end must not grow its profile without end. Past this
// many, their functions share a row.
constexpr std::size_t kMaxGeneratedFunctions = 20'000;

// Without `..`, so that a file has one path however it was reached. Empty if there is no such file.
std::string plain_path(const std::string& path) {
  const auto file = profiler::status_of(path);
  if (!file) return {};
  const std::string plain = std::filesystem::path(path).lexically_normal();
  // After a link, `..` leads elsewhere.
  const auto other = plain != path ? profiler::status_of(plain) : std::nullopt;
  return other && other->identity == file->identity ? plain : path;
}

}  // namespace

ScriptDefinitions::ScriptDefinitions(profiler::Engine& profiler)
    : profiler_(profiler), first_folder_(profiler::absolute_path("")) {}

const std::string& ScriptDefinitions::path_of(std::string_view source) {
  if (!source.starts_with('@')) source = {};
  if (source == last_source_) return last_path_;
  std::string path;
  if (!source.empty()) {
    const std::string_view file = source.substr(1);
    path = profiler::absolute_path(file);
    if (!profiler::status_of(path)) path = first_folder_ + std::string(file);
    path = plain_path(path);
  }
  last_source_ = source;
  return last_path_ = std::move(path);
}

profiler::FunctionId ScriptDefinitions::define(profiler::Function function, std::string_view source,
                                               absl::FunctionRef<std::uint32_t()> fingerprint) {
  const char* nameless = function.line == 0 ? "<main>" : "<anonymous>";
  describe_script(function, source);
  function.path = path_of(source);
  const bool is_generated = function.path.empty();
  if (is_generated) function.ordinal += fingerprint() << 8;
  if (is_generated && generated_functions_ >= kMaxGeneratedFunctions &&
      !profiler_.is_defined(function)) {
    function = {.kind = function.kind,
                .name = nameless,
                .source = "[generated code]",
                .captures = function.captures};
  }
  const profiler::FunctionId id = profiler_.define(function);
  if (id > newest_ && is_generated) ++generated_functions_;
  newest_ = std::max(newest_, id);
  return id;
}

}  // namespace perilune::introspection
