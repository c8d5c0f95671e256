// Names machine code, for all the profiles of a process.
//
// A file's symbols are read on a file thread, once, when the first stack in it is taken. The
// program's thread waits for that, but not for a slow disk: it then goes on without the name.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "profiler/core/profile.h"
#include "profiler/system/loaded_objects.h"

namespace perilune::profiler {

// One profile's hold on the symbols, which are kept until the last lets go. In a forked child, it
// may only be destroyed. Its functions throw `bad_alloc`.
class SymbolFiles {
 public:
  SymbolFiles();
  SymbolFiles(const SymbolFiles&) = delete;
  SymbolFiles& operator=(const SymbolFiles&) = delete;
  ~SymbolFiles();

  // The function at `address`: its `source` is the file, and its `ordinal` the address within that.
  // Without a symbol, its name is like `library.so+0x1a2b`. There is none if the file is no longer
  // what was loaded, or has not been read yet.
  std::optional<Function> function_at(const LoadedObject& object, std::uintptr_t address);

 private:
  class Reader;
  struct Shared;

  Shared& shared_;
  std::shared_ptr<Reader> reader_;
};

}  // namespace perilune::profiler
