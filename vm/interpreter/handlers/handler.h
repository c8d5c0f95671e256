// What handlers are made of.
//
// An op is a type with a `run` template. It does the common cases of one instruction and then makes
// a tail call: to `Then` for the instruction that follows, to `Dispatch` for any other, or to a
// slower function, in the end `general`. Normally `Then` is Dispatch too; to fuse two instructions
// it is the second one's op, inlined. `Then::kLevel` says which probes to include.
//
// A handler that calls nothing needs no stack frame, so rare work is left to the slower functions.
// No local's address may escape a handler, or g++ won't make the call a jump.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/vm.h"
#include "vm/interpreter/general.h"

#if defined(__clang__) && !defined(PERILUNE_TRAMPOLINE)
#define PERILUNE_GOTO(...) [[clang::musttail]] return __VA_ARGS__(vm, pc, base)
#else
#define PERILUNE_GOTO(...) return __VA_ARGS__(vm, pc, base)
#endif

// Goes on to the following instruction.
#define PERILUNE_NEXT(Then)   \
  do {                        \
    ++pc;                     \
    PERILUNE_GOTO(Then::run); \
  } while (false)

#define PERILUNE_OP                                                                        \
  template <typename Then>                                                                 \
  [[gnu::always_inline]] static Instruction* run([[maybe_unused]] Vm& vm, Instruction* pc, \
                                                 [[maybe_unused]] Value* base)

#ifdef __clang__
#define PERILUNE_SLOW_PATH [[gnu::noinline]] inline Instruction*
#else
// A clone with other parameters could not be jumped to for free.
#define PERILUNE_SLOW_PATH [[gnu::noipa]] inline Instruction*
#endif

namespace perilune::ops {

template <ProbeLevel kProbeLevel, bool kCounts = false>
struct DispatchAt {
  static constexpr ProbeLevel kLevel = kProbeLevel;
  static constexpr bool kCountsLines = kCounts;

  [[gnu::always_inline]] static Instruction* run([[maybe_unused]] Vm& vm, Instruction* pc,
                                                 [[maybe_unused]] Value* base) {
#ifdef PERILUNE_TRAMPOLINE
    return pc;
#else
    PERILUNE_GOTO(vm.handlers.load(std::memory_order_relaxed)[pc->op]);
#endif
  }
};
using Dispatch = DispatchAt<ProbeLevel::Off>;

// An op has a handler of its own at the levels that it names, and that of Off at the others. It
// names only those that change its code: g++ makes an identical copy a jump to the original, which
// costs nearly as much as a dispatch.
template <ProbeLevel... kLevels>
struct ProbedAt {
  static constexpr bool has_probes(ProbeLevel level) { return ((level == kLevels) || ...); }
};
using Counted = ProbedAt<ProbeLevel::Count, ProbeLevel::Trace>;

template <typename Op>
constexpr bool is_probed_at(ProbeLevel level) {
  if constexpr (requires { Op::has_probes(level); }) return Op::has_probes(level);
  return false;
}

// The same for the ops that have a part in counting lines: those that jump, and a few more.
struct InLineCounts {
  static constexpr bool kIsInLineCounts = true;
};

template <typename Op>
constexpr bool is_in_line_counts() {
  if constexpr (requires { Op::kIsInLineCounts; }) return Op::kIsInLineCounts;
  return false;
}

// Goes on where a function from vm/interpreter/calls.h has said.
[[gnu::always_inline]] inline Instruction* resume_at(Vm& vm, Instruction* pc, Value* base) {
  if (pc == nullptr) [[unlikely]]
    return nullptr;
  base = vm.thread->frame->base;
  PERILUNE_GOTO(Dispatch::run);
}

PERILUNE_SLOW_PATH general(Vm& vm, Instruction* pc, Value* base) {
  pc = execute_general(*vm.thread, pc);
  PERILUNE_GOTO(resume_at);
}

template <typename T>
T* offset_by(T* pointer, std::ptrdiff_t bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<char*>(pointer) + bytes);
}

template <typename Then>
[[gnu::always_inline]] inline Instruction* take_jump(Vm& vm, Instruction* pc, Value* base) {
  if constexpr (Then::kCountsLines) base[-1].lua_function()->prototype->count_jump(pc);
  pc = offset_by(pc, pc->jump);
  PERILUNE_GOTO(Dispatch::run);
}

// Where an op finds an operand.

struct RegisterA {
  static Value& at(const Instruction* pc, Value* base) { return *offset_by(base, pc->a); }
};
struct RegisterB {
  static Value& at(const Instruction* pc, Value* base) { return *offset_by(base, pc->b); }
};
struct RegisterC {
  static Value& at(const Instruction* pc, Value* base) { return *offset_by(base, pc->c); }
};
// For jumps, whose offset takes the place of `b` and `c`.
struct PayloadRegister {
  static Value& at(const Instruction* pc, Value* base) {
    return *offset_by(base, static_cast<std::ptrdiff_t>(pc->payload));
  }
};
// A constant of the prototype, so many words after the instruction.
struct ConstantC {
  static constexpr std::ptrdiff_t kUnit = 8;
  static const Value& at(Instruction* pc, Value* /*base*/) {
    return *reinterpret_cast<const Value*>(offset_by(pc, pc->c * kUnit));
  }
};
template <Tag kTag>
struct Immediate {
  static Value at(const Instruction* pc, Value* /*base*/) { return {kTag, pc->payload}; }
};
using IntegerImmediate = Immediate<Tag::Integer>;
using TextImmediate = Immediate<Tag::ShortString>;
using FloatImmediate = Immediate<Tag::Float>;

// `offset` is in bytes, among the running function's upvalues.
inline Upvalue& upvalue_at(const Value* base, std::uint16_t offset) {
  return **offset_by(base[-1].lua_function()->upvalues().data(), offset);
}

}  // namespace perilune::ops
