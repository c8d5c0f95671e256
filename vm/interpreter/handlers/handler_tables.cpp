// The tables of handlers, and the choice between them.

#include <array>

#include "vm/interpreter/handlers/fusion.h"
#include "vm/interpreter/hooks.h"

namespace perilune::ops {
namespace {

using HandlerTable = std::array<Handler, AllOps::kSize>;

template <typename Op, ProbeLevel kLevel, bool kCountsLines = false>
Instruction* handle(Vm& vm, Instruction* pc, Value* base) {
  PERILUNE_GOTO(Op::template run<DispatchAt<kLevel, kCountsLines>>);
}

template <typename Op>
constexpr ProbeLevel level_of([[maybe_unused]] ProbeLevel wanted) {
#ifndef PERILUNE_NO_PROBES
  if (is_probed_at<Op>(wanted)) return wanted;
#endif
  return ProbeLevel::Off;
}

template <ProbeLevel kLevel, bool kCountsLines, typename... Ops>
constexpr HandlerTable table_for(List<Ops...> /*ops*/) {
  return {handle<Ops, level_of<Ops>(kLevel), (kCountsLines && is_in_line_counts<Ops>())>...};
}

template <bool kCountsLines>
constexpr std::array<HandlerTable, 4> kTablesByLevel = {
    table_for<ProbeLevel::Off, kCountsLines>(AllOps()),
    table_for<ProbeLevel::Sample, kCountsLines>(AllOps()),
    table_for<ProbeLevel::Count, kCountsLines>(AllOps()),
    table_for<ProbeLevel::Trace, kCountsLines>(AllOps())};

constexpr HandlerTable table_of(Handler handler) {
  HandlerTable table{};
  table.fill(handler);
  return table;
}

// One instruction at a time, with calls and returns left to the general interpreter.
template <typename Op>
constexpr Handler single_step() {
  if constexpr (requires { typename Op::First; }) {
    return single_step<typename Op::First>();
  } else {
    const bool is_probed = is_probed_at<Op>(ProbeLevel::Count) ||
                           is_probed_at<Op>(ProbeLevel::Trace) || std::is_same_v<Op, CountEntry>;
    return is_probed ? general : handle<Op, ProbeLevel::Off>;
  }
}

template <typename... Ops>
constexpr HandlerTable single_steps(List<Ops...> /*ops*/) {
  return {single_step<Ops>()...};
}

constexpr HandlerTable kSingleSteps = single_steps(AllOps());

PERILUNE_SLOW_PATH run_due_hooks(Vm& vm, Instruction* pc, Value* base) {
  pc = execute_with_hooks(*vm.thread, pc);
  PERILUNE_GOTO(resume_at);
}

PERILUNE_SLOW_PATH answer_summons(Vm& vm, Instruction* pc, Value* base) {
  vm.is_summoned = false;
  vm.interrupt(Vm::kHandlersStale);
  // Line hooks need the frame's `pc` as it was.
  Instruction* const previous = vm.thread->frame->pc;
  synchronise(*vm.thread, pc);
  if (!vm.closing) vm.answer_summons(vm);
  vm.thread->frame->pc = previous;
  PERILUNE_GOTO(resume_at);
}

Instruction* handle_with_hooks(Vm& vm, Instruction* pc, Value* base) {
  if (pc->op < kPseudoCount || !vm.thread->hooks_allowed) {
    PERILUNE_GOTO(vm.usual_handlers[pc->op]);
  }
  if (vm.is_summoned.load(std::memory_order_relaxed)) [[unlikely]]
    PERILUNE_GOTO(answer_summons);
  if (!pass_without_hook(*vm.thread, pc)) PERILUNE_GOTO(run_due_hooks);
  if (vm.counts_lines) [[unlikely]] {
    pc = execute_and_count(*vm.thread, pc);
    PERILUNE_GOTO(resume_at);
  }
  PERILUNE_GOTO(kSingleSteps[pc->op]);
}

constexpr HandlerTable kHookTable = table_of(handle_with_hooks);

// An interruption sets its flag before it swaps the table, and this swaps the table before it reads
// the flags, so none is lost.
void choose_handlers(Vm& vm) {
  do {
    vm.attention.fetch_and(Vm::kSampleDue);
    vm.hooked = vm.thread->hook_mask != 0 || vm.is_summoned;
    const auto& tables = vm.counts_lines ? kTablesByLevel<true> : kTablesByLevel<false>;
    vm.usual_handlers = tables[static_cast<int>(vm.probe_level)].data();
    vm.handlers = vm.hooked ? kHookTable.data() : vm.usual_handlers;
  } while ((vm.attention & Vm::kHandlersStale) != 0);
  if (vm.hooked || vm.probe_level == ProbeLevel::Trace) vm.attention.fetch_or(Vm::kWatched);
}

// The tick came during the instruction before `pc`. Where control can only have fallen through from
// there, that is known, and the sample gets its line.
Instruction* interrupted_instruction(const Frame& frame, Instruction* pc) {
  const Prototype& prototype = frame.prototype();
  return pc == prototype.code() || prototype.is_jump_target(pc) ? pc : pc - 1;
}

Instruction* trap(Vm& vm, Instruction* pc, Value* base) {
  choose_handlers(vm);
  if (vm.sample_due()) {
    // Line hooks need the frame's `pc` as it was.
    Frame& frame = *vm.thread->frame;
    Instruction* const saved = frame.pc;
    if (frame.is_lua()) frame.pc = interrupted_instruction(frame, pc);
    vm.take_sample();
    frame.pc = saved;
  }
  PERILUNE_GOTO(Dispatch::run);
}

constexpr HandlerTable kTrapTable = table_of(trap);

}  // namespace
}  // namespace perilune::ops

namespace perilune {

void set_counts(Prototype& prototype, InstructionCounts* counts) {
  std::uint16_t& op = prototype.code()->op;
  if (op == ops::kOp<ops::CountEntry>) op = prototype.first_op;
  if (counts != nullptr) prototype.first_op = std::exchange(op, ops::kOp<ops::CountEntry>);
  prototype.counts = counts;
}

void install_handlers(Vm& vm) {
  vm.handlers = vm.usual_handlers = ops::kTablesByLevel<false>[0].data();
  vm.trap_handlers = ops::kTrapTable.data();
  vm.native_pc = pseudo_instruction(Pseudo::ReturnToNative) - 1;
}

}  // namespace perilune
