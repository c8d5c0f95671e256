// The parser's statements.
#include <vector>

#include "vm/compiler/parser.h"

namespace perilune::compiler {
namespace {

constexpr int kNumericStateSize = 3;
constexpr int kGenericStateSize = 4;

}  // namespace

bool Parser::at_block_end() const {
  return at(Token::End) || at(Token::Else) || at(Token::ElseIf) || at(Token::Until) ||
         at(Token::EndOfText);
}

Block Parser::parse_block() {
  const BlockScope scope = scopes_.enter_block();
  const Block block = parse_statements(scope);
  scopes_.leave_block(scope);
  return block;
}

Block Parser::parse_statements(const BlockScope& scope) {
  const int first_line = lexer_.line();
  ListBuilder<Statement> statements;
  while (!at_block_end()) {
    if (accept(Token::Semicolon)) continue;
    if (at(Token::DoubleColon)) {
      parse_labels(statements, scope);
      continue;
    }
    enter_level();
    statements.append(parse_statement());
    leave_level();
    if (statements.last->kind == StatementKind::Return) break;
  }
  return {statements.first, first_line, lexer_.previous_line()};
}

Block Parser::parse_loop_body() {
  ++scopes_.function().open_loops;
  const Block body = parse_block();
  --scopes_.function().open_loops;
  return body;
}

// Reads a whole run of labels and empty statements, to learn whether it ends the block.
void Parser::parse_labels(ListBuilder<Statement>& statements, const BlockScope& scope) {
  std::vector<LabelStatement*> run;
  while (accept(Token::DoubleColon)) {
    auto* const label = make_statement<LabelStatement>(StatementKind::Label);
    label->name = expect_name();
    expect(Token::DoubleColon);
    statements.append(label);
    run.push_back(label);
    while (at(Token::Semicolon)) lexer_.advance();
  }
  for (; !run.empty(); run.pop_back()) {
    // The condition after `until` still sees the block's variables.
    run.back()->ends_block = at_block_end() && !at(Token::Until);
    scopes_.add_label(*run.back(), scope);
  }
}

Statement* Parser::parse_statement() {
  const int line = lexer_.line();
  if (at(Token::Name)) return parse_call_or_assignment();
  if (accept(Token::Local)) return accept(Token::Function) ? parse_local_function() : parse_local();
  if (accept(Token::If)) return parse_if(line);
  if (accept(Token::Return)) return parse_return();
  if (accept(Token::Function)) return parse_function_statement(line);
  if (accept(Token::For)) return parse_for(line);
  if (accept(Token::While)) return parse_while(line);
  if (accept(Token::Break)) return parse_break();
  if (accept(Token::Do)) return parse_do(line);
  if (accept(Token::Repeat)) return parse_repeat(line);
  if (accept(Token::Goto)) return parse_goto();
  return parse_call_or_assignment();
}

Statement* Parser::parse_if(int line) {
  BlockStatement* first = nullptr;
  BlockStatement** slot = &first;
  do {
    auto* const branch = make_statement<BlockStatement>(StatementKind::If);
    branch->condition = parse_expression();
    expect(Token::Then);
    mark_use(branch->condition);
    branch->body = parse_block();
    *slot = branch;
    slot = &branch->otherwise;
  } while (accept(Token::ElseIf));
  if (accept(Token::Else)) {
    *slot = make_statement<BlockStatement>(StatementKind::If);
    (*slot)->body = parse_block();
  }
  expect_closing(Token::End, Token::If, line);
  return first;
}

Statement* Parser::parse_while(int line) {
  auto* const loop = make_statement<BlockStatement>(StatementKind::While);
  loop->condition = parse_expression();
  expect(Token::Do);
  loop->body = parse_loop_body();
  expect_closing(Token::End, Token::While, line);
  return loop;
}

Statement* Parser::parse_repeat(int line) {
  auto* const loop = make_statement<BlockStatement>(StatementKind::Repeat);
  const BlockScope scope = scopes_.enter_block();
  ++scopes_.function().open_loops;
  loop->body = parse_statements(scope);
  --scopes_.function().open_loops;
  expect_closing(Token::Until, Token::Repeat, line);
  loop->condition = parse_expression();
  loop->line = lexer_.previous_line();
  scopes_.leave_block(scope);
  return loop;
}

Statement* Parser::parse_do(int line) {
  auto* const statement = make_statement<BlockStatement>(StatementKind::Do);
  statement->body = parse_block();
  expect_closing(Token::End, Token::Do, line);
  return statement;
}

Statement* Parser::parse_for(int line) {
  auto* const loop = make_statement<ForStatement>(StatementKind::NumericFor);
  const BlockScope scope = scopes_.enter_block();
  Symbol* const name = expect_name();
  if (at(Token::Assign)) {
    parse_numeric_header(*loop, name);
  } else if (at(Token::Comma) || at(Token::In)) {
    parse_generic_header(*loop, name);
  } else {
    lexer_.fail_near_token("'=' or 'in' expected");
  }
  expect(Token::Do);
  loop->do_line = lexer_.previous_line();
  scopes_.activate(loop->state);
  scopes_.activate(loop->variables);
  loop->body = parse_loop_body();
  expect_closing(Token::End, Token::For, line);
  loop->end_line = lexer_.previous_line();
  scopes_.leave_block(scope);
  return loop;
}

void Parser::parse_numeric_header(ForStatement& loop, Symbol* name) {
  loop.state = declare_loop_state(kNumericStateSize);
  loop.variables = scopes_.declare(name);
  expect(Token::Assign);
  ExpressionList values;
  values.append(parse_expression());
  expect(Token::Comma);
  values.append(parse_expression());
  if (accept(Token::Comma)) {
    values.append(parse_expression());
  } else {
    auto* const step = make_expression<Literal>(ExpressionKind::Integer);
    step->integer = 1;
    values.append(step);
  }
  loop.values = values.first;
}

void Parser::parse_generic_header(ForStatement& loop, Symbol* name) {
  loop.kind = StatementKind::GenericFor;
  loop.state = declare_loop_state(kGenericStateSize);
  ListBuilder<Variable> variables;
  variables.append(scopes_.declare(name));
  while (accept(Token::Comma)) variables.append(scopes_.declare(expect_name()));
  loop.variables = variables.first;
  expect(Token::In);
  loop.line = lexer_.line();
  loop.values = parse_expression_list().first;
}

Variable* Parser::declare_loop_state(int count) {
  Symbol* const name = symbols_.intern("(for state)");
  ListBuilder<Variable> state;
  while (state.size < count) state.append(scopes_.declare(name));
  if (count == kGenericStateSize) state.last->attribute = Attribute::Close;
  return state.first;
}

Statement* Parser::parse_goto() {
  Symbol* const name = expect_name();
  auto* const jump = make_statement<GotoStatement>(StatementKind::Goto);
  jump->name = name;
  scopes_.add_goto(*jump);
  return jump;
}

Statement* Parser::parse_break() {
  auto* const jump = make_statement<GotoStatement>(StatementKind::Break);
  scopes_.add_break(*jump);
  return jump;
}

Statement* Parser::parse_return() {
  Expression* const values =
      at_block_end() || at(Token::Semicolon) ? nullptr : parse_expression_list().first;
  auto* const statement = make_statement<SimpleStatement>(StatementKind::Return);
  statement->values = values;
  accept(Token::Semicolon);
  return statement;
}

Statement* Parser::parse_function_statement(int line) {
  auto* const statement = make_statement<SimpleStatement>(StatementKind::Assign);
  const Symbol* const first_name = lexer_.symbol();
  Expression* target = parse_name();
  bool is_method = false;
  while (!is_method && (at(Token::Dot) || at(Token::Colon))) {
    is_method = at(Token::Colon);
    lexer_.advance();
    target = make_link(ExpressionKind::Index, target, make_string(expect_name()));
  }
  statement->targets = target;
  statement->values = parse_function(line, is_method);
  check_writable(*target, first_name);
  name_function(*statement->values, *target, is_method);
  return statement;
}

Statement* Parser::parse_local_function() {
  auto* const statement = make_statement<SimpleStatement>(StatementKind::LocalFunction);
  statement->variables = scopes_.declare(expect_name());
  scopes_.activate(statement->variables);
  statement->values = parse_function(lexer_.line(), false);
  name_function(*statement->values, statement->variables->name);
  return statement;
}

Statement* Parser::parse_local() {
  ListBuilder<Variable> variables;
  bool closes = false;
  do {
    variables.append(scopes_.declare(expect_name()));
    variables.last->attribute = parse_attribute();
    if (variables.last->attribute != Attribute::Close) continue;
    if (closes) lexer_.fail("multiple to-be-closed variables in local list");
    closes = true;
  } while (accept(Token::Comma));

  const ExpressionList values = accept(Token::Assign) ? parse_expression_list() : ExpressionList();
  if (values.size == variables.size && variables.last->attribute == Attribute::Const &&
      values.last->is_literal()) {
    variables.last->value = &as<Literal>(*values.last);
  }
  const Expression* value = values.first;
  for (const Variable* variable = variables.first; variable != nullptr && value != nullptr;
       variable = variable->next, value = value->next) {
    name_function(*value, variable->name);
  }
  scopes_.activate(variables.first);

  auto* const statement = make_statement<SimpleStatement>(StatementKind::Local);
  statement->variables = variables.first;
  statement->values = values.first;
  return statement;
}

Attribute Parser::parse_attribute() {
  if (!accept(Token::Less)) return Attribute::None;
  const std::string_view word = expect_name()->text;
  expect(Token::Greater);
  if (word == "const") return Attribute::Const;
  if (word == "close") return Attribute::Close;
  lexer_.fail(std::string("unknown attribute '").append(word) + "'");
}

Statement* Parser::parse_call_or_assignment() {
  const Symbol* first_name = lexer_.symbol();
  Expression* target = parse_suffixed();
  if (!at(Token::Assign) && !at(Token::Comma)) {
    if (!target->has_many_values()) lexer_.fail_near_token("syntax error");
    auto* const statement = make_statement<SimpleStatement>(StatementKind::Call);
    statement->values = target;
    return statement;
  }

  // Each further target counts as a syntax level, as in stock Lua.
  const int levels_left = levels_left_;
  ExpressionList targets;
  for (;;) {
    if (target->is_parenthesized || target->kind == ExpressionKind::Call) {
      lexer_.fail_near_token("syntax error");
    }
    check_writable(*target, first_name);
    targets.append(target);
    if (!accept(Token::Comma)) break;
    first_name = lexer_.symbol();
    target = parse_suffixed();
    enter_level();
  }
  expect(Token::Assign);
  Expression* const values = parse_expression_list().first;
  levels_left_ = levels_left;

  const Expression* value = values;
  for (target = targets.first; target != nullptr && value != nullptr;
       target = target->next, value = value->next) {
    name_function(*value, *target, false);
  }
  auto* const statement = make_statement<SimpleStatement>(StatementKind::Assign);
  statement->targets = targets.first;
  statement->values = values;
  return statement;
}

// A compile-time constant has become a literal by now, so its name is passed too.
void Parser::check_writable(const Expression& target, const Symbol* first_name) const {
  if (target.kind == ExpressionKind::Index) return;
  if (target.is_literal() || as<VariableUse>(target).variable->attribute != Attribute::None) {
    lexer_.fail(std::string("attempt to assign to const variable '").append(first_name->text) +
                "'");
  }
}

}  // namespace perilune::compiler
