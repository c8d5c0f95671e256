#include "profiler/native/symbols.h"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "absl/strings/str_cat.h"
#include "profiler/system/shared_library.h"

namespace perilune::profiler {
namespace {

using MallocText = std::unique_ptr<char, decltype(&std::free)>;

std::string readable_name(const char* symbol) {
  const bool is_mangled = std::string_view(symbol).starts_with("_Z");
  const MallocText text(
      is_mangled ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr, std::free);
  const std::string name = text ? text.get() : symbol;
  return name.substr(0, name.find('@'));
}

// The symbols of one file.
class SymbolFile {
 public:
  explicit SymbolFile(const std::string& path) {
    const SharedLibrary library("libdw.so.1");
    decltype(&dwfl_begin) begin = nullptr;
    decltype(&dwfl_report_elf) report = nullptr;
    // Of libdw's two searches for debug files, this is the one that never goes to the network.
    if (!library.find("dwfl_build_id_find_debuginfo", callbacks_.find_debuginfo) ||
        !library.find("dwfl_begin", begin) || !library.find("dwfl_report_elf", report) ||
        !library.find("dwfl_module_addrinfo", look_up_) || !library.find("dwfl_end", end_)) {
      return;
    }
    session_ = begin(&callbacks_);
    const int file = session_ != nullptr ? open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return;
    module_ = report(session_, path.c_str(), path.c_str(), file, 0, true);
    if (module_ == nullptr) close(file);
  }
  SymbolFile(const SymbolFile&) = delete;
  ~SymbolFile() {
    if (session_ != nullptr) end_(session_);
  }

  [[nodiscard]] std::string name_at(std::uint32_t address) const {
    if (module_ == nullptr) return {};
    GElf_Off offset = 0;
    GElf_Sym symbol{};
    const char* name = look_up_(module_, address, &offset, &symbol, nullptr, nullptr, nullptr);
    return name != nullptr && (offset == 0 || offset < symbol.st_size) ? readable_name(name) : "";
  }

 private:
  Dwfl_Callbacks callbacks_{};
  decltype(&dwfl_module_addrinfo) look_up_ = nullptr;
  decltype(&dwfl_end) end_ = nullptr;
  Dwfl* session_ = nullptr;
  Dwfl_Module* module_ = nullptr;
};

}  // namespace

Function locate_native_function(std::uintptr_t address) {
  Dl_info place{};
  void* entry = nullptr;
  if (dladdr1(reinterpret_cast<void*>(address), &place, &entry, RTLD_DL_LINKMAP) == 0) {
    return {.kind = FunctionKind::Native, .name = "(generated code)"};
  }
  const link_map& library = *static_cast<const link_map*>(entry);
  const char* given = *library.l_name != '\0' ? library.l_name : "/proc/self/exe";
  const MallocText real(realpath(given, nullptr), std::free);
  const std::string path = real ? real.get() : given;
  const auto within = static_cast<std::uint32_t>(address - library.l_addr);
  return {.kind = FunctionKind::Native,
          .name = absl::StrCat(path.substr(path.rfind('/') + 1), "+0x", absl::Hex(within)),
          .source = path,
          .ordinal = within};
}

void Symbols::name_functions(std::vector<Function>& functions) {
  std::map<std::string, SymbolFile> files;
  for (Function& function : functions) {
    if (function.kind != FunctionKind::Native || function.source.empty()) continue;
    const auto [known, is_new] = names_.try_emplace({function.source, function.ordinal});
    if (is_new) {
      const SymbolFile& file = files.try_emplace(function.source, function.source).first->second;
      known->second = file.name_at(function.ordinal);
    }
    if (!known->second.empty()) function.name = known->second;
  }
}

}  // namespace perilune::profiler
