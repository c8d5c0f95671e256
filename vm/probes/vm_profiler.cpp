#include "vm/probes/vm_profiler.h"

#include <algorithm>
#include <cerrno>
#include <memory>
#include <utility>

#include "introspection/module.h"
#include "profiler/session/visit.h"
#include "profiler/system/program.h"
#include "vm/probes/heap_walk.h"
#include "vm/probes/probe_calibration.h"
#include "vm/probes/returned_chunk.h"
#include "vm/probes/stack_peek.h"

namespace perilune::probes {

VmProfiler::VmProfiler(Vm& vm, const std::string& program, const profiler::Clock* clock)
    : StateProfiler({.program = program,
                     .allocation_types = allocation_type_names(),
                     .gc_phases = pause_phase_names(),
                     .clock = clock,
                     .vm = "Perilune"}),
      vm_(vm) {
  profiler().expect_waits();
  profiler().set_stack_peeker(this);
}

VmProfiler& VmProfiler::attach(Vm& vm, const std::string& program, const profiler::Clock* clock) {
  std::unique_ptr<VmProfiler> self(new VmProfiler(vm, program, clock));
  self->session().join_process();
  self->install();
  return *self.release();
}

VmProfiler& VmProfiler::attach_for_calibration(Vm& vm) {
  auto* self = new VmProfiler(vm, "", nullptr);
  self->is_calibrating_ = true;
  self->install();
  return *self;
}

void VmProfiler::install() {
  vm_.profiler = {.close = detach, .data = this, .begin_closing = [](void* self) {
                    static_cast<VmProfiler*>(self)->session().begin_closing();
                  }};
  state_changed(profiler::StateChange::Collecting);
}

void VmProfiler::detach(Vm& vm, void* self) {
  const std::unique_ptr<VmProfiler> owned(static_cast<VmProfiler*>(self));
  owned->session().leave_process();
  vm.set_probes(nullptr, ProbeLevel::Off);
  vm.heap.stop_observing();
  vm.profiler = {};
}

void VmProfiler::state_changed(profiler::StateChange change) noexcept {
  if (change == profiler::StateChange::Active) return;
  calls_.follow_profiler();
  heap_.follow_profiler();
}

profiler::Coroutine* VmProfiler::coroutine_of(lua_State* thread) {
  return &Thread::of(thread) != vm_.main_thread ? stack_.coroutine_of(Thread::of(thread)) : nullptr;
}

int VmProfiler::call_unseen(lua_State* L) {
  Thread& thread = Thread::of(L);
  const bool had_hooks = std::exchange(thread.hooks_allowed, false);
  const bool was_collecting = vm_.collector.running();
  vm_.collector.set_running(false);
  const int status = lua_pcall(L, 1, LUA_MULTRET, 0);
  vm_.collector.set_running(was_collecting);
  thread.hooks_allowed = had_hooks;
  return status;
}

void VmProfiler::summon() {
  vm_.is_summoned = true;
  vm_.interrupt(Vm::kHandlersStale);
}

void VmProfiler::answer_visitor() {
  const auto name_native = [this](std::uintptr_t address, profiler::PeekedFrame& frame) {
    const auto function = reinterpret_cast<NativeFunction>(address);
    stack_.natives().name_known(function, frame);
    if (frame.id > profiler::FunctionId::Root) frame.function = profiler().definition(frame.id);
    if (frame.id != profiler::FunctionId::None) return;
    if (std::string name = stack_.natives().library_name(function); !name.empty()) {
      frame.function.name = std::move(name);
    }
  };
  const auto describe = [&] {
    return profiler::list_stacks(StackPeek(0, &vm_, name_native).all_threads());
  };
  profiler::Visit::answer({session(), &vm_, introspection::default_mode(), describe});
}

profiler::PeekedStack VmProfiler::peek_stack() const {
  const auto name_native = [this](std::uintptr_t address, profiler::PeekedFrame& frame) {
    stack_.natives().name_known(reinterpret_cast<NativeFunction>(address), frame);
  };
  return StackPeek(0, &vm_, name_native).running_stack();
}

void VmProfiler::collect_garbage() {
  if (vm_.collector.holds != 0) return;
  Thread& main = *vm_.main_thread;
  const std::uint32_t top = main.index_of(main.top);
  if (const ReturnedChunk chunk = ReturnedChunk::find(main); chunk.function != nullptr) {
    // What lies between was left by calls that are over.
    for (Value* slot = main.top; slot < main.stack + chunk.base - 1; ++slot) slot->set_nil();
    main.top = main.stack + chunk.end;
  }
  vm_.collector.collect_all();
  main.top = main.stack + top;
}

absl::StatusOr<profiler::HeapSnapshotPointer> VmProfiler::snapshot_heap(bool is_closing) {
  if (vm_.collector.holds != 0) {
    return absl::FailedPreconditionError("the heap can't be read while a chunk is being loaded");
  }
  is_closing ? collect_garbage() : vm_.collector.collect_all();
  return std::make_shared<profiler::HeapSnapshot>(
      profiler::HeapSnapshot{.walk = [this, is_closing](const profiler::HeapSnapshot::Emit& emit) {
        walk_heap(vm_, profiler(), stack_, is_closing, emit);
      }});
}

const void* VmProfiler::running_builtin() const {
  const Frame& frame = *vm_.thread->frame;
  if (frame.kind != FrameKind::Native) return nullptr;
  return reinterpret_cast<const void*>(native_function_of(frame.function()));
}

std::optional<profiler::ProbeCost> VmProfiler::measure_probe_cost() {
  const std::optional<TraceCosts> costs = is_calibrating_ ? TraceCosts{} : calibrated_costs();
  if (!costs) return {};
  calls_.set_extra_costs(costs->extra);
  return costs->usual;
}

}  // namespace perilune::probes

namespace perilune::introspection {

StateProfiler* StateProfiler::find(lua_State* L) {
  return probes::VmProfiler::find(*Thread::of(L).vm);
}

StateProfiler* StateProfiler::find_from_any_thread(lua_State* L) { return find(L); }

StateProfiler& StateProfiler::of(lua_State* L) {
  if (StateProfiler* existing = find(L)) return *existing;
  return probes::VmProfiler::attach(*Thread::of(L).vm, profiler::program_name(), nullptr);
}

void raise_out_of_memory(lua_State* L) { perilune::raise_out_of_memory(*Thread::of(L).vm); }

profiler::Mode default_mode() { return profiler::Mode::Count; }

}  // namespace perilune::introspection

int luaopen_perilune_profiler(lua_State* L) {
  perilune::introspection::push_profiler_module(L);
  return 1;
}

int luaopen_perilune_capture(lua_State* L) {
  perilune::introspection::push_capture_module(L);
  return 1;
}
