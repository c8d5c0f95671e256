#include "profiler/native/unwinder.h"

#include <utility>

#include "profiler/native/dwarf_expression.h"

namespace perilune::profiler {

std::uint32_t Unwinder::number_of_object_at(std::uintptr_t address) {
  for (std::uint32_t i = 0; i < object_count_; ++i) {
    if (is_in_this_walk_[i] && objects_[i].holds(address)) return i;
  }
  LoadedObject found;
  if (!finder_.find(address, memory_, found)) return MachineFrame::kGeneratedCode;
  const auto is_same = [&](const LoadedObject& known) {
    return known.start == found.start && known.end == found.end &&
           known.unwind_index == found.unwind_index && known.version == found.version;
  };
  std::uint32_t number = 0;
  while (number < object_count_ && !is_same(objects_[number])) ++number;
  if (number == kMostObjects) return MachineFrame::kUnknownObject;
  if (number == object_count_) objects_[object_count_++] = found;
  is_in_this_walk_[number] = true;
  return number;
}

std::optional<FrameRules> Unwinder::rules_at(const LoadedObject& object,
                                             std::uintptr_t instruction) {
  const std::uintptr_t within = instruction - object.start;
  KnownRules& known = known_rules_[(within ^ (within / kKnownRules)) % kKnownRules];
  if (known.instruction == within && known.file == object.version) return known.rules;
  const std::optional<FrameRules> rules = find_frame_rules(memory_, object, instruction);
  if (rules && object.version) known = {*object.version, within, *rules};
  return rules;
}

std::optional<std::uintptr_t> Unwinder::apply(UnwindRule rule, const LoadedObject& object,
                                              const MachineState& state, std::uintptr_t frame) {
  using enum UnwindRule::Kind;
  const auto value = static_cast<std::uintptr_t>(rule.value);
  switch (rule.kind) {
    case SavedAtOffset: return memory_.read<std::uintptr_t>(frame + value);
    case IsOffset: return frame + value;
    case IsRegisterPlusOffset: return state.registers[rule.base] + value;
    case IsExpression: return evaluate_expression(memory_, object.start + value, state, frame);
    case SavedAtExpression: {
      const auto place = evaluate_expression(memory_, object.start + value, state, frame);
      return place ? memory_.read<std::uintptr_t>(*place) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

bool Unwinder::step_to_caller(const FrameRules& rules, const LoadedObject& object,
                              MachineState& state) {
  const std::optional<std::uintptr_t> frame = apply(rules.frame, object, state, 0);
  if (!frame) return false;
  MachineState caller = state;
  caller.registers[MachineState::kStackPointer] = *frame;
  for (std::size_t i = 0; i < MachineState::kRegisters; ++i) {
    if (rules.registers[i].kind == UnwindRule::Kind::Unchanged) continue;
    caller.registers[i] = apply(rules.registers[i], object, state, *frame).value_or(0);
  }
  caller.instruction = caller.registers[rules.return_register] & MachineState::kAddressBits;
  const bool has_moved = caller.instruction != state.instruction ||
                         *frame != state.registers[MachineState::kStackPointer];
  state = caller;
  return has_moved && state.instruction != 0;
}

void Unwinder::walk(MachineState state, MachineStack& stack) {
  memory_.start_afresh();
  is_in_this_walk_.fill(false);
  stack.size = 0;
  stack.is_whole = false;
  for (bool was_interrupted = true; stack.size < MachineStack::kMostFrames;) {
    // A return address may already lie in the next function.
    const std::uintptr_t instruction = state.instruction - (was_interrupted ? 0 : 1);
    MachineFrame& frame = stack.room[stack.size++];
    frame = {number_of_object_at(instruction), 0};
    const LoadedObject* object = object_of(frame);
    if (object == nullptr) return;
    const std::optional<FrameRules> rules = rules_at(*object, instruction);
    frame.function =
        rules ? rules->function : static_cast<std::uint32_t>(instruction - object->start);
    if (!rules) return;
    stack.is_whole = rules->registers[rules->return_register].kind == UnwindRule::Kind::Undefined;
    if (stack.is_whole || !step_to_caller(*rules, *object, state)) return;
    was_interrupted = rules->is_signal_frame;
  }
}

void Unwinder::walk_from_here(MachineStack& stack) {
  std::pair task(this, &stack);
  MachineState::of_this_thread(
      [](const MachineState& state, void* argument) {
        const auto [unwinder, result] = *static_cast<decltype(task)*>(argument);
        unwinder->walk(state, *result);
      },
      &task);
}

}  // namespace perilune::profiler
