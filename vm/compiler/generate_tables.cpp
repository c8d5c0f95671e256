// The generator's table constructors.
#include "vm/compiler/generator.h"

namespace perilune::compiler {
namespace {

// List items are stored in batches of stock Lua's size, which shows when a key repeats an index.
constexpr int kListBatch = 50;
// Longer strings are not interned, so a template could not find them by address.
constexpr std::size_t kMaxTemplateKeyLength = 40;
constexpr int kNotInTemplate = -1;

}  // namespace

void Generator::evaluate_table(const Table& table, int target) {
  if (table.first == nullptr) return emit_new_table(table, target);
  const int base = code_.top();
  const std::size_t floor = template_keys_.size();
  emit_new_table(table, base);
  code_.set_top(base + 1);

  std::size_t field = floor;
  std::int32_t stored = 0;
  const auto store_items = [&](std::int32_t count, int line) {
    code_.emit({Opcode::InitList, base, count, stored}, line);
    code_.set_top(base + 1);
    stored += count;
  };
  const auto pending = [&] { return code_.top() - base - 1; };
  for (const Expression* item = table.first; item != nullptr; item = item->next) {
    if (item->is_key) {
      emit_field(base, *item, template_keys_[field++]);
      item = item->next;
    } else if (item->next == nullptr && item->has_many_values()) {
      evaluate_many(*item, kMultiple);
      store_items(kMultiple, table.last_line);
    } else {
      push(*item);
      if (pending() == kListBatch) store_items(kListBatch, item->use_line);
    }
  }
  if (pending() > 0) store_items(pending(), table.last_line);

  template_keys_.resize(floor);
  move(target, base, table.use_line);
  code_.set_top(base);
}

// Also adds each key's number in the template to `template_keys_`.
void Generator::emit_new_table(const Table& table, int target) {
  ++table_serial_;
  template_.keys.clear();
  template_.other_keys = 0;
  std::int32_t list_items = 0;
  for (const Expression* item = table.first; item != nullptr; item = item->next) {
    if (!item->is_key) {
      if (item->next != nullptr || !item->has_many_values()) ++list_items;
      continue;
    }
    Symbol* const name = item->kind == ExpressionKind::String ? as<Literal>(*item).string : nullptr;
    if (name != nullptr && name->template_key.owner != table_serial_ &&
        name->text.size() <= kMaxTemplateKeyLength && template_.keys.size() < kMaxTemplateKeys) {
      name->template_key = {table_serial_, static_cast<std::int32_t>(template_.keys.size())};
      template_.keys.push_back(code_.string_constant(name));
    }
    const bool in_template = name != nullptr && name->template_key.owner == table_serial_;
    template_keys_.push_back(in_template ? name->template_key.index : kNotInTemplate);
    if (!in_template) ++template_.other_keys;
    item = item->next;
  }
  const bool has_keys = !template_.keys.empty() || template_.other_keys > 0;
  code_.emit_value({Opcode::NewTable, target,
                    has_keys ? code_.add_template(template_) : kNoTemplate, list_items},
                   table.line);
}

void Generator::emit_field(int table, const Expression& key, int template_key) {
  const int base = code_.top();
  const Operand key_operand = push_operand(key);
  const Operand value = push_operand(*key.next);
  const int line = key.next->use_line;
  if (template_key == kNotInTemplate) {
    code_.emit({Opcode::SetIndex, table, key_operand, value}, line);
  } else {
    code_.emit({Opcode::InitField, table, constant_index(key_operand), value, template_key}, line);
  }
  code_.set_top(base);
}

}  // namespace perilune::compiler
