// The syntax tree of one function, with its names resolved and its constants folded.
//
// A function is generated as soon as it has been parsed, when it is known which of its variables
// are captured, so a nested function appears here only as an index. Lists are linked through
// `next`. The tree is no deeper than the parser's nesting limit, except down the `left` of a Link.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/code/bytecode.h"
#include "vm/compiler/symbols.h"

namespace perilune::compiler {

// The order groups the kinds for the tests in Expression.
enum class ExpressionKind : std::uint8_t {
  // Literal
  Nil,
  False,
  True,
  Integer,
  Float,
  String,
  // VariableUse
  Local,
  Upvalue,
  // Link
  Index,
  Arithmetic,
  Comparison,
  Call,
  // Sequence
  And,
  Or,
  Concat,
  Table,

  Vararg,  // a plain Expression
  Unary,
  Function,
  PackedTable,
};

struct Expression {
  ExpressionKind kind = ExpressionKind::Nil;
  // Of an Arithmetic or Unary; for a Comparison, one of JumpIfEqual to JumpIfGreaterEqual.
  Opcode op = Opcode::Move;
  bool is_negated = false;  // a Comparison by `~=`
  bool is_parenthesized = false;
  bool is_key = false;  // in a Table: the key of the expression that follows
  // Line hooks and error messages show the line of each instruction, so these are chosen as stock
  // Lua does: `line` for the instruction that gives the value, `use_line` for one that tests or
  // moves it.
  std::int32_t line = 0;
  std::int32_t use_line = 0;
  Expression* next = nullptr;

  bool is_literal() const { return kind <= ExpressionKind::String; }
  bool is_false_literal() const { return kind <= ExpressionKind::False; }
  bool is_variable() const {
    return kind == ExpressionKind::Local || kind == ExpressionKind::Upvalue;
  }
  bool is_link() const { return kind >= ExpressionKind::Index && kind <= ExpressionKind::Call; }
  bool is_logical() const { return kind == ExpressionKind::And || kind == ExpressionKind::Or; }
  bool has_many_values() const {
    return (kind == ExpressionKind::Call || kind == ExpressionKind::Vararg) && !is_parenthesized;
  }
};

struct Literal : Expression {
  union {
    std::int64_t integer = 0;
    double number;
    Symbol* string;
  };
};

enum class Attribute : std::uint8_t { None, Const, Close };

struct Variable {
  Symbol* name = nullptr;
  Variable* shadowed = nullptr;
  Variable* next = nullptr;        // declared by the same statement
  const Literal* value = nullptr;  // of a compile-time constant, which has no register
  std::uint32_t gotos_before = 0;  // how many of the chunk's gotos precede its scope
  std::int16_t function_depth = 0;
  std::uint8_t home = 0;  // its register
  Attribute attribute = Attribute::None;
  bool is_captured = false;
};

struct VariableUse : Expression {
  const Variable* variable = nullptr;
  std::uint8_t index = 0;  // of its register or upvalue
};

// A step that works on the value of `left`. `right` is the key, operand or first argument.
struct Link : Expression {
  Expression* left = nullptr;
  Expression* right = nullptr;
};

struct Call : Link {
  Symbol* method = nullptr;
  std::int32_t method_line = 0;
};

struct Sequence : Expression {
  Expression* first = nullptr;
  Expression* last = nullptr;
};

struct Table : Sequence {
  std::int32_t last_line = 0;
};

// A constructor of literals, in the form of vm/chunk/packed_table.h.
struct PackedTable : Expression {
  std::string_view bytes;
};

struct Unary : Expression {
  Expression* operand = nullptr;
};

struct FunctionExpression : Expression {
  std::int32_t child = 0;
};

enum class StatementKind : std::uint8_t {
  Call,
  Assign,
  Local,
  LocalFunction,
  Return,
  Do,
  If,
  While,
  Repeat,
  NumericFor,
  GenericFor,
  Break,  // a GotoStatement
  Goto,
  Label,
};

struct Statement {
  StatementKind kind = StatementKind::Do;
  std::int32_t line = 0;  // of the instruction that completes it
  Statement* next = nullptr;
};

struct Block {
  Statement* first = nullptr;
  std::int32_t first_line = 0;  // of its first and last token
  std::int32_t last_line = 0;
};

// A Call, Assign, Local, LocalFunction or Return.
struct SimpleStatement : Statement {
  Expression* targets = nullptr;
  Variable* variables = nullptr;
  Expression* values = nullptr;
};

// A Do, While or Repeat, or one branch of an If.
struct BlockStatement : Statement {
  Expression* condition = nullptr;  // null for `do` and `else`
  Block body;
  BlockStatement* otherwise = nullptr;
};

struct ForStatement : Statement {
  Variable* state = nullptr;  // the hidden variables
  Variable* variables = nullptr;
  Expression* values = nullptr;
  Block body;
  std::int32_t do_line = 0;
  std::int32_t end_line = 0;
};

// A place in the code. Until it is known, the jumps to it form a list through their targets.
struct JumpTarget {
  static constexpr std::int32_t kNone = -1;
  std::int32_t position = kNone;
  std::int32_t last_jump = kNone;
};

struct LabelStatement : Statement {
  Symbol* name = nullptr;
  LabelStatement* shadowed = nullptr;
  std::int16_t function_depth = 0;
  std::uint8_t registers = 0;  // taken by the variables in scope
  bool ends_block = false;     // and so lies outside the scope of the block's variables
  JumpTarget target;
};

struct GotoStatement : Statement {
  Symbol* name = nullptr;
  LabelStatement* label = nullptr;
  GotoStatement* earlier = nullptr;  // waiting for the same name
  std::uint32_t serial = 0;
};

template <typename Derived, typename Base>
const Derived& as(const Base& node) {
  return static_cast<const Derived&>(node);
}

// Builds a list in order.
template <typename Node>
struct ListBuilder {
  Node* first = nullptr;
  Node* last = nullptr;
  int size = 0;

  void append(Node* node) {
    (last != nullptr ? last->next : first) = node;
    last = node;
    ++size;
  }
};

}  // namespace perilune::compiler
