#include "profiler/system/symbol_table.h"

#include <cxxabi.h>
#include <elf.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>
#include <tuple>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace perilune::profiler {
namespace {

std::string readable_name(std::string_view symbol) {
  std::string name(symbol.substr(0, symbol.find('@')));
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

}  // namespace

class SymbolTable::ElfFile : public VersionedFile {
 public:
  explicit ElfFile(const std::string& path) : VersionedFile(path) {
    const std::vector<Elf64_Ehdr> header = read<Elf64_Ehdr>(0, 1);
    if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0) return;
    sections = read<Elf64_Shdr>(header[0].e_shoff, header[0].e_shnum);
  }

  template <typename Item>
  [[nodiscard]] std::vector<Item> contents(const Elf64_Shdr& section) const {
    return read<Item>(section.sh_offset, section.sh_size / sizeof(Item));
  }

  // In hexadecimal, or empty. Linkers give this note a section of its own.
  [[nodiscard]] std::string build_id() const {
    constexpr std::string_view kOwner(ELF_NOTE_GNU, sizeof ELF_NOTE_GNU);
    for (const Elf64_Shdr& section : sections) {
      if (section.sh_type != SHT_NOTE) continue;
      const std::vector<char> bytes = contents<char>(section);
      Elf64_Nhdr note{};
      if (bytes.size() < sizeof note) continue;
      std::memcpy(&note, bytes.data(), sizeof note);
      const std::string_view rest(bytes.data() + sizeof note, bytes.size() - sizeof note);
      if (note.n_type != NT_GNU_BUILD_ID || !rest.starts_with(kOwner)) continue;
      return absl::BytesToHexString(std::string(rest.substr(kOwner.size(), note.n_descsz)));
    }
    return {};
  }

  std::vector<Elf64_Shdr> sections;
};

std::optional<SymbolTable> SymbolTable::read(const std::string& path, const FileVersion& version,
                                             const std::string& debug_folder) {
  const ElfFile file(path);
  SymbolTable table;
  const auto fill_from_debug_file = [&] {
    const std::string id = file.build_id();
    if (id.empty()) return false;
    const ElfFile debug(
        absl::StrCat(debug_folder, "/.build-id/", id.substr(0, 2), "/", id.substr(2), ".debug"));
    return debug.build_id() == id && table.fill_from(debug, SHT_SYMTAB);
  };
  // A stripped file still names what it exports.
  if (!table.fill_from(file, SHT_SYMTAB) && !fill_from_debug_file()) {
    table.fill_from(file, SHT_DYNSYM);
  }
  if (file.version() != version) return std::nullopt;
  return table;
}

bool SymbolTable::fill_from(const ElfFile& file, std::uint32_t section_type) {
  const auto section = std::ranges::find(file.sections, section_type, &Elf64_Shdr::sh_type);
  if (section == file.sections.end() || section->sh_link >= file.sections.size()) return false;
  std::vector<Elf64_Sym> symbols = file.contents<Elf64_Sym>(*section);
  names_ = file.contents<char>(file.sections[section->sh_link]);
  names_.push_back('\0');
  std::erase_if(symbols, [this](const Elf64_Sym& symbol) {
    const int type = ELF64_ST_TYPE(symbol.st_info);
    return (type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF ||
           symbol.st_name >= names_.size() || names_[symbol.st_name] == '\0';
  });
  // Of the names that one function has, the first is kept: `malloc` rather than `__libc_malloc`.
  std::ranges::sort(symbols, {}, [this](const Elf64_Sym& symbol) {
    return std::tuple(symbol.st_value, ELF64_ST_BIND(symbol.st_info) == STB_LOCAL,
                      names_[symbol.st_name] == '_', symbol.st_name);
  });
  for (const Elf64_Sym& symbol : symbols) {
    if (!entries_.empty() && entries_.back().address == symbol.st_value) continue;
    entries_.push_back(
        {symbol.st_value, static_cast<std::uint32_t>(symbol.st_size), symbol.st_name});
  }
  if (!file.version()) entries_.clear();
  return !entries_.empty();
}

std::optional<SymbolTable::Symbol> SymbolTable::find(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(entries_, address, {}, &Entry::address);
  if (after == entries_.begin()) return std::nullopt;
  const Entry& entry = *(after - 1);
  if (address != entry.address && address - entry.address >= entry.size) return std::nullopt;
  return Symbol{entry.address, readable_name(&names_[entry.name])};
}

}  // namespace perilune::profiler
