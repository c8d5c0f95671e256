#include "profiler/native/unwinder.h"

#define UNW_LOCAL_ONLY
#include <libunwind.h>

#include "profiler/system/shared_library.h"

// libunwind's names are macros for symbols that have the architecture in them.
#define PERILUNE_QUOTED(symbol) #symbol
#define PERILUNE_SYMBOL_OF(name) PERILUNE_QUOTED(name)

namespace perilune::profiler {
namespace {

struct Libunwind {
  Libunwind() {
    const SharedLibrary library(kUnwindLibrary);
    is_loaded = library.find(PERILUNE_SYMBOL_OF(unw_init_local2), begin) &&
                library.find(PERILUNE_SYMBOL_OF(unw_step), step) &&
                library.find(PERILUNE_SYMBOL_OF(unw_get_reg), get_register) &&
                library.find(PERILUNE_SYMBOL_OF(unw_get_proc_info_by_ip), find_function) &&
                library.find(PERILUNE_SYMBOL_OF(unw_local_addr_space), address_space);
    if (!is_loaded) return;
    // It sets itself up on first use, which must not be in a signal handler.
    unw_context_t context{};
    unw_cursor_t cursor;
    begin(&cursor, &context, 0);
  }

  decltype(&unw_init_local2) begin = nullptr;
  decltype(&unw_step) step = nullptr;
  decltype(&unw_get_reg) get_register = nullptr;
  decltype(&unw_get_proc_info_by_ip) find_function = nullptr;
  unw_addr_space_t* address_space = nullptr;
  bool is_loaded = false;
};

const Libunwind& libunwind() {
  static const Libunwind kFunctions;
  return kFunctions;
}

}  // namespace

bool load_unwinder() { return libunwind().is_loaded; }

std::size_t unwind(void* signal_context, std::span<std::uintptr_t> addresses) {
  const Libunwind& library = libunwind();
  unw_cursor_t cursor;
  auto* context = static_cast<unw_context_t*>(signal_context);
  if (library.begin(&cursor, context, UNW_INIT_SIGNAL_FRAME) != 0) return 0;
  std::size_t count = 0;
  do {
    unw_word_t address = 0;
    if (library.get_register(&cursor, UNW_REG_IP, &address) != 0 || address == 0) break;
    // A return address may already lie in the next function.
    addresses[count] = count == 0 ? address : address - 1;
  } while (++count < addresses.size() && library.step(&cursor) > 0);
  return count;
}

std::uintptr_t function_start(std::uintptr_t address) {
  const Libunwind& library = libunwind();
  unw_proc_info_t function{};
  const bool is_known =
      library.find_function(*library.address_space, address, &function, nullptr) == 0;
  return is_known ? function.start_ip : address;
}

}  // namespace perilune::profiler
