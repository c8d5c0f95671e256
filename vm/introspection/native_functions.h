// Describes C functions to the profiler, by the names that their libraries give them.
#pragma once

#include <array>

#include "absl/container/flat_hash_map.h"
#include "profiler/core/profiler.h"
#include "runtime/vm.h"

namespace perilune::introspection {

class NativeFunctions {
 public:
  NativeFunctions(Vm& vm, profiler::Profiler& profiler) : vm_(vm), profiler_(profiler) {}

  // `FunctionId::None` for one that is hidden. `caller` may be null.
  profiler::FunctionId id_of(NativeFunction function, const Frame* caller) {
    Recent& recent = recent_[(reinterpret_cast<std::uintptr_t>(function) >> 4) % recent_.size()];
    if (recent.function != function) [[unlikely]] {
      recent = {function, find(function, caller)};
    }
    return recent.id;
  }

  // Leaves a function out of stacks and counts. What it does is charged to its caller.
  void hide(NativeFunction function);

 private:
  struct Recent {
    NativeFunction function = nullptr;
    profiler::FunctionId id = profiler::FunctionId::None;
  };

  profiler::FunctionId find(NativeFunction function, const Frame* caller) noexcept;

  Vm& vm_;
  profiler::Profiler& profiler_;
  std::array<Recent, 256> recent_{};
  absl::flat_hash_map<NativeFunction, profiler::FunctionId> ids_;
  absl::flat_hash_map<std::string, std::uint32_t> name_uses_;
};

}  // namespace perilune::introspection
