#include "vm/compiler/parser.h"

#include <utility>
#include <vector>

#include "vm/compiler/syntax_error.h"

namespace perilune::compiler {
namespace {

std::string quoted_token(Token token) {
  const std::string text(spelling(token));
  return token >= Token::Name ? text : '\'' + text + '\'';
}

}  // namespace

Parser::Parser(std::string_view source, SymbolTable& symbols, int nesting_limit)
    : symbols_(symbols),
      lexer_(source, symbols),
      scopes_(lexer_, symbols, arena_),
      generator_(symbols),
      environment_name_(symbols.intern("_ENV")),
      levels_left_(nesting_limit) {}

FunctionImage Parser::parse_chunk() {
  FunctionScope main;
  main.image.is_vararg = true;
  scopes_.enter_function(main);
  lexer_.advance();
  const Block body = parse_block();
  if (!at(Token::EndOfText)) fail_expected(Token::EndOfText);
  scopes_.leave_function();
  generator_.generate(main.image, nullptr, body, body.last_line);
  return std::move(main.image);
}

void Parser::expect_closing(Token closer, Token opener, int opener_line) {
  if (accept(closer)) return;
  if (opener_line == lexer_.line()) fail_expected(closer);
  lexer_.fail_near_token(quoted_token(closer) + " expected (to close " + quoted_token(opener) +
                         " at line " + std::to_string(opener_line) + ")");
}

Symbol* Parser::expect_name() {
  Symbol* const name = lexer_.symbol();
  expect(Token::Name);
  return name;
}

void Parser::fail_expected(Token token) const {
  lexer_.fail_near_token(quoted_token(token) + " expected");
}

// Syntax levels share their limit, and so their message, with nested C calls.
void Parser::enter_level() {
  if (--levels_left_ <= 0) throw SyntaxError{kNoLine, "C stack overflow"};
}

Expression* Parser::parse_function(int line, bool is_method) {
  const Arena::Mark mark = arena_.mark();
  FunctionScope function;
  function.image.first_line = line;
  scopes_.enter_function(function);
  const BlockScope scope = scopes_.enter_block();
  const Variable* const parameters = parse_parameters(is_method);
  const Block body = parse_block();
  function.image.last_line = lexer_.line();
  expect_closing(Token::End, Token::Function, line);
  scopes_.leave_block(scope);
  scopes_.leave_function();
  generator_.generate(function.image, parameters, body, function.image.last_line);
  arena_.rewind(mark);

  auto& siblings = scopes_.function().image.children;
  auto* const closure = make_expression<FunctionExpression>(ExpressionKind::Function);
  closure->child = static_cast<std::int32_t>(siblings.size());
  siblings.push_back(std::move(function.image));
  return closure;
}

Variable* Parser::parse_parameters(bool is_method) {
  FunctionImage& image = scopes_.function().image;
  ListBuilder<Variable> parameters;
  expect(Token::OpenParenthesis);
  if (is_method) parameters.append(scopes_.declare(symbols_.intern("self")));
  if (!at(Token::CloseParenthesis)) {
    do {
      image.is_vararg = accept(Token::Ellipsis);
      if (image.is_vararg) break;
      if (!at(Token::Name)) lexer_.fail_near_token("<name> or '...' expected");
      parameters.append(scopes_.declare(expect_name()));
    } while (accept(Token::Comma));
  }
  expect(Token::CloseParenthesis);
  scopes_.activate(parameters.first);
  image.parameter_count = static_cast<std::uint8_t>(parameters.size);
  return parameters.first;
}

// If `value` defines a function, profiles will call it `name`.
void Parser::name_function(const Expression& value, Symbol* name) {
  if (value.kind != ExpressionKind::Function) return;
  scopes_.function().image.children[as<FunctionExpression>(value).child].name =
      symbols_.id_of(name);
}

// The name is as much of the target's end as is a path of names: `b.c` for `a[i].b.c`.
void Parser::name_function(const Expression& value, const Expression& target, bool is_method) {
  if (value.kind != ExpressionKind::Function) return;
  std::vector<Symbol*> path;
  const Expression* part = &target;
  for (; part->kind == ExpressionKind::Index; part = as<Link>(*part).left) {
    const Expression& key = *as<Link>(*part).right;
    if (key.kind != ExpressionKind::String) break;
    path.push_back(as<Literal>(key).string);
  }
  if (part->is_variable()) {
    Symbol* const root = as<VariableUse>(*part).variable->name;
    if (root != environment_name_) path.push_back(root);
  }
  if (path.empty()) return;

  std::string name(path.back()->text);
  for (path.pop_back(); !path.empty(); path.pop_back()) {
    name.push_back(is_method && path.size() == 1 ? ':' : '.');
    name.append(path.back()->text);
  }
  name_function(value, symbols_.intern_copy(name));
}

}  // namespace perilune::compiler
