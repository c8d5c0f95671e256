#include "vm/compiler/scopes.h"

#include <algorithm>
#include <string>

namespace perilune::compiler {
namespace {

constexpr int kMaxVariables = 200;

std::string quoted_name(const Symbol* name) { return std::string("'").append(name->text) + "'"; }

}  // namespace

void Scopes::enter_function(FunctionScope& function) {
  function.outer = function_;
  function.first_goto = gotos_.size();
  function_ = &function;
  if (function.outer != nullptr) {
    function.depth = static_cast<std::int16_t>(function.outer->depth + 1);
    return;
  }
  auto* const environment = arena_.make<Variable>();
  environment->name = symbols_.intern("_ENV");
  environment->name->variable = environment;
  environment->function_depth = -1;
  function.captured.push_back(environment);
  function.image.upvalues.push_back({{true, 0}, symbols_.id_of(environment->name)});
}

void Scopes::leave_function() {
  for (std::size_t i = function_->first_goto; i < gotos_.size(); ++i) {
    const GotoStatement& jump = *gotos_[i];
    if (jump.label != nullptr) continue;
    const std::string place = " at line " + std::to_string(jump.line);
    if (jump.kind == StatementKind::Break) lexer_.fail("break outside loop" + place);
    lexer_.fail("no visible label " + quoted_name(jump.name) + " for <goto>" + place);
  }
  gotos_.resize(function_->first_goto);
  function_ = function_->outer;
}

BlockScope Scopes::enter_block() const {
  return {variables_.size(), labels_.size(), goto_count_, function_->registers};
}

void Scopes::leave_block(const BlockScope& block) {
  for (; variables_.size() > block.first_variable; variables_.pop_back()) {
    variables_.back()->name->variable = variables_.back()->shadowed;
    --function_->variables;
  }
  for (; labels_.size() > block.first_label; labels_.pop_back()) {
    labels_.back()->name->label = labels_.back()->shadowed;
  }
  function_->registers = block.registers;
}

Variable* Scopes::declare(Symbol* name) {
  if (++function_->variables > kMaxVariables) {
    fail_limit(*function_, "local variables", kMaxVariables);
  }
  auto* const variable = arena_.make<Variable>();
  variable->name = name;
  variable->function_depth = function_->depth;
  return variable;
}

void Scopes::activate(Variable* list) {
  for (Variable* variable = list; variable != nullptr; variable = variable->next) {
    if (variable->value == nullptr) {
      variable->home = static_cast<std::uint8_t>(function_->registers++);
    }
    variable->gotos_before = goto_count_;
    variable->shadowed = variable->name->variable;
    variable->name->variable = variable;
    variables_.push_back(variable);
  }
}

std::uint8_t Scopes::capture(FunctionScope& function, Variable& variable) {
  auto& captured = function.captured;
  const auto index = std::find(captured.begin(), captured.end(), &variable) - captured.begin();
  if (index < std::ssize(captured)) return static_cast<std::uint8_t>(index);

  Capture source{true, variable.home};
  if (variable.function_depth == function.outer->depth) {
    variable.is_captured = true;
  } else {
    source = {false, capture(*function.outer, variable)};
  }
  if (index == kMaxUpvalues) fail_limit(function, "upvalues", kMaxUpvalues);
  if (captured.empty()) {
    constexpr std::size_t kUsualUpvalues = 8;
    captured.reserve(kUsualUpvalues);
    function.image.upvalues.reserve(kUsualUpvalues);
  }
  captured.push_back(&variable);
  function.image.upvalues.push_back({source, symbols_.id_of(variable.name)});
  return static_cast<std::uint8_t>(index);
}

void Scopes::add_label(LabelStatement& label, const BlockScope& block) {
  Symbol& name = *label.name;
  if (name.label != nullptr && name.label->function_depth == function_->depth) {
    lexer_.fail("label " + quoted_name(&name) + " already defined on line " +
                std::to_string(name.label->line));
  }
  label.function_depth = function_->depth;
  label.registers =
      static_cast<std::uint8_t>(label.ends_block ? block.registers : function_->registers);
  label.shadowed = name.label;
  name.label = &label;
  labels_.push_back(&label);

  const GotoStatement* earliest = nullptr;
  while (name.waiting_goto != nullptr && name.waiting_goto->serial >= block.gotos_before) {
    earliest = name.waiting_goto;
    name.waiting_goto->label = &label;
    name.waiting_goto = earliest->earlier;
  }
  if (earliest != nullptr && !label.ends_block) check_jump(*earliest, block);
}

void Scopes::check_jump(const GotoStatement& jump, const BlockScope& block) const {
  for (std::size_t i = block.first_variable; i < variables_.size(); ++i) {
    if (variables_[i]->gotos_before <= jump.serial) continue;
    lexer_.fail(std::string("<goto ").append(jump.name->text) + "> at line " +
                std::to_string(jump.line) + " jumps into the scope of local " +
                quoted_name(variables_[i]->name));
  }
}

void Scopes::add_goto(GotoStatement& jump) {
  Symbol& name = *jump.name;
  if (name.label != nullptr && name.label->function_depth == function_->depth) {
    jump.label = name.label;
    return;
  }
  jump.serial = goto_count_++;
  jump.earlier = name.waiting_goto;
  name.waiting_goto = &jump;
  gotos_.push_back(&jump);
}

// A stray `break` is reported when its function ends, like a `goto` without a label.
void Scopes::add_break(GotoStatement& jump) {
  if (function_->open_loops == 0) gotos_.push_back(&jump);
}

void Scopes::fail_limit(const FunctionScope& function, std::string_view what, int limit) const {
  const std::string place = function.outer == nullptr
                                ? "main function"
                                : "function at line " + std::to_string(function.image.first_line);
  lexer_.fail_near_token(std::string("too many ").append(what) + " (limit is " +
                         std::to_string(limit) + ") in " + place);
}

}  // namespace perilune::compiler
