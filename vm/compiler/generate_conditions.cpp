// The generator's conditions, and the values of `and` and `or`.
#include <utility>

#include "vm/compiler/generator.h"

namespace perilune::compiler {
namespace {

// The comparison that means the same with its operands exchanged.
Opcode mirrored(Opcode op) {
  switch (op) {
    case Opcode::JumpIfLess: return Opcode::JumpIfGreater;
    case Opcode::JumpIfLessEqual: return Opcode::JumpIfGreaterEqual;
    case Opcode::JumpIfGreater: return Opcode::JumpIfLess;
    case Opcode::JumpIfGreaterEqual: return Opcode::JumpIfLessEqual;
    default: return op;
  }
}

bool is_not(const Expression& expression) {
  return expression.kind == ExpressionKind::Unary && expression.op == Opcode::Not;
}

// The truth of an operand that ends the evaluation of `and` or `or`.
bool deciding_truth(const Expression& logical) { return logical.kind == ExpressionKind::Or; }

// False if literals keep the expression from ever having this truth.
bool may_have_truth(const Expression& expression, bool truth) {
  if (expression.is_literal()) return expression.is_false_literal() != truth;
  if (!expression.is_logical()) return true;
  for (const Expression* operand = as<Sequence>(expression).first; operand != nullptr;
       operand = operand->next) {
    const bool may_be_result = operand->next == nullptr || deciding_truth(expression) == truth;
    if (may_be_result && may_have_truth(*operand, truth)) return true;
  }
  return false;
}

}  // namespace

// Whether no other operand can be the result, as in `a and nil or b`.
bool Generator::is_last_operand(const Sequence& logical) {
  for (const Expression* operand = logical.first; operand != logical.last;
       operand = operand->next) {
    if (may_have_truth(*operand, deciding_truth(logical))) return false;
  }
  return true;
}

// Jumps if the condition's truth is `truth`, and otherwise goes on.
void Generator::jump_if(const Expression& condition, bool truth, JumpTarget& target, int line) {
  if (condition.kind == ExpressionKind::Comparison) {
    jump_if_compares(as<Link>(condition), truth, target);
  } else if (is_not(condition)) {
    jump_if(*as<Unary>(condition).operand, !truth, target, line);
  } else if (condition.is_logical()) {
    const bool deciding = deciding_truth(condition);
    JumpTarget skip;
    const Expression* operand = as<Sequence>(condition).first;
    for (; operand->next != nullptr; operand = operand->next) {
      jump_if(*operand, deciding, deciding == truth ? target : skip, operand->use_line);
    }
    jump_if(*operand, truth, target, line);
    code_.bind(skip);
  } else if (condition.is_literal()) {
    if (condition.is_false_literal() != truth) code_.emit_jump({Opcode::Jump}, target, line);
  } else {
    const int base = code_.top();
    code_.emit_jump({Opcode::JumpIf, push_unless_local(condition), 0, 0, truth}, target, line);
    code_.set_top(base);
  }
}

void Generator::jump_if_compares(const Link& comparison, bool truth, JumpTarget& target) {
  const int base = begin_link(comparison);
  Opcode op = comparison.op;
  Operand left =
      comparison.right->is_literal() ? left_register(comparison) : left_operand(comparison);
  Operand right = push_operand(*comparison.right);
  if (is_constant_operand(left)) {
    std::swap(left, right);
    op = mirrored(op);
  }
  code_.emit_jump({op, left, right, 0, truth != comparison.is_negated}, target, comparison.line);
  code_.set_top(base);
}

void Generator::evaluate_logical(const Sequence& logical, int target) {
  Exits exits;
  exits.target = target;
  const Expression* operand = &logical;
  while (operand->is_logical()) {
    const bool deciding = deciding_truth(*operand);
    for (operand = as<Sequence>(*operand).first; operand->next != nullptr;
         operand = operand->next) {
      exit_if(*operand, deciding, exits);
    }
  }
  evaluate(*operand, target);

  for (const bool value : {false, true}) {
    JumpTarget& exit = exits.with_boolean[value ? 1 : 0];
    if (exit.last_jump == JumpTarget::kNone) continue;
    code_.emit_jump({Opcode::Jump}, exits.done, logical.use_line, target + 1);
    code_.bind(exit);
    code_.emit_value({Opcode::LoadConstant, target, code_.boolean_constant(value)},
                     logical.use_line);
  }
  code_.bind(exits.done);
}

// If the expression's truth is `truth`, makes it the result. Otherwise goes on, without its value.
void Generator::exit_if(const Expression& expression, bool truth, Exits& exits) {
  const int line = expression.use_line;
  const int target = exits.target;
  if (expression.kind == ExpressionKind::Comparison || is_not(expression)) {
    jump_if(expression, truth, exits.with_boolean[truth ? 1 : 0], line);
  } else if (expression.is_logical()) {
    JumpTarget skip;
    for (const Expression* operand = as<Sequence>(expression).first; operand != nullptr;
         operand = operand->next) {
      if (operand->next == nullptr || deciding_truth(expression) == truth) {
        exit_if(*operand, truth, exits);
      } else {
        jump_if(*operand, !truth, skip, operand->use_line);
      }
    }
    code_.bind(skip);
  } else if (expression.is_literal()) {
    if (expression.is_false_literal() == truth) return;
    evaluate(expression, target);
    code_.emit_jump({Opcode::Jump}, exits.done, line, target + 1);
  } else {
    const int base = code_.top();
    const int source = push_unless_local(expression);
    if (source == target) {
      code_.emit_jump({Opcode::JumpIf, source, 0, 0, truth}, exits.done, line);
    } else {
      code_.emit_jump({Opcode::MoveAndJumpIf, target, source, 0, truth}, exits.done, line,
                      target + 1);
    }
    code_.set_top(base);
  }
}

}  // namespace perilune::compiler
