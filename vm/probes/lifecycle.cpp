#include "vm/probes/lifecycle.h"

#include "profiler/session/process.h"
#include "vm/abi/lua_abi.h"
#include "vm/capi/state.h"
#include "vm/probes/vm_profiler.h"

// The rest of the C API is below the profiler, and knows nothing of it.
lua_State* lua_newstate(lua_Alloc f, void* ud) {
  lua_State* L = perilune::new_unprofiled_state(f, ud);
  if (L != nullptr) perilune::introspection::start_from_environment(L);
  return L;
}

namespace perilune::probes {

void adopt_state(lua_State* L, const std::string& program,
                 std::span<const NativeFunction> own_functions) {
  profiler::Process::instance().allow_signal_handling();
  VmProfiler& state = VmProfiler::attach(*Thread::of(L).vm, program, nullptr);
  for (const NativeFunction function : own_functions) state.stack().hide(function);
}

absl::Status start_for_operator(lua_State* L, const profiler::Config& config) {
  return VmProfiler::of(L).session().start(config, profiler::Owner::Operator);
}

void discard_profile(lua_State* L) { VmProfiler::of(L).session().discard_outputs(); }

}  // namespace perilune::probes
