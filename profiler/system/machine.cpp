#include "profiler/system/machine.h"

#include <ucontext.h>

#include <algorithm>

// The frame pointer keeps the old stack's place, also for a debugger.
asm(R"(
  .pushsection .text
  .p2align 4
  .globl perilune_call_on_stack
  .hidden perilune_call_on_stack
  .type perilune_call_on_stack, %function
perilune_call_on_stack:
  .cfi_startproc
)"
#if defined(__x86_64__)
    R"(
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
)"
#else
    R"(
  stp x29, x30, [sp, -16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  mov sp, x2
  blr x1
  mov sp, x29
  ldp x29, x30, [sp], 16
  .cfi_def_cfa sp, 0
)"
#endif
    R"(
  ret
  .cfi_endproc
  .size perilune_call_on_stack, . - perilune_call_on_stack
  .popsection
)");

namespace perilune::profiler {

MachineState MachineState::of_context(const void* context) {
  const mcontext_t& saved = static_cast<const ucontext_t*>(context)->uc_mcontext;
  MachineState state{};
#if defined(__x86_64__)
  constexpr std::array<int, kRegisters> kPlaces = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
      REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  std::ranges::transform(kPlaces, state.registers.begin(), [&](int place) {
    return static_cast<std::uintptr_t>(saved.gregs[place]);
  });
  state.instruction = static_cast<std::uintptr_t>(saved.gregs[REG_RIP]);
#else
  std::ranges::copy(saved.regs, state.registers.begin());
  state.registers[kStackPointer] = saved.sp;
  state.instruction = saved.pc;
#endif
  return state;
}

[[gnu::noinline]] void MachineState::of_this_thread(void (*use)(const MachineState&, void*),
                                                    void* argument) {
  // Not `getcontext`: a sanitizer wraps that in a frame which is gone when it returns. With the
  // callers' registers all saved in this frame, a walk needs only these three.
  __builtin_unwind_init();
  std::uintptr_t instruction = 0, stack = 0, frame = 0;
#if defined(__x86_64__)
  constexpr std::size_t kFramePointer = 6;
  asm volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0"
               : "=r"(instruction), "=r"(stack), "=r"(frame));
#else
  constexpr std::size_t kFramePointer = 29;
  asm volatile("mov %2, x29; mov %1, sp; adr %0, ." : "=r"(instruction), "=r"(stack), "=r"(frame));
#endif
  MachineState state{.registers = {}, .instruction = instruction};
  state.registers[kStackPointer] = stack;
  state.registers[kFramePointer] = frame;
  use(state, argument);
}

}  // namespace perilune::profiler
