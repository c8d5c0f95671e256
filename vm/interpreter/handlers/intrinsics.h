// Ops that stand in for library functions (see runtime/intrinsics.h).
//
// `Shortcut<X>::apply` gets the callee's slot, which `count` arguments follow. It writes the
// results from that slot on and returns their number, or changes nothing and returns kDeclined. It
// never allocates or raises.
#pragma once

#include <cmath>

#include "runtime/conversion.h"
#include "vm/interpreter/handlers/calls.h"

namespace perilune::ops {

inline constexpr int kDeclined = -1;

inline int give(Value* slot, const Value& result) {
  *slot = result;
  return 1;
}

template <Intrinsic kWhich>
struct Shortcut;

#define PERILUNE_SHORTCUT(Name)                                                     \
  template <>                                                                       \
  struct Shortcut<Intrinsic::Name> {                                                \
    [[gnu::always_inline]] static inline int apply(Vm& vm, Value* slot, int count); \
  };                                                                                \
  inline int Shortcut<Intrinsic::Name>::apply([[maybe_unused]] Vm& vm, Value* slot, int count)

PERILUNE_SHORTCUT(Assert) {
  if (count < 1 || !slot[1].is_true()) return kDeclined;
  for (int index = 0; index < count; ++index) slot[index] = slot[index + 1];
  return count;
}

PERILUNE_SHORTCUT(GetMetatable) {
  if (count != 1) return kDeclined;
  Table* metatable = vm.metatable_of(slot[1]);
  if (vm.find_metamethod(metatable, Metamethod::Metatable) != nullptr) return kDeclined;
  return give(slot, Value::at(metatable != nullptr ? Tag::Table : Tag::Nil, metatable));
}

PERILUNE_SHORTCUT(SetMetatable) {
  if (count != 2 || !slot[1].is_table() || !slot[2].is_table()) return kDeclined;
  Table* table = slot[1].table();
  if (table->metatable != nullptr || vm.collector.needs_barrier(table, slot[2]) ||
      vm.find_metamethod(slot[2].table(), Metamethod::Finalize) != nullptr) {
    return kDeclined;
  }
  table->metatable = slot[2].table();
  return give(slot, slot[1]);
}

PERILUNE_SHORTCUT(Ipairs) {
  if (count != 1) return kDeclined;
  slot[0] = Value::of(vm.intrinsics[Intrinsic::IpairsStep]);
  slot[2] = Value::of(std::int64_t{0});
  return 3;
}

PERILUNE_SHORTCUT(Pairs) {
  if (count != 1 || !slot[1].is_table()) return kDeclined;
  if (vm.find_metamethod(slot[1].table()->metatable, Metamethod::Pairs) != nullptr)
    return kDeclined;
  slot[0] = Value::of(vm.intrinsics[Intrinsic::Next]);
  slot[2].set_nil();
  return 3;
}

// Only from the start, as when testing whether a table is empty.
PERILUNE_SHORTCUT(Next) {
  if (count < 1 || !slot[1].is_table() || (count > 1 && !slot[2].is_nil())) return kDeclined;
  return slot[1].table()->next(0, slot) != Table::kEnd ? 2 : give(slot, kNil);
}

PERILUNE_SHORTCUT(RawEqual) {
  if (count != 2 || slot[1].tag < Tag::Table) return kDeclined;
  return give(slot, Value::of(slot[1].tag == slot[2].tag && slot[1].bits == slot[2].bits));
}

PERILUNE_SHORTCUT(RawGet) {
  if (count != 2 || !slot[1].is_table()) return kDeclined;
  if (slot[2].is_integer()) return give(slot, slot[1].table()->get(slot[2].integer()));
  return slot[2].tag == Tag::ShortString ? give(slot, slot[1].table()->get(slot[2].string()))
                                         : kDeclined;
}

PERILUNE_SHORTCUT(Select) {
  if (count < 1) return kDeclined;
  if (slot[1].tag == Tag::ShortString && slot[1].string()->data()[0] == '#') {
    return give(slot, Value::of(std::int64_t{count - 1}));
  }
  if (!slot[1].is_integer() || slot[1].integer() < 1 || slot[1].integer() > count) return kDeclined;
  const auto skipped = static_cast<int>(slot[1].integer());
  for (int index = 0; index < count - skipped; ++index) slot[index] = slot[index + skipped + 1];
  return count - skipped;
}

PERILUNE_SHORTCUT(Type) {
  if (count != 1) return kDeclined;
  return give(slot, Value::at(Tag::ShortString, vm.type_names[static_cast<int>(type_of(slot[1]))]));
}

PERILUNE_SHORTCUT(MathAbs) {
  if (count != 1 || !slot[1].is_number()) return kDeclined;
  if (slot[1].is_float()) return give(slot, Value::of(std::fabs(slot[1].number())));
  return give(slot,
              slot[1].integer() < 0 ? Value::of(wrapping_negate(slot[1].integer())) : slot[1]);
}

// Truncates and corrects, as baseline x86-64 has no instruction that rounds down.
template <int kDirection>
int round_to_integer(Value* slot, int count) {
  if (count != 1) return kDeclined;
  if (slot[1].is_integer()) return give(slot, slot[1]);
  if (!slot[1].is_float() || !(std::fabs(slot[1].number()) < kIntegerBound)) return kDeclined;
  const auto truncated = static_cast<std::int64_t>(slot[1].number());
  const bool short_of = kDirection < 0 ? slot[1].number() < static_cast<double>(truncated)
                                       : slot[1].number() > static_cast<double>(truncated);
  return give(slot, Value::of(truncated + (short_of ? kDirection : 0)));
}
PERILUNE_SHORTCUT(MathFloor) { return round_to_integer<-1>(slot, count); }
PERILUNE_SHORTCUT(MathCeil) { return round_to_integer<1>(slot, count); }

PERILUNE_SHORTCUT(MathMax) {
  if (count != 2 || !slot[1].is_number() || !slot[2].is_number()) return kDeclined;
  return give(slot, slot[number_less(slot[1], slot[2]) ? 2 : 1]);
}

PERILUNE_SHORTCUT(MathMin) {
  if (count != 2 || !slot[1].is_number() || !slot[2].is_number()) return kDeclined;
  return give(slot, slot[number_less(slot[2], slot[1]) ? 2 : 1]);
}

template <double (*kFunction)(double)>
int apply_to_float(Value* slot, int count) {
  if (count != 1 || !slot[1].is_number()) return kDeclined;
  return give(slot, Value::of(kFunction(slot[1].as_float())));
}
PERILUNE_SHORTCUT(MathSin) { return apply_to_float<std::sin>(slot, count); }
PERILUNE_SHORTCUT(MathCos) { return apply_to_float<std::cos>(slot, count); }
PERILUNE_SHORTCUT(MathSqrt) { return apply_to_float<std::sqrt>(slot, count); }

// The byte at a position that counts from 1, or null.
inline const char* byte_at(const Value& string, const Value& position) {
  if (!string.is_string() || !position.is_integer()) return nullptr;
  return position.bits - 1 < string.string()->length ? &string.string()->data()[position.bits - 1]
                                                     : nullptr;
}

inline bool same_integer(const Value& a, const Value& b) {
  return b.is_integer() && a.bits == b.bits;
}

inline int give_character(const Vm& vm, Value* slot, unsigned char byte) {
  String* known = vm.strings.known_character(byte);
  return known != nullptr ? give(slot, Value::at(Tag::ShortString, known)) : kDeclined;
}

PERILUNE_SHORTCUT(StringByte) {
  if (count < 1 || (count > 2 && !same_integer(slot[2], slot[3]))) return kDeclined;
  const char* byte = byte_at(slot[1], count == 1 ? Value::of(std::int64_t{1}) : slot[2]);
  if (byte == nullptr) return kDeclined;
  return give(slot, Value::of(std::int64_t{static_cast<unsigned char>(*byte)}));
}

PERILUNE_SHORTCUT(StringChar) {
  if (count != 1 || !slot[1].is_integer() || slot[1].bits > UINT8_MAX) return kDeclined;
  return give_character(vm, slot, static_cast<unsigned char>(slot[1].bits));
}

PERILUNE_SHORTCUT(StringLen) {
  if (count != 1 || !slot[1].is_string()) return kDeclined;
  return give(slot, Value(Tag::Integer, slot[1].string()->length));
}

// Only of one character.
PERILUNE_SHORTCUT(StringSub) {
  if (count != 3 || !same_integer(slot[2], slot[3])) return kDeclined;
  const char* byte = byte_at(slot[1], slot[2]);
  return byte != nullptr ? give_character(vm, slot, static_cast<unsigned char>(*byte)) : kDeclined;
}

// The length of a table without metamethods for its items, or else Table::kUnknown.
[[gnu::always_inline]] inline std::uint32_t plain_length(const Value& list) {
  constexpr std::uint32_t kRelevant = bit_of(Metamethod::Length) | bit_of(Metamethod::NewIndex);
  if (!list.is_table() || may_define(list.table()->metatable, kRelevant)) return Table::kUnknown;
  return list.table()->length_in_array();
}

PERILUNE_SHORTCUT(TableInsert) {
  const std::uint32_t length = count == 2 ? plain_length(slot[1]) : Table::kUnknown;
  Table* list = slot[1].table();
  if (length == Table::kUnknown || vm.collector.needs_barrier(list, slot[2]) ||
      !list->allow_store(std::int64_t{length} + 1, slot[2])) {
    return kDeclined;
  }
  list->array[length] = slot[2];
  return 0;
}

PERILUNE_SHORTCUT(TableRemove) {
  const std::uint32_t length = count == 1 ? plain_length(slot[1]) : Table::kUnknown;
  if (length == Table::kUnknown || length == 0) return kDeclined;
  Table& list = *slot[1].table();
  slot[0] = list.array[length - 1];
  list.remove_last(length);
  return 1;
}

PERILUNE_SHORTCUT(TableUnpack) {
  const std::uint32_t length = count == 1 ? plain_length(slot[1]) : Table::kUnknown;
  const Table* list = slot[1].table();
  if (length == Table::kUnknown || list->metatable != nullptr ||
      slot + length > vm.thread->stack_limit || (work::of_values(length) != 0 && vm.counts_lines)) {
    return kDeclined;
  }
  for (std::uint32_t index = 0; index < length; ++index) slot[index] = list->array[index];
  return static_cast<int>(length);
}

#undef PERILUNE_SHORTCUT

// Takes the sample that fell due during a shortcut in the frame that the function would have had.
PERILUNE_SLOW_PATH sample_in_intrinsic(Vm& vm, Instruction* pc, Value* base) {
  Thread& thread = *vm.thread;
  thread.frame->pc = pc;
  Value* const slot = std::max(thread.top, &RegisterA::at(pc, base) + pc->c);
  if (thread.frame + 1 != thread.frames_end) {
    *slot = Value::of(vm.sampled_intrinsic);
    push_native_frame(thread, slot + 1, 0);
    vm.take_sample();
    --thread.frame;
  }
  PERILUNE_NEXT(Dispatch);
}

template <Intrinsic kWhich>
struct CallIntrinsic : ProbedAt<ProbeLevel::Sample, ProbeLevel::Count, ProbeLevel::Trace> {
  PERILUNE_OP {
    constexpr ProbeLevel kLevel = Then::kLevel;
    Value* slot = &RegisterA::at(pc, base);
    if (slot->tag != Tag::LightFunction || slot->light_function() != vm.intrinsics[kWhich])
        [[unlikely]]
      PERILUNE_GOTO(rewrite_call_site);
    if (kLevel == ProbeLevel::Trace || lacks_counter<kLevel>(pc, slot->bits)) [[unlikely]]
      PERILUNE_GOTO(kCallNative<kLevel>);
    const auto count = static_cast<int>(arguments_end(*vm.thread, pc, slot) - slot - 1);
    const int results = Shortcut<kWhich>::apply(vm, slot, count);
    if (results == kDeclined) [[unlikely]]
      PERILUNE_GOTO(kCallNative<kLevel>);
    for (int missing = results; missing + 1 < pc->c; ++missing) slot[missing].set_nil();
    vm.thread->top = slot + results;
    count_call<kLevel>(pc);
    if (kLevel != ProbeLevel::Off && vm.sample_due()) [[unlikely]] {
      vm.sampled_intrinsic = vm.intrinsics[kWhich];
      PERILUNE_GOTO(sample_in_intrinsic);
    }
    PERILUNE_NEXT(Then);
  }
};

}  // namespace perilune::ops
