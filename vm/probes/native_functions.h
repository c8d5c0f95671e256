// Describes C functions to the profiler, by the names that their libraries give them.
#pragma once

#include <array>
#include <optional>

#include "introspection/library_names.h"
#include "introspection/recent_cache.h"
#include "profiler/core/hash_table.h"
#include "profiler/engine/engine.h"
#include "runtime/vm.h"
#include "vm/probes/probe_calibration.h"

namespace perilune::probes {

class NativeFunctions {
 public:
  NativeFunctions(Vm& vm, profiler::Engine& profiler) : vm_(vm), profiler_(profiler) {}

  // `FunctionId::None` for one that is hidden. `caller` may be null.
  profiler::FunctionId id_of(const Value& function, const Frame* caller) {
    if (function.tag == Tag::NativeClosure) {
      NativeClosure& closure = *function.native_closure();
      if (closure.variant == 0 && !is_recent_and_standard(closure.function)) examine(closure);
      if (closure.variant >= kFirstBinding) return bindings_[closure.variant - kFirstBinding];
    }
    return describe(native_function_of(function), caller).id;
  }

  struct Description {
    NativeFunction function = nullptr;
    profiler::FunctionId id = profiler::FunctionId::None;
    CallKind kind = CallKind::Native;
    bool is_standard = false;  // Known once a closure of it has been examined.
  };
  const Description& describe(NativeFunction function, const Frame* caller) {
    const Description* recent = recent_description(function);
    return recent != nullptr ? *recent : describe_afresh(function, caller);
  }
  Description* recent_description(NativeFunction function) {
    Description& recent = recent_[hash_of(function)];
    return recent.function == function ? &recent : nullptr;
  }

  // From any thread: gives the frame the function's id, if it has one yet, or the root's if it is
  // hidden.
  void name_known(NativeFunction function, profiler::PeekedFrame& frame) const;
  // Empty if no library has it. Throws `bad_alloc`.
  [[nodiscard]] std::string library_name(NativeFunction function);

  // Leaves a function out of stacks and counts. What it does is charged to its caller.
  void hide(NativeFunction function);
  // Where the calls of such a function are counted, for nobody to read.
  profiler::CallCounter& hidden_counter(NativeFunction function) {
    return hidden_calls_[hash_of(function) % hidden_calls_.size()];
  }

 private:
  // A closure's variant is 0 until it is examined, and then one of these.
  static constexpr std::uint16_t kPlain = 1, kFirstBinding = 2;

  static std::size_t hash_of(NativeFunction function) {
    return reinterpret_cast<std::uintptr_t>(function) >> 4;
  }
  bool is_recent_and_standard(NativeFunction function) {
    const Description* recent = recent_description(function);
    return recent != nullptr && recent->is_standard;
  }
  const Description& describe_afresh(NativeFunction function, const Frame* caller) noexcept;
  void examine(NativeClosure& closure) noexcept;
  profiler::FunctionId define(std::string name);
  profiler::FunctionId remember(NativeFunction function, profiler::FunctionId id);
  profiler::FunctionId find(NativeFunction function, const Frame* caller) noexcept;

  Vm& vm_;
  profiler::Engine& profiler_;
  introspection::RecentCache<Description, 1024> recent_;
  // Several, so that call sites rarely have to look theirs up again.
  std::array<profiler::CallCounter, 61> hidden_calls_{};
  profiler::HashMap<NativeFunction, profiler::FunctionId> ids_;
  profiler::HashMap<NativeFunction, std::string> library_names_;
  profiler::Mutex& mutex_ = profiler_.growth_mutex();  // Held to change `ids_`.
  profiler::HashMap<std::string, std::uint32_t> name_uses_;
  // None for a function of the standard libraries.
  profiler::HashMap<NativeFunction, std::optional<introspection::BindingSearches>> searches_;
  std::vector<profiler::FunctionId> bindings_;
};

}  // namespace perilune::probes
