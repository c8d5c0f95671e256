// A function's base instructions and their lines, as it keeps them.
//
// They are seldom read, and in full would take a third of its memory. So both have a short form,
// which is used whenever it holds all of a function's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "runtime/code/bytecode.h"
#include "runtime/code/inner_array.h"

namespace perilune {

struct BaseCode {
  struct Short {
    Opcode op;
    std::uint8_t a;
    std::uint8_t flag;
    std::uint8_t live;
    std::int16_t b;
    std::int16_t c;

    explicit operator BaseInstruction() const { return {op, a, flag, live, b, c}; }
  };
  struct UpperHalves {
    std::int16_t b;
    std::int16_t c;
  };

  InnerArray<Short> instructions;
  InnerArray<UpperHalves> upper_halves;  // of every instruction, if any is not short

  static bool is_short(const BaseInstruction& instruction) {
    return std::in_range<std::int16_t>(instruction.b) && std::in_range<std::int16_t>(instruction.c);
  }
  void lay_out(ArrayLayout& layout, std::size_t count, bool all_short) {
    layout.place(instructions, count);
    layout.place(upper_halves, all_short ? 0 : count);
  }
  void fill(std::span<const BaseInstruction> code) const {
    std::ranges::transform(code, instructions.begin(), [](const BaseInstruction& each) {
      return Short{each.op, each.a, each.flag, each.live, lower(each.b), lower(each.c)};
    });
    std::ranges::transform(
        code.first(upper_halves.size()), upper_halves.begin(),
        [](const BaseInstruction& each) { return UpperHalves{upper(each.b), upper(each.c)}; });
  }

  [[nodiscard]] std::size_t size() const { return instructions.size(); }
  [[gnu::always_inline]] BaseInstruction operator[](std::size_t index) const {
    auto instruction = static_cast<BaseInstruction>(instructions[index]);
    if (!upper_halves.empty()) [[unlikely]] {
      instruction.b = join(upper_halves[index].b, instruction.b);
      instruction.c = join(upper_halves[index].c, instruction.c);
    }
    return instruction;
  }
  [[nodiscard]] std::vector<BaseInstruction> in_full() const {
    std::vector<BaseInstruction> code(instructions.begin(), instructions.end());
    for (std::size_t index = 0; index < upper_halves.size(); ++index) code[index] = (*this)[index];
    return code;
  }

 private:
  static std::int16_t lower(std::int32_t operand) { return static_cast<std::int16_t>(operand); }
  static std::int16_t upper(std::int32_t operand) { return lower(operand >> 16); }
  static std::int32_t join(std::int32_t upper, std::int32_t lower) {
    return (upper << 16) | (lower & UINT16_MAX);
  }
};

// Empty in a stripped function.
struct LineTable {
  // One of the two has an item for each instruction.
  InnerArray<std::uint8_t> distances;  // from the function's first line
  InnerArray<std::int32_t> numbers;

  static bool is_short(std::int64_t line, std::int32_t first_line) {
    return std::in_range<std::uint8_t>(line - first_line);
  }
  void lay_out(ArrayLayout& layout, std::size_t count, bool all_short) {
    layout.place(numbers, all_short ? 0 : count);
    layout.place(distances, all_short ? count : 0);
  }
  void fill(std::span<const std::int32_t> lines, std::int32_t first_line) const {
    if (distances.empty()) {
      std::ranges::copy(lines, numbers.begin());
    } else {
      std::ranges::transform(lines, distances.begin(), [&](std::int32_t line) {
        return static_cast<std::uint8_t>(line - first_line);
      });
    }
  }

  [[nodiscard]] std::size_t size() const { return distances.size() + numbers.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  // -1 if it is empty.
  [[nodiscard]] int at(std::size_t index, std::int32_t first_line) const {
    if (!distances.empty()) return first_line + distances[index];
    return numbers.empty() ? -1 : numbers[index];
  }
  [[nodiscard]] std::vector<std::int32_t> in_full(std::int32_t first_line) const {
    if (distances.empty()) return {numbers.begin(), numbers.end()};
    std::vector<std::int32_t> lines(distances.begin(), distances.end());
    for (std::int32_t& line : lines) line += first_line;
    return lines;
  }
};

}  // namespace perilune
