// The parser's expressions.
#include <array>

#include "vm/compiler/constant_folding.h"
#include "vm/compiler/parser.h"
#include "vm/compiler/syntax_error.h"
#include "vm/compiler/table_packing.h"

namespace perilune::compiler {
namespace {

struct BinaryOperator {
  std::uint8_t precedence = 0;  // 0 for a token that is no binary operator
  ExpressionKind kind = ExpressionKind::Arithmetic;
  Opcode op = Opcode::Move;
  bool groups_right = false;
};

constexpr int kUnaryPrecedence = 11;

// A function whose constructors have more keys and values than this is taken to be data. Until
// then they stay instructions, which are quicker to run again and which line hooks can see.
constexpr std::size_t kMaxUnpackedValues = 20'000;

constexpr auto kBinaryOperators = [] {
  using enum ExpressionKind;
  std::array<BinaryOperator, kTokenCount> table{};
  const auto entry = [&](Token token) -> auto& { return table[static_cast<std::size_t>(token)]; };
  entry(Token::Or) = {1, Or};
  entry(Token::And) = {2, And};
  entry(Token::Equal) = {3, Comparison, Opcode::JumpIfEqual};
  entry(Token::NotEqual) = {3, Comparison, Opcode::JumpIfEqual};
  entry(Token::Less) = {3, Comparison, Opcode::JumpIfLess};
  entry(Token::LessEqual) = {3, Comparison, Opcode::JumpIfLessEqual};
  entry(Token::Greater) = {3, Comparison, Opcode::JumpIfGreater};
  entry(Token::GreaterEqual) = {3, Comparison, Opcode::JumpIfGreaterEqual};
  entry(Token::Bar) = {4, Arithmetic, Opcode::BitOr};
  entry(Token::Tilde) = {5, Arithmetic, Opcode::BitXor};
  entry(Token::Ampersand) = {6, Arithmetic, Opcode::BitAnd};
  entry(Token::ShiftLeft) = {7, Arithmetic, Opcode::ShiftLeft};
  entry(Token::ShiftRight) = {7, Arithmetic, Opcode::ShiftRight};
  entry(Token::Concat) = {8, Concat, Opcode::Concat, true};
  entry(Token::Plus) = {9, Arithmetic, Opcode::Add};
  entry(Token::Minus) = {9, Arithmetic, Opcode::Subtract};
  entry(Token::Star) = {10, Arithmetic, Opcode::Multiply};
  entry(Token::Slash) = {10, Arithmetic, Opcode::Divide};
  entry(Token::DoubleSlash) = {10, Arithmetic, Opcode::FloorDivide};
  entry(Token::Percent) = {10, Arithmetic, Opcode::Modulo};
  entry(Token::Caret) = {12, Arithmetic, Opcode::Power, true};
  return table;
}();

const BinaryOperator& binary_operator(Token token) {
  return kBinaryOperators[static_cast<std::size_t>(token)];
}

Opcode unary_opcode(Token token) {
  switch (token) {
    case Token::Minus: return Opcode::Negate;
    case Token::Tilde: return Opcode::BitNot;
    case Token::Hash: return Opcode::Length;
    default: return Opcode::Not;
  }
}

}  // namespace

Literal* Parser::make_string(Symbol* string) {
  auto* const literal = make_expression<Literal>(ExpressionKind::String);
  literal->string = string;
  return literal;
}

Link* Parser::make_link(ExpressionKind kind, Expression* left, Expression* right) {
  auto* const link = make_expression<Link>(kind);
  link->left = left;
  link->right = right;
  return link;
}

Expression* Parser::make_variable_use(Variable& variable) {
  if (variable.value != nullptr) {
    auto* const literal = arena_.make<Literal>();
    *literal = *variable.value;
    literal->line = literal->use_line = lexer_.previous_line();
    literal->is_parenthesized = false;
    return literal;
  }
  const bool is_local = variable.function_depth == scopes_.function().depth;
  auto* const use =
      make_expression<VariableUse>(is_local ? ExpressionKind::Local : ExpressionKind::Upvalue);
  use->variable = &variable;
  use->index = is_local ? variable.home : scopes_.upvalue_index(variable);
  return use;
}

Expression* Parser::make_unary(Opcode op, Expression* operand, int line) {
  if (operand->is_literal() && fold_unary(op, static_cast<Literal&>(*operand))) return operand;
  auto* const unary = make_expression<Unary>(ExpressionKind::Unary);
  unary->op = op;
  unary->operand = operand;
  unary->line = op == Opcode::Not ? unary->line : line;
  return unary;
}

Expression* Parser::make_binary(Token token, Expression* left, Expression* right, int line) {
  const BinaryOperator& binary = binary_operator(token);
  if (binary.kind == ExpressionKind::Concat) return make_concat(left, right, line);
  if (binary.kind == ExpressionKind::And || binary.kind == ExpressionKind::Or) {
    return make_logical(binary.kind, left, right);
  }
  const bool is_arithmetic = binary.kind == ExpressionKind::Arithmetic;
  if (is_arithmetic && left->is_literal() && right->is_literal() &&
      fold_arithmetic(binary.op, static_cast<Literal&>(*left), as<Literal>(*right))) {
    mark_use(left);
    return left;
  }
  Link* const link = make_link(binary.kind, left, right);
  link->op = binary.op;
  link->is_negated = token == Token::NotEqual;
  if (is_arithmetic) link->line = line;
  return link;
}

Expression* Parser::make_logical(ExpressionKind kind, Expression* left, Expression* right) {
  // The right operand is read where it ends, as if in parentheses, however late its value is used.
  if (right->kind == ExpressionKind::Upvalue || right->kind == ExpressionKind::Index) {
    mark_use(right);
    right->is_parenthesized = true;
  }
  if (left->is_literal() && left->is_false_literal() == (kind == ExpressionKind::Or)) {
    if (right->has_many_values()) right->is_parenthesized = true;
    return right;
  }
  auto* sequence = static_cast<Sequence*>(left->kind == kind ? left : nullptr);
  if (sequence == nullptr) {
    sequence = make_expression<Sequence>(kind);
    sequence->first = sequence->last = left;
  }
  sequence->last->next = right;
  sequence->last = right;
  sequence->use_line = lexer_.previous_line();
  return sequence;
}

Expression* Parser::make_concat(Expression* left, Expression* right, int line) {
  auto* sequence = static_cast<Sequence*>(right->kind == ExpressionKind::Concat ? right : nullptr);
  if (sequence == nullptr) {
    sequence = make_expression<Sequence>(ExpressionKind::Concat);
    sequence->first = sequence->last = right;
    sequence->line = line;
  }
  left->next = sequence->first;
  sequence->first = left;
  return sequence;
}

// Says that the expression's value is taken here. Stock Lua reads a variable or field, or loads a
// literal, only then: in `a.b \n + c`, a missing `a` is reported on the second line.
void Parser::mark_use(Expression* expression) const {
  const int line = lexer_.previous_line();
  if (expression->use_line == line) return;
  while (expression->is_logical()) {
    expression->use_line = line;
    expression = static_cast<Sequence*>(expression)->last;
  }
  expression->use_line = line;
  const ExpressionKind kind = expression->kind;
  const bool is_read = kind == ExpressionKind::Upvalue || kind == ExpressionKind::Index;
  if (kind <= ExpressionKind::Local || (is_read && !expression->is_parenthesized)) {
    expression->line = line;
  }
}

// Reads the operators that bind more tightly than `weaker_precedence`.
Expression* Parser::parse_expression(int weaker_precedence) {
  enter_level();
  Expression* left = parse_operand();
  while (binary_operator(lexer_.token()).precedence > weaker_precedence) {
    const Token token = lexer_.token();
    const BinaryOperator& binary = binary_operator(token);
    const int line = lexer_.line();
    lexer_.advance();
    mark_use(left);
    Expression* const right = parse_expression(binary.precedence - (binary.groups_right ? 1 : 0));
    left = make_binary(token, left, right, line);
  }
  leave_level();
  return left;
}

// A list that can't fit is refused here, where the message can quote the token.
Parser::ExpressionList Parser::parse_expression_list(int registers_before) {
  const int room = kMaxRegisters - scopes_.function().registers - registers_before;
  ExpressionList list;
  for (bool more = true; more;) {
    list.append(parse_expression());
    more = accept(Token::Comma);
    mark_use(list.last);
    if (list.size >= room + (more || !list.last->has_many_values() ? 0 : 1)) {
      lexer_.fail_near_token(kTooManyRegisters);
    }
  }
  return list;
}

Expression* Parser::parse_operand() {
  switch (lexer_.token()) {
    case Token::Nil: return parse_literal(ExpressionKind::Nil);
    case Token::False: return parse_literal(ExpressionKind::False);
    case Token::True: return parse_literal(ExpressionKind::True);
    case Token::Integer: return parse_literal(ExpressionKind::Integer);
    case Token::Float: return parse_literal(ExpressionKind::Float);
    case Token::String: return parse_literal(ExpressionKind::String);
    case Token::OpenBrace: return parse_table();
    case Token::Function: lexer_.advance(); return parse_function(lexer_.line(), false);
    case Token::Ellipsis: {
      if (!scopes_.function().image.is_vararg) {
        lexer_.fail_near_token("cannot use '...' outside a vararg function");
      }
      auto* const vararg = make_expression<Expression>(ExpressionKind::Vararg);
      lexer_.advance();
      mark_use(vararg);
      return vararg;
    }
    case Token::Minus:
    case Token::Tilde:
    case Token::Hash:
    case Token::Not: {
      const Opcode op = unary_opcode(lexer_.token());
      const int line = lexer_.line();
      lexer_.advance();
      return make_unary(op, parse_expression(kUnaryPrecedence), line);
    }
    default: return parse_suffixed();
  }
}

Expression* Parser::parse_literal(ExpressionKind kind) {
  auto* const literal = make_expression<Literal>(kind);
  literal->line = literal->use_line = lexer_.line();
  if (kind == ExpressionKind::Integer) literal->integer = lexer_.integer();
  if (kind == ExpressionKind::Float) literal->number = lexer_.number();
  if (kind == ExpressionKind::String) literal->string = lexer_.symbol();
  lexer_.advance();
  return literal;
}

Expression* Parser::parse_name() {
  Symbol* const name = expect_name();
  if (name->variable != nullptr) return make_variable_use(*name->variable);
  Expression* const environment = make_variable_use(*environment_name_->variable);
  return make_link(ExpressionKind::Index, environment, make_string(name));
}

Expression* Parser::parse_primary() {
  if (at(Token::Name)) return parse_name();
  const int line = lexer_.line();
  if (!accept(Token::OpenParenthesis)) lexer_.fail_near_token("unexpected symbol");
  Expression* const inner = parse_expression();
  expect_closing(Token::CloseParenthesis, Token::OpenParenthesis, line);
  mark_use(inner);
  inner->is_parenthesized = true;
  return inner;
}

Expression* Parser::parse_suffixed() {
  for (Expression* left = parse_primary();;) {
    switch (lexer_.token()) {
      case Token::Dot:
        lexer_.advance();
        left = make_link(ExpressionKind::Index, left, make_string(expect_name()));
        break;
      case Token::OpenBracket: {
        lexer_.advance();
        Expression* const key = parse_expression();
        expect(Token::CloseBracket);
        left = make_link(ExpressionKind::Index, left, key);
        break;
      }
      case Token::Colon: {
        lexer_.advance();
        Symbol* const method = expect_name();
        mark_use(left);
        left = parse_call(left, method);
        break;
      }
      case Token::OpenParenthesis:
      case Token::OpenBrace:
      case Token::String: left = parse_call(left, nullptr); break;
      default: return left;
    }
  }
}

Expression* Parser::parse_call(Expression* callee, Symbol* method) {
  auto* const call = make_expression<Call>(ExpressionKind::Call);
  call->left = callee;
  call->method = method;
  call->method_line = lexer_.previous_line();
  call->line = lexer_.line();
  if (at(Token::OpenBrace)) {
    call->right = parse_table();
  } else if (at(Token::String)) {
    call->right = parse_literal(ExpressionKind::String);
  } else {
    if (!accept(Token::OpenParenthesis)) lexer_.fail_near_token("function arguments expected");
    ExpressionList arguments;
    if (!at(Token::CloseParenthesis)) arguments = parse_expression_list(method != nullptr ? 2 : 1);
    expect_closing(Token::CloseParenthesis, Token::OpenParenthesis, call->line);
    if (arguments.last != nullptr) mark_use(arguments.last);
    call->right = arguments.first;
  }
  call->use_line = lexer_.previous_line();
  return call;
}

Expression* Parser::parse_table() {
  const Arena::Mark mark = arena_.mark();
  auto* const table = make_expression<Table>(ExpressionKind::Table);
  const int line = lexer_.line();
  lexer_.advance();
  ExpressionList items;
  Expression* list_item = nullptr;  // the latest item, if it has no key
  while (!at(Token::CloseBrace)) {
    if (list_item != nullptr) mark_use(list_item);
    list_item = nullptr;
    if (at(Token::Name) && lexer_.assign_follows()) {
      parse_field(make_string(expect_name()), items);
    } else if (accept(Token::OpenBracket)) {
      Expression* const key = parse_expression();
      expect(Token::CloseBracket);
      parse_field(key, items);
    } else {
      list_item = parse_expression();
      items.append(list_item);
    }
    if (!accept(Token::Comma) && !accept(Token::Semicolon)) break;
  }
  expect_closing(Token::CloseBrace, Token::OpenBrace, line);
  if (list_item != nullptr) mark_use(list_item);
  table->first = items.first;
  table->last = items.last;
  table->last_line = table->use_line = lexer_.previous_line();

  FunctionScope& function = scopes_.function();
  function.constructor_values += items.size;
  const bool is_data = function.constructor_values > kMaxUnpackedValues && function.open_loops == 0;
  return is_data ? pack_if_possible(table, mark) : table;
}

// All that the arena holds from `mark` on is the table's.
Expression* Parser::pack_if_possible(Table* table, const Arena::Mark& mark) {
  const std::optional<std::string> bytes = pack_table(*table);
  if (!bytes.has_value()) return table;
  const int line = table->line;
  arena_.rewind(mark);
  auto* const packed = make_expression<PackedTable>(ExpressionKind::PackedTable);
  auto* const copy = static_cast<char*>(arena_.allocate(bytes->size()));
  packed->bytes = {copy, bytes->copy(copy, bytes->size())};
  packed->line = line;
  return packed;
}

void Parser::parse_field(Expression* key, ExpressionList& items) {
  expect(Token::Assign);
  Expression* const value = parse_expression();
  if (key->kind == ExpressionKind::String) name_function(*value, as<Literal>(*key).string);
  key->is_key = true;
  items.append(key);
  items.append(value);
}

}  // namespace perilune::compiler
