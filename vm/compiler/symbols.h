// One Symbol for each distinct name or string in a chunk. The lexer hashes a text once; whatever a
// later phase knows about it (the variable it names, its place among the constants) is kept in the
// symbol, so no other phase searches by text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/core/hash_table.h"
#include "runtime/code/chunk_image.h"
#include "vm/compiler/arena.h"

namespace perilune::compiler {

struct Variable;
struct LabelStatement;
struct GotoStatement;

// An index that holds only for the function or constructor whose serial number is `owner`.
struct OwnedIndex {
  std::uint32_t owner = 0;
  std::int32_t index = 0;
};

struct Symbol {
  std::string_view text;
  Variable* variable = nullptr;           // the innermost in scope
  LabelStatement* label = nullptr;        // the innermost in scope
  GotoStatement* waiting_goto = nullptr;  // the latest whose label has not been seen yet
  OwnedIndex constant;
  OwnedIndex template_key;
  StringId id = StringId::None;
};

class SymbolTable {
 public:
  explicit SymbolTable(std::size_t source_size);

  // `text` must outlive the table.
  Symbol* intern(std::string_view text);
  Symbol* intern_copy(std::string_view text);

  // Gives the symbol a place among the chunk's strings.
  StringId id_of(Symbol* symbol) {
    if (symbol->id == StringId::None) {
      symbol->id = static_cast<StringId>(used_.size());
      used_.push_back(symbol);
    }
    return symbol->id;
  }

  std::vector<std::string> chunk_strings() const;

 private:
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const;
    std::size_t operator()(const Symbol* symbol) const { return (*this)(symbol->text); }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Symbol* a, const Symbol* b) const { return a == b; }
    bool operator()(const Symbol* a, std::string_view b) const { return a->text == b; }
  };

  Arena arena_;
  profiler::HashSet<Symbol*, Hash, Equal> symbols_;
  std::vector<const Symbol*> used_;
};

}  // namespace perilune::compiler
