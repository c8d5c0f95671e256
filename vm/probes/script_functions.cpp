#include "vm/probes/script_functions.h"

#include <algorithm>

#include "runtime/string_hash.h"

namespace perilune::probes {
namespace {

// Chunks that are not files often share a name, so their functions also differ by their code.
std::uint32_t fingerprint(const Prototype& prototype, std::string_view source) {
  std::uint32_t hash =
      hash_bytes(source.substr(0, introspection::ScriptDefinitions::kHashedSourceBytes), 0);
  for (const BaseCode::Short& instruction : prototype.base_code.instructions) {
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

void ScriptFunctions::define(Prototype& prototype) noexcept {
  profiler::FunctionId id = profiler::FunctionId::Other;
  try {
    profiler::Function function{.line = static_cast<std::uint32_t>(prototype.first_line),
                                .last_line = static_cast<std::uint32_t>(prototype.last_line),
                                .ordinal = prototype.ordinal,
                                .captures = captures_variables(prototype)};
    if (prototype.name != nullptr) function.name = prototype.name->view();
    const std::string_view source = prototype.source != nullptr ? prototype.source->view() : "=?";
    id = definitions_.define(std::move(function), source,
                             [&] { return fingerprint(prototype, source); });
  } catch (const std::bad_alloc&) {
    profiler_.note_lack_of_memory();
  }
  prototype.probe_id = static_cast<std::uint32_t>(id);
}

}  // namespace perilune::probes
