// Turns the tree of one function into instructions.
//
// An expression is generated towards a target: a variable's register, or the first free one. Only
// the last instruction on each path writes the target, so `x = f(x) or x` needs no copy. Unless a
// function says that it pushes, it leaves the top of the registers where it was.
#pragma once

#include <cstdint>
#include <vector>

#include "vm/compiler/ast.h"
#include "vm/compiler/function_builder.h"

namespace perilune::compiler {

class Generator {
 public:
  explicit Generator(SymbolTable& symbols);

  // Completes `image`, of which the parser has filled in the signature, upvalues and children.
  void generate(FunctionImage& image, const Variable* parameters, const Block& body, int last_line);

 private:
  // An RK operand of the instruction set.
  using Operand = std::int32_t;

  // A target of an assignment or the subject of a read, with its table and key evaluated.
  struct Place {
    const Expression* expression = nullptr;
    bool table_is_upvalue = false;
    int table = 0;
    Operand key = 0;
  };

  // Where the operands of `and` and `or` go when one of them decides the result.
  struct Exits {
    int target = 0;
    JumpTarget done;
    JumpTarget with_boolean[2];  // the result, false or true, is still to be loaded
  };

  struct Loop {
    Loop* outer = nullptr;
    int registers = 0;  // of the variables that `break` leaves open
    JumpTarget exit;
  };

  struct ActiveVariable {
    std::size_t local = 0;  // in the debug table
    // The highest register up to this one that is captured or to be closed, or -1.
    int last_open = -1;
    bool in_close_scope = false;  // a variable up to this one is to be closed
  };

  // In generate_expressions.cpp.
  void evaluate(const Expression& expression, int target);
  int push(const Expression& expression);
  int push_unless_local(const Expression& expression);
  Operand push_operand(const Expression& expression);
  std::int32_t push_list(const Expression* list);
  void push_adjusted(const Expression* list, int count, int line);
  void evaluate_many(const Expression& expression, std::int32_t count);
  void move(int target, int source, int line);
  void name_operand(Operand operand, const Expression& source);
  int begin_link(const Link& link);
  int left_register(const Link& link);
  Operand left_operand(const Link& link);
  void finish_link(const Link& link, int base, int target);
  Place index_place(const Link& index, const Expression* later_targets = nullptr);
  void emit_read(const Link& index, int target);
  void emit_binary(const Link& link, int target);
  void emit_call(const Call& call, int base, Opcode op, std::int32_t results);
  void evaluate_concat(const Sequence& concat, int target);

  // In generate_conditions.cpp.
  void jump_if(const Expression& condition, bool truth, JumpTarget& target, int line);
  void jump_if_compares(const Link& comparison, bool truth, JumpTarget& target);
  void evaluate_logical(const Sequence& logical, int target);
  void exit_if(const Expression& expression, bool truth, Exits& exits);
  static bool is_last_operand(const Sequence& logical);

  // In generate_tables.cpp.
  void evaluate_table(const Table& table, int target);
  void emit_new_table(const Table& table, int target);
  void emit_field(int table, const Expression& key, int template_key);

  // In generate_assignments.cpp.
  void generate_local(const SimpleStatement& statement);
  void generate_assignment(const SimpleStatement& statement);
  Place target_place(const Expression& target);
  void assign(const Place& place, const Expression& value, int line);
  void store(const Place& place, Operand value, int line);
  static bool is_assigned(const Expression& expression, const Expression* targets);

  // In generator.cpp: scopes and statements.
  int variable_count() const { return static_cast<int>(variables_.size()); }
  bool needs_close(int registers) const;
  void activate(const Variable* list);
  void deactivate(int registers);
  void leave_scope(int registers, int line);
  void generate_statements(const Block& block);
  void generate_block(const Block& block);
  void generate_statement(Statement& statement);
  void generate_return(const SimpleStatement& statement);
  void emit_return(int first, std::int32_t count, int line);
  void generate_if(const BlockStatement& first);
  int jump_registers(const GotoStatement& jump) const;
  JumpTarget& jump_target(const GotoStatement& jump);

  // In generate_loops.cpp.
  void generate_loop(const Statement& statement);
  void generate_while(const BlockStatement& loop);
  void generate_repeat(const BlockStatement& loop);
  void generate_numeric_for(const ForStatement& loop);
  void generate_generic_for(const ForStatement& loop);
  void generate_for_body(const ForStatement& loop, JumpTarget& start);

  SymbolTable& symbols_;
  FunctionBuilder code_;
  const Symbol* environment_name_;
  Symbol* integer_index_name_ = nullptr;
  Loop* loop_ = nullptr;
  std::vector<ActiveVariable> variables_;  // by register
  std::uint32_t table_serial_ = 0;
  TemplateImage template_;

  // Stacks, of which each nested construct uses the end.
  std::vector<const Link*> chain_;
  std::vector<int> template_keys_;
  std::vector<std::pair<Place, Operand>> assignments_;
};

}  // namespace perilune::compiler
