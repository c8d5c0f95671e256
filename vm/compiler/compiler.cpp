#include "vm/compiler/compiler.h"

#include <string>

#include "vm/compiler/parser.h"
#include "vm/compiler/symbols.h"
#include "vm/compiler/syntax_error.h"

namespace perilune::compiler {

absl::StatusOr<ChunkImage> compile(std::string_view source, const CompileOptions& options) {
  try {
    SymbolTable symbols(source.size());
    ChunkImage chunk;
    chunk.source = symbols.id_of(symbols.intern(options.chunk_name));
    chunk.main = Parser(source, symbols, options.nesting_limit).parse_chunk();
    chunk.strings = symbols.chunk_strings();
    return chunk;
  } catch (const SyntaxError& error) {
    if (error.line == kNoLine) return absl::InvalidArgumentError(error.message);
    return absl::InvalidArgumentError(std::string(options.display_name) + ':' +
                                      std::to_string(error.line) + ": " + error.message);
  }
}

}  // namespace perilune::compiler
