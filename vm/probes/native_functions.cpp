#include "vm/probes/native_functions.h"

#include "introspection/library_names.h"
#include "introspection/module.h"
#include "vm/probes/native_names.h"

namespace perilune::probes {
namespace {

std::string name_at_call_site(const Frame* caller) {
  if (caller == nullptr || !caller->is_lua()) return {};
  const Prototype& prototype = caller->prototype();
  const BaseInstruction call = prototype.base_of(caller->pc);
  if (call.op != Opcode::Call && call.op != Opcode::TailCall) return {};
  for (const OperandName& operand : prototype.operand_names) {
    if (operand.instruction == prototype.index_of(caller->pc) &&
        operand.operand_register == call.a && operand.name != nullptr) {
      return std::string(operand.name->view());
    }
  }
  return {};
}

// From the best source of a name to the worst. The names of a function's bindings are not its own.
std::string native_name(Vm& vm, NativeFunction function, const Frame* caller, bool has_bindings) {
  std::string name = standard_name(function);
  if (name.empty() && !has_bindings) name = name_in_state(vm, function);
  if (!name.empty()) return name;
  return introspection::name_outside_tables(reinterpret_cast<const void*>(function),
                                            name_at_call_site(caller));
}

}  // namespace

profiler::FunctionId NativeFunctions::remember(NativeFunction function, profiler::FunctionId id) {
  const std::lock_guard lock(mutex_);
  return ids_[function] = id;
}

void NativeFunctions::hide(NativeFunction function) {
  remember(function, profiler::FunctionId::None);
  recent_.clear();
}

void NativeFunctions::name_known(NativeFunction function, profiler::PeekedFrame& frame) const {
  if (std::string name = standard_name(function); !name.empty()) frame.function.name = name;
  if (introspection::is_module_function(function)) frame.id = profiler::FunctionId::Root;
  const std::lock_guard lock(mutex_);
  const auto found = ids_.find(function);
  if (found != ids_.end()) frame.id = std::max(found->second, profiler::FunctionId::Root);
}

std::string NativeFunctions::library_name(NativeFunction function) {
  if (std::string name = standard_name(function); !name.empty()) return name;
  const auto [known, is_new] = library_names_.try_emplace(function);
  if (is_new) known->second = name_in_state(vm_, function);
  return known->second;
}

profiler::FunctionId NativeFunctions::define(std::string name) {
  profiler::Function definition{.kind = profiler::FunctionKind::Builtin, .name = std::move(name)};
  definition.ordinal = name_uses_[definition.name]++;
  return profiler_.define(definition);
}

[[gnu::noinline]] const NativeFunctions::Description& NativeFunctions::describe_afresh(
    NativeFunction function, const Frame* caller) noexcept {
  const Description description{function, find(function, caller), call_kind_of(vm_, function)};
  recent_.note_miss();
  return recent_[hash_of(function)] = description;
}

void NativeFunctions::examine(NativeClosure& closure) noexcept try {
  auto entry = searches_.find(closure.function);
  if (entry == searches_.end()) {
    if (introspection::is_module_function(closure.function)) {
      closure.variant = kPlain;
      return;
    }
    entry = searches_.try_emplace(closure.function).first;
    if (standard_name(closure.function).empty()) entry->second.emplace();
  }
  auto& searches = entry->second;
  // Standard closures all keep 0, so that a call site's counter serves each new iterator.
  if (!searches) {
    if (Description* recent = recent_description(closure.function)) recent->is_standard = true;
    return;
  }
  closure.variant = kPlain;
  if (!searches->is_due()) return;
  for (auto& [address, best] : bindings_in_state(vm_, closure.function)) {
    auto& binding = *static_cast<NativeClosure*>(const_cast<void*>(address));
    const std::size_t variant = kFirstBinding + bindings_.size();
    if (binding.variant >= kFirstBinding || variant >= NativeClosure::kMostVariants) continue;
    bindings_.push_back(define(std::move(best.name)));
    binding.variant = static_cast<std::uint16_t>(variant);
    searches->note_success();
  }
} catch (const std::bad_alloc&) {
  profiler_.note_lack_of_memory();
}

profiler::FunctionId NativeFunctions::find(NativeFunction function, const Frame* caller) noexcept {
  if (const auto found = ids_.find(function); found != ids_.end()) return found->second;
  try {
    if (introspection::is_module_function(function)) {
      return remember(function, profiler::FunctionId::None);
    }
    const auto searches = searches_.find(function);
    const bool has_bindings =
        searches != searches_.end() && searches->second && searches->second->has_bindings;
    return remember(function, define(native_name(vm_, function, caller, has_bindings)));
  } catch (const std::bad_alloc&) {
    profiler_.note_lack_of_memory();
    return profiler::FunctionId::Other;
  }
}

}  // namespace perilune::probes
