#include "vm/probes/script_functions.h"

#include <unistd.h>

#include <algorithm>

#include "profiler/system/file.h"
#include "runtime/string_hash.h"

namespace perilune::probes {
namespace {

// A program that loads new strings without end must not grow its profile without end. Past this
// many, their functions are told apart only by name.
constexpr std::size_t kMaxGeneratedFunctions = 20'000;
constexpr std::size_t kQuotedSourceBytes = 45;
constexpr std::size_t kHashedSourceBytes = 4096;

std::string quoted_source(std::string_view text) {
  std::size_t end = std::min({text.find_first_of("\r\n"), text.size(), kQuotedSourceBytes});
  const bool is_cut = end < text.size();
  while (is_cut && end > 0 && (text[end] & 0xc0) == 0x80) --end;  // Not inside a character.
  return "[string \"" + std::string(text.substr(0, end)) + (is_cut ? "...\"]" : "\"]");
}

// Chunks that are not files often share a name, so their functions also differ by their code.
std::uint32_t fingerprint(const Prototype& prototype, std::string_view source) {
  std::uint32_t hash = hash_bytes(source.substr(0, kHashedSourceBytes), 0);
  for (const BaseInstruction& instruction : prototype.base_code) {
    hash = (hash * 31) + static_cast<std::uint32_t>(instruction.op);
  }
  return hash;
}

bool captures_variables(const Prototype& prototype) {
  if (prototype.first_line == 0) return false;
  return std::ranges::any_of(prototype.upvalues, [&](const UpvalueInfo& upvalue) {
    if (upvalue.name != nullptr) return upvalue.name->view() != "_ENV";
    return upvalue.capture.from_register || prototype.upvalues.size() > 1;
  });
}

}  // namespace

ScriptFunctions::ScriptFunctions(profiler::Engine& profiler)
    : profiler_(profiler), first_folder_(profiler::absolute_path("")) {}

const std::string& ScriptFunctions::path_of(std::string_view file) {
  if (file == last_file_) return last_path_;
  std::string path = profiler::absolute_path(file);
  if (access(path.c_str(), F_OK) != 0) path = first_folder_ + std::string(file);
  if (access(path.c_str(), F_OK) != 0) path.clear();
  last_file_ = file;
  return last_path_ = std::move(path);
}

profiler::Function ScriptFunctions::describe(const Prototype& prototype) {
  profiler::Function function{.kind = profiler::FunctionKind::Script,
                              .name = prototype.first_line == 0 ? "<main>" : "<anonymous>",
                              .line = static_cast<std::uint32_t>(prototype.first_line),
                              .last_line = static_cast<std::uint32_t>(prototype.last_line),
                              .ordinal = prototype.ordinal,
                              .captures = captures_variables(prototype)};
  if (prototype.name != nullptr) function.name = prototype.name->view();
  const std::string_view source = prototype.source != nullptr ? prototype.source->view() : "=?";
  if (source.starts_with('@') || source.starts_with('=')) {
    function.source = source.substr(1, profiler::kMaxNameBytes);
    std::ranges::replace_if(function.source, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  } else {
    function.source = quoted_source(source);
  }
  if (source.starts_with('@')) function.path = path_of(source.substr(1));
  if (!function.path.empty()) return function;

  function.ordinal += fingerprint(prototype, source) << 8;
  if (generated_functions_ < kMaxGeneratedFunctions) return function;
  const bool is_known = profiler_.is_defined(function);
  return is_known ? function
                  : profiler::Function{.kind = function.kind,
                                       .name = prototype.first_line == 0 ? "<main>" : "<anonymous>",
                                       .source = "[generated code]",
                                       .captures = function.captures};
}

void ScriptFunctions::define(Prototype& prototype) noexcept {
  profiler::FunctionId id = profiler::FunctionId::Other;
  try {
    const profiler::Function function = describe(prototype);
    id = profiler_.define(function);
    if (id > newest_ && function.path.empty()) ++generated_functions_;
    newest_ = std::max(newest_, id);
  } catch (const std::bad_alloc&) {
    profiler_.note_lack_of_memory();
  }
  prototype.probe_id = static_cast<std::uint32_t>(id);
}

}  // namespace perilune::probes
