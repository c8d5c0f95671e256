// Describes C functions to the profiler, by the names that their libraries give them.
#pragma once

#include <array>

#include "absl/container/flat_hash_map.h"
#include "introspection/recent_cache.h"
#include "profiler/engine/engine.h"
#include "runtime/vm.h"
#include "vm/probes/probe_calibration.h"

namespace perilune::probes {

class NativeFunctions {
 public:
  NativeFunctions(Vm& vm, profiler::Engine& profiler) : vm_(vm), profiler_(profiler) {}

  // `FunctionId::None` for one that is hidden. `caller` may be null.
  profiler::FunctionId id_of(NativeFunction function, const Frame* caller) {
    return describe(function, caller).id;
  }

  struct Description {
    NativeFunction function = nullptr;
    profiler::FunctionId id = profiler::FunctionId::None;
    CallKind kind = CallKind::Native;
  };
  const Description& describe(NativeFunction function, const Frame* caller) {
    const std::size_t hash = reinterpret_cast<std::uintptr_t>(function) >> 4;
    if (recent_[hash].function != function) [[unlikely]] {
      recent_.note_miss();
      recent_[hash] = {function, find(function, caller), call_kind_of(vm_, function)};
    }
    return recent_[hash];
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
    return hidden_calls_[(reinterpret_cast<std::uintptr_t>(function) >> 4) % hidden_calls_.size()];
  }

 private:
  profiler::FunctionId remember(NativeFunction function, profiler::FunctionId id);
  profiler::FunctionId find(NativeFunction function, const Frame* caller) noexcept;

  Vm& vm_;
  profiler::Engine& profiler_;
  introspection::RecentCache<Description, 1024> recent_;
  // Several, so that call sites rarely have to look theirs up again.
  std::array<profiler::CallCounter, 61> hidden_calls_{};
  absl::flat_hash_map<NativeFunction, profiler::FunctionId> ids_;
  absl::flat_hash_map<NativeFunction, std::string> library_names_;
  profiler::Mutex& mutex_ = profiler_.growth_mutex();  // Held to change `ids_`.
  absl::flat_hash_map<std::string, std::uint32_t> name_uses_;
};

}  // namespace perilune::probes
