#include "vm/compiler/symbols.h"

#include <algorithm>

namespace perilune::compiler {
namespace {

// A guess at the number of symbols, which saves ordinary programs most rehashing.
constexpr std::size_t kSourceBytesPerSymbol = 64;
constexpr std::size_t kMaxExpectedSymbols = 4096;

}  // namespace

SymbolTable::SymbolTable(std::size_t source_size) {
  const std::size_t expected = std::min(source_size / kSourceBytesPerSymbol, kMaxExpectedSymbols);
  symbols_.reserve(expected + 8);
  used_.reserve(expected + 8);
}

std::size_t SymbolTable::Hash::operator()(std::string_view text) const {
  return absl::Hash<absl::string_view>()({text.data(), text.size()});
}

Symbol* SymbolTable::intern(std::string_view text) {
  if (const auto found = symbols_.find(text); found != symbols_.end()) return *found;
  auto* const symbol = arena_.make<Symbol>();
  symbol->text = text;
  symbols_.insert(symbol);
  return symbol;
}

Symbol* SymbolTable::intern_copy(std::string_view text) {
  if (text.empty()) return intern("");
  Symbol* const symbol = intern(text);
  if (symbol->text.data() == text.data()) {
    auto* const copy = static_cast<char*>(arena_.allocate(text.size()));
    text.copy(copy, text.size());
    symbol->text = {copy, text.size()};
  }
  return symbol;
}

std::vector<std::string> SymbolTable::chunk_strings() const {
  std::vector<std::string> strings;
  strings.reserve(used_.size());
  for (const Symbol* symbol : used_) strings.emplace_back(symbol->text);
  return strings;
}

}  // namespace perilune::compiler
