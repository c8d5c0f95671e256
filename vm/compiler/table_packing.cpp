#include "vm/compiler/table_packing.h"

#include <bit>

#include "vm/chunk/bytes.h"

namespace perilune::compiler {
namespace {

bool is_packable(const Expression& expression) {
  if (expression.is_literal() || expression.kind == ExpressionKind::PackedTable) return true;
  if (expression.kind != ExpressionKind::Table) return false;
  bool has_items = false;
  bool has_number_keys = false;  // which may be those of items
  for (const Expression* item = as<Table>(expression).first; item != nullptr; item = item->next) {
    if (item->is_key) {
      if (!item->is_literal() || item->kind == ExpressionKind::Nil) return false;
      has_number_keys |=
          item->kind == ExpressionKind::Integer || item->kind == ExpressionKind::Float;
      item = item->next;
    } else {
      has_items = true;
    }
    if (!is_packable(*item)) return false;
  }
  return !has_items || !has_number_keys;
}

void put_tag(std::string& out, ConstantTag tag) { out.push_back(static_cast<char>(tag)); }

void put_table(std::string& out, const Table& table);

void put_value(std::string& out, const Expression& value) {
  switch (value.kind) {
    case ExpressionKind::Nil: return put_tag(out, ConstantTag::Nil);
    case ExpressionKind::False: return put_tag(out, ConstantTag::False);
    case ExpressionKind::True: return put_tag(out, ConstantTag::True);
    case ExpressionKind::Integer:
      put_tag(out, ConstantTag::Integer);
      return put_zigzag(out, as<Literal>(value).integer);
    case ExpressionKind::Float:
      put_tag(out, ConstantTag::Float);
      return put_fixed(out, std::bit_cast<std::uint64_t>(as<Literal>(value).number),
                       sizeof(double));
    case ExpressionKind::String:
      put_tag(out, ConstantTag::String);
      put_unsigned(out, as<Literal>(value).string->text.size());
      out += as<Literal>(value).string->text;
      return;
    case ExpressionKind::PackedTable: out += as<PackedTable>(value).bytes; return;
    default: return put_table(out, as<Table>(value));
  }
}

void put_table(std::string& out, const Table& table) {
  std::uint64_t items = 0;
  std::uint64_t keys = 0;
  for (const Expression* item = table.first; item != nullptr; item = item->next) {
    ++(item->is_key ? keys : items);
    if (item->is_key) item = item->next;
  }
  put_tag(out, ConstantTag::Table);
  put_unsigned(out, items);
  put_unsigned(out, keys);
  for (const Expression* item = table.first; item != nullptr; item = item->next) {
    if (item->is_key) {
      item = item->next;
    } else {
      put_value(out, *item);
    }
  }
  for (const Expression* item = table.first; item != nullptr; item = item->next) {
    if (!item->is_key) continue;
    put_value(out, *item);
    item = item->next;
    put_value(out, *item);
  }
}

}  // namespace

std::optional<std::string> pack_table(const Table& table) {
  if (!is_packable(table)) return std::nullopt;
  std::string bytes;
  put_table(bytes, table);
  return bytes;
}

}  // namespace perilune::compiler
