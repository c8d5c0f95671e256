// Collects the instructions, constants and debug tables of one function, and keeps count of its
// registers. Registers are a stack: variables at the bottom, temporaries above. A result's register
// is taken only once it holds its value, which is what makes `live` exact.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "profiler/core/hash_table.h"
#include "runtime/code/chunk_image.h"
#include "vm/compiler/ast.h"

namespace perilune::compiler {

class FunctionBuilder {
 public:
  explicit FunctionBuilder(SymbolTable& symbols) : symbols_(symbols) {}

  // Moves what was built into `image`, and starts afresh. The buffers are kept for the next
  // function.
  void finish(FunctionImage& image);

  // The first free register.
  int top() const { return top_; }
  void set_top(int top) { top_ = top; }
  // Makes the frame large enough for this many registers.
  void require_registers(int count, int line) {
    if (count > register_count_) [[unlikely]]
      grow_frame(count, line);
  }

  std::int32_t position() const { return static_cast<std::int32_t>(code_.size()); }
  std::int32_t line_at(std::int32_t position) const { return lines_[position]; }

  struct Operation {
    Opcode op;
    int a = 0;
    std::int32_t b = 0;
    std::int32_t c = 0;
    int flag = 0;
  };

  // The registers below `top()` are live, and those below `results_end`.
  void emit(const Operation& operation, int line, int results_end = 0) {
    const int live = std::max(top_, results_end);
    require_registers(live, line);
    code_.push_back({operation.op, static_cast<std::uint8_t>(operation.a),
                     static_cast<std::uint8_t>(operation.flag), static_cast<std::uint8_t>(live),
                     operation.b, operation.c});
    lines_.push_back(line);
  }
  // For an operation with one result, in R[a].
  void emit_value(const Operation& operation, int line) { emit(operation, line, operation.a + 1); }
  void emit_nils(int first, int count, int line);
  void emit_jump(Operation operation, JumpTarget& target, int line, int results_end = 0);
  void bind(JumpTarget& target);

  // Names an operand of the next instruction.
  void name_operand(int operand_register, NameKind kind, Symbol* name) {
    operand_names_.push_back({static_cast<std::uint32_t>(code_.size()),
                              static_cast<std::uint8_t>(operand_register), kind,
                              name != nullptr ? symbols_.id_of(name) : StringId::None});
  }

  // Returns the index by which to end it.
  std::size_t begin_local(Symbol* name);
  void end_local(std::size_t index) { locals_[index].end = position(); }

  std::int32_t constant(const Literal& literal);
  std::int32_t string_constant(Symbol* string);
  std::int32_t boolean_constant(bool value);
  std::int32_t add_template(const TemplateImage& shape);

 private:
  static constexpr int kMinRegisters = 2;
  // Nil, false, true and the smallest integers are found without hashing.
  static constexpr std::int64_t kSmallIntegers = 64;

  void grow_frame(int count, int line);
  template <typename Value>
  std::int32_t cached_constant(OwnedIndex& cache, Value value);

  SymbolTable& symbols_;
  std::uint32_t serial_ = 1;  // of the function
  int top_ = 0;
  int register_count_ = kMinRegisters;
  std::int32_t last_bound_ = 0;  // the latest position that a jump may reach

  std::vector<BaseInstruction> code_;
  std::vector<std::int32_t> lines_;
  std::vector<ConstantImage> constants_;
  std::vector<TemplateImage> templates_;
  std::vector<LocalImage> locals_;
  std::vector<OperandNameImage> operand_names_;

  OwnedIndex nil_;
  std::array<OwnedIndex, 2> booleans_;
  std::array<OwnedIndex, kSmallIntegers> small_integers_;
  profiler::HashMap<std::int64_t, OwnedIndex> integers_;
  profiler::HashMap<std::uint64_t, OwnedIndex> floats_;  // by their bits
  profiler::HashMap<std::pair<std::vector<std::int32_t>, std::uint32_t>, std::int32_t>
      shared_templates_;
};

}  // namespace perilune::compiler
