#include "profiler/native/dwarf_expression.h"

#include <array>

#include "profiler/native/dwarf_cursor.h"

namespace perilune::profiler {
namespace {

// DWARF's DW_OP_ codes. The last two each begin a row of 32.
enum class Operation : std::uint8_t {
  Deref = 0x06,
  Const1u = 0x08,
  Const1s = 0x09,
  Const2u = 0x0a,
  Const2s = 0x0b,
  Const4u = 0x0c,
  Const4s = 0x0d,
  Constu = 0x10,
  Consts = 0x11,
  Drop = 0x13,
  And = 0x1a,
  Minus = 0x1c,
  Mul = 0x1e,
  Plus = 0x22,
  PlusUconst = 0x23,
  Shl = 0x24,
  Ge = 0x2a,
  Lit0 = 0x30,
  Breg0 = 0x70,
};

class Evaluation {
 public:
  Evaluation(MemoryReader& memory, std::uintptr_t place, const MachineState& state)
      : memory_(memory), code_(memory, place), state_(state) {}

  std::optional<std::uintptr_t> run(std::uintptr_t first) {
    constexpr std::uint64_t kLongest = 256;
    const std::uint64_t length = code_.unsigned_leb();
    const std::uintptr_t end = code_.place() + length;
    is_sound_ = length <= kLongest;
    push(first);
    while (is_sound_ && !code_.has_failed() && code_.place() < end) step();
    const std::uintptr_t result = pop();
    if (!is_sound_ || code_.has_failed()) return std::nullopt;
    return result;
  }

 private:
  void push(std::uint64_t value) {
    is_sound_ &= size_ < stack_.size();
    if (is_sound_) stack_[size_++] = value;
  }
  std::uint64_t pop() {
    is_sound_ &= size_ > 0;
    return is_sound_ ? stack_[--size_] : 0;
  }

  void step() {
    const unsigned code = code_.byte();
    const unsigned literal = code - static_cast<unsigned>(Operation::Lit0);
    const unsigned base = code - static_cast<unsigned>(Operation::Breg0);
    if (literal < 32) return push(literal);
    if (base < MachineState::kRegisters) return push(state_.registers[base] + code_.signed_leb());
    switch (const auto operation = static_cast<Operation>(code)) {
      case Operation::Const1u: return push(code_.fixed<std::uint8_t>());
      case Operation::Const1s: return push(code_.fixed<std::int8_t>());
      case Operation::Const2u: return push(code_.fixed<std::uint16_t>());
      case Operation::Const2s: return push(code_.fixed<std::int16_t>());
      case Operation::Const4u: return push(code_.fixed<std::uint32_t>());
      case Operation::Const4s: return push(code_.fixed<std::int32_t>());
      case Operation::Constu: return push(code_.unsigned_leb());
      case Operation::Consts: return push(code_.signed_leb());
      case Operation::PlusUconst: return push(pop() + code_.unsigned_leb());
      case Operation::Drop: return static_cast<void>(pop());
      case Operation::Deref: return load();
      default: return combine(operation);
    }
  }

  void load() {
    const std::optional<std::uintptr_t> value = memory_.read<std::uintptr_t>(pop());
    is_sound_ &= value.has_value();
    push(value.value_or(0));
  }

  void combine(Operation operation) {
    const std::uint64_t right = pop();
    const std::uint64_t left = pop();
    switch (operation) {
      case Operation::And: return push(left & right);
      case Operation::Minus: return push(left - right);
      case Operation::Mul: return push(left * right);
      case Operation::Plus: return push(left + right);
      case Operation::Shl: return push(right < 64 ? left << right : 0);
      case Operation::Ge:
        return push(static_cast<std::int64_t>(left) >= static_cast<std::int64_t>(right) ? 1 : 0);
      default: is_sound_ = false;
    }
  }

  MemoryReader& memory_;
  DwarfCursor code_;
  const MachineState& state_;
  std::array<std::uint64_t, 16> stack_{};
  std::size_t size_ = 0;
  bool is_sound_ = true;
};

}  // namespace

std::optional<std::uintptr_t> evaluate_expression(MemoryReader& memory, std::uintptr_t place,
                                                  const MachineState& state, std::uintptr_t first) {
  return Evaluation(memory, place, state).run(first);
}

}  // namespace perilune::profiler
