// The generator's values: operands, lists, and chains of indexing, calls and operators.
#include <utility>

#include "vm/compiler/generator.h"

namespace perilune::compiler {
namespace {

// Stock Lua's messages call a key up to this "integer index", and any other number "?".
constexpr std::int64_t kMaxNamedIndex = 255;

}  // namespace

void Generator::evaluate(const Expression& expression, int target) {
  const int line = expression.line;
  switch (expression.kind) {
    case ExpressionKind::Nil: return code_.emit_nils(target, 1, line);
    case ExpressionKind::False:
    case ExpressionKind::True:
    case ExpressionKind::Integer:
    case ExpressionKind::Float:
    case ExpressionKind::String:
      return code_.emit_value(
          {Opcode::LoadConstant, target, code_.constant(as<Literal>(expression))}, line);
    case ExpressionKind::Local: return move(target, as<VariableUse>(expression).index, line);
    case ExpressionKind::Upvalue:
      return code_.emit_value({Opcode::GetUpvalue, target, as<VariableUse>(expression).index},
                              line);
    case ExpressionKind::Index:
    case ExpressionKind::Arithmetic:
    case ExpressionKind::Comparison:
    case ExpressionKind::Call:
      return finish_link(as<Link>(expression), begin_link(as<Link>(expression)), target);
    case ExpressionKind::And:
    case ExpressionKind::Or: return evaluate_logical(as<Sequence>(expression), target);
    case ExpressionKind::Concat: return evaluate_concat(as<Sequence>(expression), target);
    case ExpressionKind::Table: return evaluate_table(as<Table>(expression), target);
    case ExpressionKind::PackedTable: {
      Symbol* const bytes = symbols_.intern_copy(as<PackedTable>(expression).bytes);
      return code_.emit_value(
          {Opcode::NewTable, target, kNoTemplate, code_.string_constant(bytes), 1}, line);
    }
    case ExpressionKind::Vararg: return code_.emit_value({Opcode::Vararg, target, 0, 1}, line);
    case ExpressionKind::Function:
      return code_.emit_value({Opcode::Closure, target, as<FunctionExpression>(expression).child},
                              line);
    case ExpressionKind::Unary: {
      const int base = code_.top();
      const Expression& operand = *as<Unary>(expression).operand;
      const int source = push_unless_local(operand);
      if (expression.op != Opcode::Not) name_operand(source, operand);
      code_.emit_value({expression.op, target, source}, line);
      return code_.set_top(base);
    }
  }
}

int Generator::push(const Expression& expression) {
  const int target = code_.top();
  evaluate(expression, target);
  code_.set_top(target + 1);
  return target;
}

int Generator::push_unless_local(const Expression& expression) {
  return expression.kind == ExpressionKind::Local ? as<VariableUse>(expression).index
                                                  : push(expression);
}

Generator::Operand Generator::push_operand(const Expression& expression) {
  return expression.is_literal() ? constant_operand(code_.constant(as<Literal>(expression)))
                                 : push_unless_local(expression);
}

// Returns the number of values, or kMultiple if the last expression's follow those pushed.
std::int32_t Generator::push_list(const Expression* list) {
  std::int32_t count = 0;
  for (; list != nullptr; list = list->next, ++count) {
    if (list->next == nullptr && list->has_many_values()) {
      evaluate_many(*list, kMultiple);
      return kMultiple;
    }
    push(*list);
  }
  return count;
}

// Pushes exactly `count` values.
void Generator::push_adjusted(const Expression* list, int count, int line) {
  const int end = code_.top() + count;
  for (; list != nullptr; list = list->next) {
    if (list->next == nullptr && list->has_many_values()) {
      evaluate_many(*list, std::max(end - code_.top(), 0));
      code_.set_top(end);
    } else {
      push(*list);
    }
  }
  if (code_.top() < end) code_.emit_nils(code_.top(), end - code_.top(), line);
  code_.set_top(end);
}

// Leaves the values of a call or `...` from the first free register on.
void Generator::evaluate_many(const Expression& expression, std::int32_t count) {
  const int base = code_.top();
  if (expression.kind == ExpressionKind::Call) {
    begin_link(as<Link>(expression));
    emit_call(as<Call>(expression), base, Opcode::Call, count);
  } else {
    code_.require_registers(base + 1, expression.line);
    code_.emit({Opcode::Vararg, base, 0, count}, expression.line, base + count);
  }
}

void Generator::move(int target, int source, int line) {
  if (target != source) {
    code_.emit({Opcode::Move, target, source}, line, std::max(target, source) + 1);
  }
}

// Records where a temporary operand of the next instruction came from, if that has a name.
void Generator::name_operand(Operand operand, const Expression& source) {
  if (operand < variable_count()) return;
  if (source.is_variable()) {
    const bool is_local = source.kind == ExpressionKind::Local;
    code_.name_operand(operand, is_local ? NameKind::Local : NameKind::Upvalue,
                       as<VariableUse>(source).variable->name);
  } else if (source.is_logical()) {
    const auto& logical = as<Sequence>(source);
    if (is_last_operand(logical)) name_operand(operand, *logical.last);
  } else if (source.kind == ExpressionKind::String) {
    code_.name_operand(operand, NameKind::Constant, as<Literal>(source).string);
  } else if (source.kind == ExpressionKind::Index) {
    const Expression& table = *as<Link>(source).left;
    const Expression& key = *as<Link>(source).right;
    if (key.kind == ExpressionKind::Integer && as<Literal>(key).integer >= 0 &&
        as<Literal>(key).integer <= kMaxNamedIndex) {
      if (integer_index_name_ == nullptr) integer_index_name_ = symbols_.intern("integer index");
      return code_.name_operand(operand, NameKind::Field, integer_index_name_);
    }
    const bool is_global =
        table.is_variable() && as<VariableUse>(table).variable->name == environment_name_;
    code_.name_operand(operand, is_global ? NameKind::Global : NameKind::Field,
                       key.kind == ExpressionKind::String ? as<Literal>(key).string : nullptr);
  }
}

// If the link's left is a link too, pushes its value. Such chains have no bound, so this loops
// where the rest of the generator recurses. Returns the top as it was.
int Generator::begin_link(const Link& link) {
  const int base = code_.top();
  const std::size_t floor = chain_.size();
  for (const Expression* left = link.left; left->is_link(); left = as<Link>(*left).left) {
    chain_.push_back(&as<Link>(*left));
  }
  while (chain_.size() > floor) {
    const Link& innermost = *chain_.back();
    chain_.pop_back();
    finish_link(innermost, base, base);
    code_.set_top(base + 1);
  }
  return base;
}

// These two come straight after `begin_link`.
int Generator::left_register(const Link& link) {
  return link.left->is_link() ? code_.top() - 1 : push_unless_local(*link.left);
}

Generator::Operand Generator::left_operand(const Link& link) {
  return link.left->is_link() ? code_.top() - 1 : push_operand(*link.left);
}

void Generator::finish_link(const Link& link, int base, int target) {
  if (link.kind == ExpressionKind::Index) {
    emit_read(link, target);
  } else if (link.kind == ExpressionKind::Call) {
    emit_call(as<Call>(link), base, Opcode::Call, 1);
    move(target, base, link.use_line);
  } else {
    emit_binary(link, target);
  }
  code_.set_top(base);
}

// Pushes what is needed of the table and key. Variables are read as late as stock Lua reads them,
// unless one of `later_targets` would have changed them by then.
Generator::Place Generator::index_place(const Link& index, const Expression* later_targets) {
  const Expression& table = *index.left;
  const Expression& key = *index.right;
  const auto push_key = [&] {
    return is_assigned(key, later_targets) ? push(key) : push_operand(key);
  };
  if (table.kind != ExpressionKind::Upvalue || table.is_parenthesized) {
    const int home = is_assigned(table, later_targets) ? push(table) : left_register(index);
    return {&index, false, home, push_key()};
  }
  const int upvalue = as<VariableUse>(table).index;
  const Operand key_operand = push_key();
  if (key.kind == ExpressionKind::String && !is_assigned(table, later_targets)) {
    return {&index, true, upvalue, key_operand};
  }
  const int home = code_.top();
  code_.emit_value({Opcode::GetUpvalue, home, upvalue}, key.use_line);
  code_.set_top(home + 1);
  return {&index, false, home, key_operand};
}

void Generator::emit_read(const Link& index, int target) {
  const Place place = index_place(index);
  if (place.table_is_upvalue) {
    code_.emit_value({Opcode::GetUpvalueField, target, place.table, constant_index(place.key)},
                     index.line);
  } else {
    name_operand(place.table, *index.left);
    code_.emit_value({Opcode::GetIndex, target, place.table, place.key}, index.line);
  }
}

void Generator::emit_binary(const Link& link, int target) {
  Operand left = left_operand(link);
  Operand right = push_operand(*link.right);
  if (link.kind == ExpressionKind::Arithmetic) {
    name_operand(left, *link.left);
    name_operand(right, *link.right);
    return code_.emit_value({link.op, target, left, right}, link.line);
  }
  if (link.op >= Opcode::JumpIfGreater) std::swap(left, right);
  Opcode op = Opcode::LessEqual;
  if (link.op == Opcode::JumpIfEqual) op = Opcode::Equal;
  if (link.op == Opcode::JumpIfLess || link.op == Opcode::JumpIfGreater) op = Opcode::Less;
  code_.emit_value({op, target, left, right, !link.is_negated}, link.line);
  // Line hooks see the outcome become a value where it is used.
  if (link.use_line > link.line) code_.emit_value({Opcode::Move, target, target}, link.use_line);
}

// Comes after `begin_link`, and leaves the results from `base` on.
void Generator::emit_call(const Call& call, int base, Opcode op, std::int32_t results) {
  if (call.method != nullptr) {
    const int object = left_register(call);
    name_operand(object, *call.left);
    code_.emit({Opcode::GetMethod, base, object, code_.string_constant(call.method)},
               call.method_line, base + 2);
    code_.set_top(base + 2);
  } else if (!call.left->is_link()) {
    push(*call.left);
  }
  const bool is_open = push_list(call.right) == kMultiple;
  if (call.method != nullptr) {
    code_.name_operand(base, NameKind::Method, call.method);
  } else {
    name_operand(base, *call.left);
  }
  code_.emit({op, base, is_open ? kMultiple : code_.top() - base - 1, results,
              op == Opcode::TailCall && needs_close(0)},
             call.line, base + results);
  code_.set_top(base);
}

void Generator::evaluate_concat(const Sequence& concat, int target) {
  const int base = code_.top();
  for (const Expression* part = concat.first; part != nullptr; part = part->next) push(*part);
  int count = 0;
  for (const Expression* part = concat.first; part != nullptr; part = part->next, ++count) {
    if (!part->is_literal()) name_operand(base + count, *part);
  }
  // As with a call, line hooks see the result go into a variable where the expression ends.
  const int result = concat.use_line == concat.line ? target : base;
  code_.emit_value({Opcode::Concat, result, base, count}, concat.line);
  move(target, result, concat.use_line);
  code_.set_top(base);
}

}  // namespace perilune::compiler
