#include "vm/probes/lifecycle.h"

#include "profiler/session/attach_point.h"
#include "profiler/session/process.h"
#include "vm/abi/lua_abi.h"
#include "vm/capi/state.h"
#include "vm/probes/lifecycle.h"
#include "vm/probes/stack_peek.h"
#include "vm/probes/vm_profiler.h"

namespace perilune::probes {
namespace {

void answer_visitor(Vm& vm) try {
  static_cast<VmProfiler&>(VmProfiler::of(vm.main_thread->state())).answer_visitor();
} catch (const std::bad_alloc&) {
  // The tool says that the state didn't answer.
}

}  // namespace

void admit_visitors(lua_State* L) {
  Vm& vm = *Thread::of(L).vm;
  const auto offset_of = [&](const void* field) {
    return reinterpret_cast<std::uintptr_t>(field) - reinterpret_cast<std::uintptr_t>(&vm);
  };
  profiler::AttachPoint& point = profiler::attach_point();
  point.summons_offset = offset_of(&vm.is_summoned);
  point.handlers_offset = offset_of(&vm.handlers);
  point.trap = reinterpret_cast<std::uintptr_t>(vm.trap_handlers);
  point.vm_layout = StackPeek::layout();
  vm.answer_summons = answer_visitor;
  vm.visitors.data = profiler::list_state(&vm);
  if (vm.visitors.data == nullptr) return;
  vm.visitors.close = [](Vm& /*vm*/, void* slot) {
    profiler::unlist_state(*static_cast<std::atomic<std::uintptr_t>*>(slot));
  };
}

}  // namespace perilune::probes

// The rest of the C API is below the profiler, and knows nothing of it.
lua_State* lua_newstate(lua_Alloc f, void* ud) {
  lua_State* L = perilune::new_unprofiled_state(f, ud);
  if (L == nullptr) return nullptr;
  perilune::introspection::start_from_environment(L);
  perilune::probes::admit_visitors(L);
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
