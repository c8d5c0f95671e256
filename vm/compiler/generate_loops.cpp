// The generator's loops.
#include "vm/compiler/generator.h"

namespace perilune::compiler {
namespace {

constexpr int kIteratorValues = 4;
// The iterator is called in place, with its two arguments.
constexpr int kIteratorCallSize = 3;

}  // namespace

void Generator::generate_loop(const Statement& statement) {
  Loop loop{loop_, variable_count(), {}};
  loop_ = &loop;
  switch (statement.kind) {
    case StatementKind::While: generate_while(as<BlockStatement>(statement)); break;
    case StatementKind::Repeat: generate_repeat(as<BlockStatement>(statement)); break;
    case StatementKind::NumericFor: generate_numeric_for(as<ForStatement>(statement)); break;
    default: generate_generic_for(as<ForStatement>(statement));
  }
  loop_ = loop.outer;
}

// Testing at the bottom saves a jump in each iteration. A line hook fires on each new line and each
// backward jump, so the layout depends on which lines the condition and the body share.
void Generator::generate_while(const BlockStatement& loop) {
  const Expression& condition = *loop.condition;
  const Block& body = loop.body;
  const int line = condition.use_line;
  const bool may_invert = !condition.is_literal() && body.first != nullptr;
  JumpTarget test;
  JumpTarget start;

  if (may_invert && body.last_line == loop.line) {
    code_.emit_jump({Opcode::Jump}, test, line);
    code_.bind(start);
    generate_block(body);
    code_.bind(test);
    jump_if(condition, true, start, line);
    return code_.bind(loop_->exit);
  }

  code_.bind(test);
  jump_if(condition, false, loop_->exit, line);
  code_.bind(start);
  generate_block(body);
  if (may_invert && code_.position() > start.position && code_.line_at(start.position) > line) {
    // The body's last line, such as an inner `end`, is reported to a path that falls through it.
    if (code_.line_at(code_.position() - 1) != body.last_line) {
      JumpTarget next;
      code_.emit_jump({Opcode::Jump}, next, body.last_line);
      code_.bind(next);
    }
    jump_if(condition, true, start, line);
  } else {
    code_.emit_jump({Opcode::Jump}, test, body.last_line);
  }
  code_.bind(loop_->exit);
}

void Generator::generate_repeat(const BlockStatement& loop) {
  const int registers = variable_count();
  JumpTarget start;
  code_.bind(start);
  generate_statements(loop.body);
  if (needs_close(registers)) {
    JumpTarget done;
    jump_if(*loop.condition, true, done, loop.line);
    code_.emit({Opcode::Close, registers}, loop.line);
    code_.emit_jump({Opcode::Jump}, start, loop.line);
    code_.bind(done);
  } else {
    jump_if(*loop.condition, false, start, loop.line);
  }
  leave_scope(registers, loop.line);
  code_.bind(loop_->exit);
}

void Generator::generate_numeric_for(const ForStatement& loop) {
  const int base = code_.top();
  const Expression& step = *loop.values->next->next;
  const bool steps_by_one = step.kind == ExpressionKind::Integer && as<Literal>(step).integer == 1;
  for (const Expression* value = loop.values; value != nullptr; value = value->next) push(*value);
  activate(loop.state);
  const int results_end = code_.top() + 1;

  JumpTarget start;
  code_.emit_jump({Opcode::ForPrepare, base, 0, 0, steps_by_one}, loop_->exit, loop.do_line,
                  results_end);
  generate_for_body(loop, start);
  code_.emit_jump({Opcode::ForLoop, base, 0, 0, steps_by_one}, start, loop.line, results_end);
  deactivate(base);
  code_.bind(loop_->exit);
}

void Generator::generate_generic_for(const ForStatement& loop) {
  const int base = code_.top();
  const Expression* last_value = loop.values;
  while (last_value->next != nullptr) last_value = last_value->next;
  push_adjusted(loop.values, kIteratorValues, last_value->use_line);
  activate(loop.state);
  code_.require_registers(code_.top() + kIteratorCallSize, loop.line);
  // `break` lands on the instruction that closes the loop's own closing value.
  loop_->registers = variable_count();

  int results = 0;
  for (const Variable* variable = loop.variables; variable != nullptr; variable = variable->next) {
    ++results;
  }
  JumpTarget start;
  JumpTarget call;
  code_.emit_jump({Opcode::IteratePrepare, base}, call, loop.do_line);
  generate_for_body(loop, start);
  code_.bind(call);
  code_.emit({Opcode::IterateCall, base, results}, loop.line, code_.top() + results);
  code_.emit_jump({Opcode::IterateLoop, base}, start, loop.line, code_.top() + results);
  code_.bind(loop_->exit);
  leave_scope(base, loop.end_line);
}

void Generator::generate_for_body(const ForStatement& loop, JumpTarget& start) {
  const int registers = variable_count();
  code_.bind(start);
  activate(loop.variables);
  generate_statements(loop.body);
  leave_scope(registers, loop.body.last_line);
}

}  // namespace perilune::compiler
