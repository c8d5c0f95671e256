#include "vm/interpreter/names.h"

#include <algorithm>
#include <optional>

#include "runtime/metamethod.h"

namespace perilune {
namespace {

const char* text_or_unknown(const String* name) { return name != nullptr ? name->data() : "?"; }

VariableName name_of_register(const Prototype& prototype, std::uint32_t instruction, int index) {
  if (const LocalInfo* local = prototype.find_local(instruction, index)) {
    return {"local", text_or_unknown(local->name)};
  }
  static constexpr const char* kKinds[] = {"local",  "global",  "field",
                                           "method", "upvalue", "constant"};
  for (const OperandName& operand : std::ranges::equal_range(prototype.operand_names, instruction,
                                                             {}, &OperandName::instruction)) {
    if (operand.operand_register == index) {
      return {kKinds[static_cast<int>(operand.kind)], text_or_unknown(operand.name)};
    }
  }
  return {};
}

std::optional<Metamethod> metamethod_of(Opcode op) {
  if (op >= Opcode::Add && op <= Opcode::BitNot) return metamethod_of_operator(op);
  switch (op) {
    case Opcode::GetUpvalueField:
    case Opcode::GetIndex:
    case Opcode::GetMethod: return Metamethod::Index;
    case Opcode::SetUpvalueField:
    case Opcode::SetIndex: return Metamethod::NewIndex;
    case Opcode::Length: return Metamethod::Length;
    case Opcode::Concat: return Metamethod::Concat;
    case Opcode::Equal:
    case Opcode::JumpIfEqual: return Metamethod::Equal;
    case Opcode::Less:
    case Opcode::JumpIfLess:
    case Opcode::JumpIfGreater: return Metamethod::Less;
    case Opcode::LessEqual:
    case Opcode::JumpIfLessEqual:
    case Opcode::JumpIfGreaterEqual: return Metamethod::LessEqual;
    case Opcode::Close:
    case Opcode::Return: return Metamethod::Close;
    default: return std::nullopt;
  }
}

bool is_within(const Value* slot, const Value* first, std::size_t count) {
  return std::greater_equal<>()(slot, first) && std::less<>()(slot, first + count);
}

}  // namespace

SourceLabel label_of_source(std::string_view chunk_name) {
  SourceLabel label{};
  constexpr std::size_t kRoom = label.size() - 1;
  constexpr std::string_view kEllipsis = "...";
  char* out = label.data();
  const auto add = [&out](std::string_view text) { out = std::ranges::copy(text, out).out; };

  if (chunk_name.starts_with('=')) {
    add(chunk_name.substr(1, kRoom));
  } else if (chunk_name.starts_with('@')) {
    // The end of a path says more than its start.
    const bool fits = chunk_name.size() - 1 <= kRoom;
    if (!fits) add(kEllipsis);
    add(chunk_name.substr(fits ? 1 : chunk_name.size() - (kRoom - kEllipsis.size())));
  } else {
    constexpr std::string_view kOpen = "[string \"";
    constexpr std::string_view kClose = "\"]";
    constexpr std::size_t kTextRoom = kRoom - kOpen.size() - kEllipsis.size() - kClose.size();
    const std::string_view line = chunk_name.substr(0, std::min(chunk_name.find('\n'), kTextRoom));
    add(kOpen);
    add(line);
    if (line.size() < chunk_name.size() || line.size() == kTextRoom) add(kEllipsis);
    add(kClose);
  }
  return label;
}

SourceLabel label_of_source(const String* chunk_name) {
  return label_of_source(chunk_name != nullptr ? chunk_name->view() : "=?");
}

VariableName name_of_operand(const Frame& frame, const Value& operand) {
  if (!frame.is_lua()) return {};
  const Prototype& prototype = frame.prototype();
  if (is_within(&operand, frame.base, prototype.register_count)) {
    return name_of_register(prototype, prototype.index_of(frame.pc),
                            static_cast<int>(&operand - frame.base));
  }
  if (is_within(&operand, prototype.constants.data(), prototype.constants.size())) {
    return operand.is_string() ? VariableName{"constant", operand.string()->data()}
                               : VariableName{};
  }
  const std::span<Upvalue*> upvalues = frame.function().lua_function()->upvalues();
  for (std::size_t index = 0; index < upvalues.size(); ++index) {
    if (upvalues[index]->location == &operand) {
      return {"upvalue", text_or_unknown(prototype.upvalues[index].name)};
    }
  }
  return {};
}

VariableName name_of_callee(const Frame& caller) {
  if (caller.kind == FrameKind::Hook) return {"hook", "?"};
  if (caller.kind == FrameKind::Finalizer) return {"metamethod", "__gc"};
  if (!caller.is_lua()) return {};

  const Prototype& prototype = caller.prototype();
  const BaseInstruction instruction = prototype.base_of(caller.pc);
  if (instruction.op == Opcode::Call || instruction.op == Opcode::TailCall) {
    return name_of_register(prototype, prototype.index_of(caller.pc), instruction.a);
  }
  if (instruction.op == Opcode::IterateCall) return {"for iterator", "for iterator"};
  const std::optional<Metamethod> metamethod = metamethod_of(instruction.op);
  if (!metamethod.has_value()) return {};
  return {"metamethod", kMetamethodNames[static_cast<int>(*metamethod)] + std::strlen("__")};
}

}  // namespace perilune
