// A compiled function: what all of its closures share.
//
// It is one allocation. The executed instructions follow the header, so a call finds them without a
// load, and the arrays below follow those.
#pragma once

#include <cstdint>

#include "runtime/code/base_code.h"
#include "runtime/code/bytecode.h"
#include "runtime/code/inner_array.h"
#include "runtime/code/instruction.h"
#include "runtime/code/line_counts.h"
#include "runtime/string.h"
#include "runtime/table/table_site.h"

namespace perilune {

// These mirror the types of runtime/code/chunk_image.h. Names are null in a stripped chunk.
struct UpvalueInfo {
  String* name;
  Capture capture;
};

struct LocalInfo {
  String* name;
  std::uint32_t first;
  std::uint32_t end;
};

struct OperandName {
  String* name;
  std::uint32_t instruction;
  std::uint8_t operand_register;
  NameKind kind;
};

struct Prototype : Object {
  std::uint8_t parameter_count;
  std::uint8_t register_count;
  bool is_vararg;
  bool has_counted_sites;   // the heap's observer wants to hear when it is freed
  std::uint16_t first_op;   // while it has `counts`, its first instruction has another
  std::int32_t first_line;  // 0 for a main chunk
  std::int32_t last_line;
  std::uint32_t ordinal;  // how many functions of its chunk start on the same line before it
  String* source;         // null if stripped
  String* name;           // null if anonymous

  BaseCode base_code;
  InnerArray<Value> constants;
  InnerArray<Prototype*> children;
  InnerArray<UpvalueInfo> upvalues;
  InnerArray<TableSite> table_sites;  // one for each NewTable, in order
  LineTable lines;
  InnerArray<LocalInfo> locals;
  InnerArray<OperandName> operand_names;
  InnerArray<std::uint8_t> jump_targets;  // a bit for each instruction

  // These start as zero, and are the profiler's to use.
  CounterCache closure_counter;
  InstructionCounts* counts;
  std::uint32_t probe_id;

  // What a call reads comes last, next to the first instruction.
  std::uint16_t frame_bytes;
  // A call that passes at least this many bytes of arguments has nothing to adjust.
  std::uint16_t quick_argument_bytes;
  // Never reused within a VM, and never equal to the address of a native function.
  std::uint64_t identity;

  Instruction* code() { return reinterpret_cast<Instruction*>(this + 1); }
  const Instruction* code() const { return reinterpret_cast<const Instruction*>(this + 1); }
  std::uint32_t index_of(const Instruction* pc) const {
    return static_cast<std::uint32_t>(pc - code());
  }
  [[gnu::always_inline]] BaseInstruction base_of(const Instruction* pc) const {
    return base_code[index_of(pc)];
  }
  // An RK operand of a base instruction, in a frame whose registers start at `base`.
  const Value& operand(const Value* base, std::int32_t code) const {
    return is_constant_operand(code) ? constants[constant_index(code)] : base[code];
  }
  // Both give -1 if it is stripped.
  int line_at(std::size_t index) const { return lines.at(index, first_line); }
  int line_of(const Instruction* pc) const { return line_at(index_of(pc)); }

  void count_jump(const Instruction* pc) const {
    if (counts != nullptr) ++counts[pc - code()].jumps;
  }

  void count_entry() const { count_jump(code() - 1); }

  void note_jump_target(std::uint32_t index) { jump_targets[index / 8] |= 1 << index % 8; }
  bool is_jump_target(const Instruction* pc) const {
    return (jump_targets[index_of(pc) / 8] >> index_of(pc) % 8 & 1) != 0;
  }

  // The local that has `local_register` at an instruction, or null.
  const LocalInfo* find_local(std::uint32_t instruction, int local_register) const {
    for (const LocalInfo& local : locals) {
      if (local.first > instruction) break;
      if (instruction < local.end && local_register-- == 0) return &local;
    }
    return nullptr;
  }
};

}  // namespace perilune
