// Recursive descent over the grammar of the reference manual, with operators by precedence. Each
// function's tree goes to the generator when its `end` is read, and is then dropped, so memory
// follows the largest function and not the chunk.
#pragma once

#include <string>
#include <string_view>

#include "vm/compiler/ast.h"
#include "vm/compiler/generator.h"
#include "vm/compiler/lexer.h"
#include "vm/compiler/scopes.h"

namespace perilune::compiler {

class Parser {
 public:
  Parser(std::string_view source, SymbolTable& symbols, int nesting_limit);

  // Throws SyntaxError.
  FunctionImage parse_chunk();

 private:
  using ExpressionList = ListBuilder<Expression>;

  // In parser.cpp: tokens, limits and functions.
  bool at(Token token) const { return lexer_.token() == token; }
  bool accept(Token token) {
    if (!at(token)) return false;
    lexer_.advance();
    return true;
  }
  void expect(Token token) {
    if (!accept(token)) fail_expected(token);
  }
  void expect_closing(Token closer, Token opener, int opener_line);
  Symbol* expect_name();
  [[noreturn]] void fail_expected(Token token) const;
  void enter_level();
  void leave_level() { ++levels_left_; }
  Expression* parse_function(int line, bool is_method);
  Variable* parse_parameters(bool is_method);
  void name_function(const Expression& value, Symbol* name);
  void name_function(const Expression& value, const Expression& target, bool is_method);

  // In parse_expressions.cpp.
  template <typename Node>
  Node* make_expression(ExpressionKind kind) {
    Node* const node = arena_.make<Node>();
    node->kind = kind;
    node->line = node->use_line = lexer_.previous_line();
    return node;
  }
  Literal* make_string(Symbol* string);
  Link* make_link(ExpressionKind kind, Expression* left, Expression* right);
  Expression* make_variable_use(Variable& variable);
  Expression* make_unary(Opcode op, Expression* operand, int line);
  Expression* make_binary(Token token, Expression* left, Expression* right, int line);
  Expression* make_logical(ExpressionKind kind, Expression* left, Expression* right);
  Expression* make_concat(Expression* left, Expression* right, int line);
  void mark_use(Expression* expression) const;
  Expression* parse_expression(int weaker_precedence = 0);
  ExpressionList parse_expression_list(int registers_before = 0);
  Expression* parse_operand();
  Expression* parse_literal(ExpressionKind kind);
  Expression* parse_name();
  Expression* parse_primary();
  Expression* parse_suffixed();
  Expression* parse_call(Expression* callee, Symbol* method);
  Expression* parse_table();
  Expression* pack_if_possible(Table* table, const Arena::Mark& mark);
  void parse_field(Expression* key, ExpressionList& items);

  // In parse_statements.cpp.
  template <typename Node>
  Node* make_statement(StatementKind kind) {
    Node* const node = arena_.make<Node>();
    node->kind = kind;
    node->line = lexer_.previous_line();
    return node;
  }
  bool at_block_end() const;
  Block parse_block();
  Block parse_statements(const BlockScope& scope);
  Block parse_loop_body();
  void parse_labels(ListBuilder<Statement>& statements, const BlockScope& scope);
  Statement* parse_statement();
  Statement* parse_if(int line);
  Statement* parse_while(int line);
  Statement* parse_repeat(int line);
  Statement* parse_do(int line);
  Statement* parse_for(int line);
  void parse_numeric_header(ForStatement& loop, Symbol* name);
  void parse_generic_header(ForStatement& loop, Symbol* name);
  Variable* declare_loop_state(int count);
  Statement* parse_goto();
  Statement* parse_break();
  Statement* parse_return();
  Statement* parse_function_statement(int line);
  Statement* parse_local_function();
  Statement* parse_local();
  Attribute parse_attribute();
  Statement* parse_call_or_assignment();
  void check_writable(const Expression& target, const Symbol* first_name) const;

  SymbolTable& symbols_;
  Arena arena_;
  Lexer lexer_;
  Scopes scopes_;
  Generator generator_;
  Symbol* environment_name_;
  int levels_left_;
};

}  // namespace perilune::compiler
