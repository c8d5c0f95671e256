// The generator's declarations and assignments.
#include "vm/compiler/generator.h"

namespace perilune::compiler {

void Generator::generate_local(const SimpleStatement& statement) {
  int count = 0;
  const Variable* last = nullptr;
  const Variable* to_close = nullptr;
  for (const Variable* variable = statement.variables; variable != nullptr;
       variable = variable->next, ++count) {
    if (variable->attribute == Attribute::Close) to_close = variable;
    last = variable;
  }
  if (last->value == nullptr) {
    push_adjusted(statement.values, count, statement.line);
  } else {
    for (const Expression* value = statement.values; value->next != nullptr; value = value->next) {
      push(*value);
    }
  }
  activate(statement.variables);
  if (to_close != nullptr) code_.emit({Opcode::MarkToClose, to_close->home}, statement.line);
}

// Tables and keys are evaluated from left to right, then the values, and the stores run from right
// to left. The manual leaves this order open, but programs lean on it.
void Generator::generate_assignment(const SimpleStatement& statement) {
  const int line = statement.line;
  const std::size_t floor = assignments_.size();
  const Expression* target = statement.targets;
  const Expression* value = statement.values;
  if (target->next == nullptr && value->next == nullptr) {
    return assign(target_place(*target), *value, line);
  }
  for (; target != nullptr; target = target->next) {
    const Place place = target_place(*target);
    assignments_.emplace_back(place, 0);
  }

  // Values wait in registers, except a literal, and the last value, which is stored first.
  std::size_t next = floor;
  for (; next + 1 < assignments_.size() && value->next != nullptr; value = value->next) {
    const bool is_constant = value->is_literal() && value->line == line &&
                             assignments_[next].first.expression->kind != ExpressionKind::Upvalue;
    const Operand operand = is_constant ? push_operand(*value) : push(*value);
    assignments_[next++].second = operand;
  }
  if (next + 1 == assignments_.size() && value->next == nullptr) {
    const Place last = assignments_.back().first;
    assignments_.pop_back();
    assign(last, *value, line);
  } else {
    int source = code_.top();
    push_adjusted(value, static_cast<int>(assignments_.size() - next), line);
    for (; next < assignments_.size(); ++next) assignments_[next].second = source++;
  }

  for (; assignments_.size() > floor; assignments_.pop_back()) {
    const auto& [place, operand] = assignments_.back();
    store(place, operand, line);
    if (!is_constant_operand(operand)) code_.set_top(operand);
  }
}

Generator::Place Generator::target_place(const Expression& target) {
  if (target.is_variable()) return {&target};
  begin_link(as<Link>(target));
  return index_place(as<Link>(target), target.next);
}

void Generator::assign(const Place& place, const Expression& value, int line) {
  const int base = code_.top();
  const Expression& target = *place.expression;
  // `function f()` makes its closure on its last line, and stores it on its first.
  const bool is_definition = value.kind == ExpressionKind::Function && value.line != line;
  if (target.kind == ExpressionKind::Local && !is_definition) {
    evaluate(value, as<VariableUse>(target).index);
  } else {
    store(place, target.is_variable() ? push_unless_local(value) : push_operand(value), line);
  }
  code_.set_top(base);
}

// An upvalue takes its value from a register only.
void Generator::store(const Place& place, Operand value, int line) {
  const Expression& target = *place.expression;
  if (target.kind == ExpressionKind::Upvalue) {
    code_.emit({Opcode::SetUpvalue, value, as<VariableUse>(target).index}, line);
  } else if (target.kind == ExpressionKind::Local) {
    const int home = as<VariableUse>(target).index;
    if (!is_constant_operand(value)) return move(home, value, line);
    code_.emit({Opcode::LoadConstant, home, constant_index(value)}, line);
  } else if (place.table_is_upvalue) {
    code_.emit({Opcode::SetUpvalueField, place.table, constant_index(place.key), value}, line);
  } else {
    name_operand(place.table, *as<Link>(target).left);
    code_.emit({Opcode::SetIndex, place.table, place.key, value}, line);
  }
}

bool Generator::is_assigned(const Expression& expression, const Expression* targets) {
  for (; targets != nullptr && expression.is_variable(); targets = targets->next) {
    if (targets->is_variable() &&
        as<VariableUse>(*targets).variable == as<VariableUse>(expression).variable) {
      return true;
    }
  }
  return false;
}

}  // namespace perilune::compiler
