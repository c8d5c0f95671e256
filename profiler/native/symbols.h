// Names machine code in two steps. Where a function lies is noted at once, as its library may be
// unloaded later. Its name is read from the file, with libdw, only when a snapshot wants it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

// The function that starts at `address`: its `source` is the file, its `ordinal` the address within
// that, and its name for now `library.so+0x1a2b`.
Function locate_native_function(std::uintptr_t address);

class Symbols {
 public:
  // Renames the native functions that have a symbol, in their file or in its separate debug file.
  void name_functions(std::vector<Function>& functions);

 private:
  // By file and address. A name is empty if there is none.
  std::map<std::pair<std::string, std::uint32_t>, std::string> names_;
};

}  // namespace perilune::profiler
