#include "vm/compiler/generator.h"

namespace perilune::compiler {
namespace {

// The number of expressions in the list if they are variables in consecutive registers, or else 0.
int consecutive_locals(const Expression& first, int line) {
  int count = 0;
  for (const Expression* value = &first; value != nullptr; value = value->next, ++count) {
    if (value->kind != ExpressionKind::Local || value->line != line ||
        as<VariableUse>(*value).index != as<VariableUse>(first).index + count) {
      return 0;
    }
  }
  return count;
}

// The `break` or `goto` that is all of a branch, if a line hook would not miss it. Stock Lua
// reports no line for such a `break`.
const GotoStatement* only_jump(const BlockStatement& branch) {
  const Statement* const statement = branch.body.first;
  if (statement == nullptr || statement->next != nullptr) return nullptr;
  const bool is_unseen =
      statement->kind == StatementKind::Break ||
      (statement->kind == StatementKind::Goto && statement->line == branch.condition->use_line);
  return is_unseen ? &as<GotoStatement>(*statement) : nullptr;
}

}  // namespace

Generator::Generator(SymbolTable& symbols)
    : symbols_(symbols), code_(symbols), environment_name_(symbols.intern("_ENV")) {}

void Generator::generate(FunctionImage& image, const Variable* parameters, const Block& body,
                         int last_line) {
  activate(parameters);
  generate_statements(body);
  emit_return(code_.top(), 0, last_line);
  deactivate(0);
  code_.finish(image);
}

// Whether leaving the scope of all variables but the first `registers` has any to close.
bool Generator::needs_close(int registers) const {
  return !variables_.empty() && variables_.back().last_open >= registers;
}

void Generator::activate(const Variable* list) {
  for (const Variable* variable = list; variable != nullptr; variable = variable->next) {
    if (variable->value != nullptr) continue;
    ActiveVariable active = variables_.empty() ? ActiveVariable() : variables_.back();
    active.local = code_.begin_local(variable->name);
    if (variable->attribute == Attribute::Close) active.in_close_scope = true;
    if (variable->attribute == Attribute::Close || variable->is_captured) {
      active.last_open = variable->home;
    }
    variables_.push_back(active);
  }
  code_.set_top(variable_count());
}

void Generator::deactivate(int registers) {
  for (; variable_count() > registers; variables_.pop_back()) {
    code_.end_local(variables_.back().local);
  }
  code_.set_top(registers);
}

void Generator::leave_scope(int registers, int line) {
  const bool closes = needs_close(registers);
  const int live = variable_count();
  deactivate(registers);
  if (closes) code_.emit({Opcode::Close, registers}, line, live);
}

// The caller ends the scope of the block's variables.
void Generator::generate_statements(const Block& block) {
  const int registers = variable_count();
  for (Statement* statement = block.first; statement != nullptr; statement = statement->next) {
    // A jump to the block's end may skip declarations, so their registers must be dead by then.
    if (statement->kind == StatementKind::Label && as<LabelStatement>(*statement).ends_block) {
      leave_scope(registers, block.last_line);
    }
    generate_statement(*statement);
    code_.set_top(variable_count());
  }
}

void Generator::generate_block(const Block& block) {
  const int registers = variable_count();
  generate_statements(block);
  leave_scope(registers, block.last_line);
}

void Generator::generate_statement(Statement& statement) {
  switch (statement.kind) {
    case StatementKind::Call: return evaluate_many(*as<SimpleStatement>(statement).values, 0);
    case StatementKind::Assign: return generate_assignment(as<SimpleStatement>(statement));
    case StatementKind::Local:
    case StatementKind::LocalFunction: return generate_local(as<SimpleStatement>(statement));
    case StatementKind::Return: return generate_return(as<SimpleStatement>(statement));
    case StatementKind::Do: return generate_block(as<BlockStatement>(statement).body);
    case StatementKind::If: return generate_if(as<BlockStatement>(statement));
    case StatementKind::While:
    case StatementKind::Repeat:
    case StatementKind::NumericFor:
    case StatementKind::GenericFor: return generate_loop(statement);
    case StatementKind::Label: return code_.bind(static_cast<LabelStatement&>(statement).target);
    case StatementKind::Break:
    case StatementKind::Goto: {
      const auto& jump = as<GotoStatement>(statement);
      const int registers = jump_registers(jump);
      if (needs_close(registers)) code_.emit({Opcode::Close, registers}, jump.line);
      return code_.emit_jump({Opcode::Jump}, jump_target(jump), jump.line);
    }
  }
}

void Generator::generate_return(const SimpleStatement& statement) {
  const Expression* const first = statement.values;
  const int base = code_.top();
  const int line = statement.line;
  if (first == nullptr) return emit_return(base, 0, line);

  if (first->next == nullptr && !first->has_many_values()) {
    return emit_return(push_unless_local(*first), 1, line);
  }
  const bool in_close_scope = !variables_.empty() && variables_.back().in_close_scope;
  if (first->next == nullptr && first->kind == ExpressionKind::Call && !in_close_scope) {
    begin_link(as<Link>(*first));
    emit_call(as<Call>(*first), base, Opcode::TailCall, kMultiple);
    return emit_return(base, kMultiple, line);
  }
  // A closing method could assign to variables that are being returned.
  if (const int count = consecutive_locals(*first, line); count > 0 && !in_close_scope) {
    return emit_return(as<VariableUse>(*first).index, count, line);
  }
  emit_return(base, push_list(first), line);
}

void Generator::emit_return(int first, std::int32_t count, int line) {
  code_.emit({Opcode::Return, first, count, 0, needs_close(0)}, line);
}

void Generator::generate_if(const BlockStatement& first) {
  JumpTarget end;
  for (const BlockStatement* branch = &first; branch != nullptr; branch = branch->otherwise) {
    const Expression* const condition = branch->condition;
    if (condition == nullptr) {
      generate_block(branch->body);
      break;
    }
    const GotoStatement* const jump = only_jump(*branch);
    if (jump != nullptr && !needs_close(jump_registers(*jump))) {
      jump_if(*condition, true, jump_target(*jump), condition->use_line);
      continue;
    }
    JumpTarget otherwise;
    jump_if(*condition, false, otherwise, condition->use_line);
    generate_block(branch->body);
    if (branch->otherwise != nullptr) code_.emit_jump({Opcode::Jump}, end, branch->body.last_line);
    code_.bind(otherwise);
  }
  code_.bind(end);
}

// How many variables are in scope where the jump lands.
int Generator::jump_registers(const GotoStatement& jump) const {
  return jump.kind == StatementKind::Break ? loop_->registers : jump.label->registers;
}

JumpTarget& Generator::jump_target(const GotoStatement& jump) {
  return jump.kind == StatementKind::Break ? loop_->exit : jump.label->target;
}

}  // namespace perilune::compiler
