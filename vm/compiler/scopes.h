// Lua's rules of visibility, applied while parsing: which variable a name means, what each function
// captures, and which label a `goto` reaches. A symbol points to its innermost variable and label,
// and those to the ones they shadow, so a lookup takes constant time.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/code/chunk_image.h"
#include "vm/compiler/ast.h"
#include "vm/compiler/lexer.h"

namespace perilune::compiler {

// A function that is being parsed.
struct FunctionScope {
  FunctionScope* outer = nullptr;
  FunctionImage image;
  std::vector<const Variable*> captured;  // parallel to image.upvalues
  std::int16_t depth = 0;
  int variables = 0;  // declared, though perhaps not in scope yet
  int registers = 0;  // taken by the variables in scope
  int open_loops = 0;
  std::size_t first_goto = 0;
  std::size_t constructor_values = 0;  // keys and values, in the constructors so far
};

// What leaving a block restores.
struct BlockScope {
  std::size_t first_variable = 0;
  std::size_t first_label = 0;
  std::uint32_t gotos_before = 0;
  int registers = 0;
};

class Scopes {
 public:
  // Errors are reported at the lexer's position.
  Scopes(const Lexer& lexer, SymbolTable& symbols, Arena& arena)
      : lexer_(lexer), symbols_(symbols), arena_(arena) {}

  FunctionScope& function() { return *function_; }
  // The first function entered is the main one, whose only upvalue is _ENV.
  void enter_function(FunctionScope& function);
  void leave_function();

  BlockScope enter_block() const;
  void leave_block(const BlockScope& block);

  // A variable counts towards the limit once declared, and is visible once activated.
  Variable* declare(Symbol* name);
  void activate(Variable* list);
  // The index of an outer function's variable among this function's upvalues.
  std::uint8_t upvalue_index(Variable& variable) { return capture(*function_, variable); }

  void add_label(LabelStatement& label, const BlockScope& block);
  void add_goto(GotoStatement& jump);
  void add_break(GotoStatement& jump);

 private:
  std::uint8_t capture(FunctionScope& function, Variable& variable);
  void check_jump(const GotoStatement& jump, const BlockScope& block) const;
  [[noreturn]] void fail_limit(const FunctionScope& function, std::string_view what,
                               int limit) const;

  const Lexer& lexer_;
  SymbolTable& symbols_;
  Arena& arena_;
  FunctionScope* function_ = nullptr;
  std::vector<Variable*> variables_;     // in scope
  std::vector<LabelStatement*> labels_;  // in scope
  std::vector<GotoStatement*> gotos_;    // of open functions, that had no label when they were read
  std::uint32_t goto_count_ = 0;
};

}  // namespace perilune::compiler
