// The names of the functions in one ELF file, or in its separate debug file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profiler/system/files/versioned_file.h"

namespace perilune::profiler {

class SymbolTable {
 public:
  struct Symbol {
    std::uint64_t address;
    std::string name;  // As a programmer would write it.
  };

  // For a file thread. There is none if the file at `path` is no longer that version. A file that
  // is damaged or may not be read gives an empty one. Debug files are found by their build id.
  static std::optional<SymbolTable> read(const std::string& path, const FileVersion& version,
                                         const std::string& debug_folder = "/usr/lib/debug");

  // The function that holds `address`, which is an address as the file has them.
  [[nodiscard]] std::optional<Symbol> find(std::uint64_t address) const;

 private:
  class ElfFile;

  struct Entry {
    std::uint64_t address;
    std::uint32_t size;
    std::uint32_t name;  // Its place in `names_`.
  };

  bool fill_from(const ElfFile& file, std::uint32_t section_type);

  std::vector<Entry> entries_;  // By address.
  std::vector<char> names_;
};

}  // namespace perilune::profiler
