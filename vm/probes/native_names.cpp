#include "vm/probes/native_names.h"

#include <unordered_map>

#include "introspection/library_names.h"
#include "vm/abi/lua_abi.h"
#include "vm/probes/private_state.h"

namespace perilune::probes {
namespace {

using introspection::BestName;

struct TableReader {
  // Never reads the array part, which may be in the middle of moving.
  template <typename Visit>
  static void for_each_name(const Value& table, Visit visit) {
    if (!table.is_table()) return;
    Value entry[2];
    std::uint32_t position = table.table()->array_capacity;
    for (std::size_t seen = 0; seen < introspection::kMostNamesSearched; ++seen) {
      position = table.table()->next(position, entry);
      if (position == Table::kEnd) return;
      if (entry[0].is_string()) visit(entry[0].string()->view(), entry[1]);
    }
  }
  static const void* c_function(const Value& value) {
    return value.is_native() ? reinterpret_cast<const void*>(native_function_of(value)) : nullptr;
  }
  static bool same(const Value& a, const Value& b) { return a.is_table() && a.bits == b.bits; }
};

struct ClosureReader : TableReader {
  NativeFunction function;

  [[nodiscard]] const void* c_function(const Value& value) const {
    const bool is_wanted = value.tag == Tag::NativeClosure && native_function_of(value) == function;
    return is_wanted ? value.native_closure() : nullptr;
  }
};

template <typename Visit, typename Reader = TableReader>
void for_each_place(Vm& vm, Visit visit, Reader reader = {}) {
  const Value globals = vm.registry.table()->get(std::int64_t{LUA_RIDX_GLOBALS});
  introspection::for_each_place(reader, vm.registry, globals, visit);
}

std::unordered_map<const void*, BestName> read_standard_names() {
  const PrivateState state;
  if (!state.open_libraries() || !state.run(introspection::kExposeInnerFunctions)) {
    throw std::bad_alloc();
  }
  std::unordered_map<const void*, BestName> names;
  for_each_place(state.vm(), [&](const void* function, auto rank, auto& prefix, auto key) {
    names[function].consider(rank, prefix, key);
  });
  return names;
}

}  // namespace

std::string standard_name(NativeFunction function) {
  // Never destroyed, since profiles are still written while the process exits.
  static const auto& kNames = *new auto(read_standard_names());
  const auto found = kNames.find(reinterpret_cast<const void*>(function));
  return found != kNames.end() ? found->second.name : std::string();
}

std::string name_in_state(Vm& vm, NativeFunction function) {
  BestName best;
  for_each_place(vm, [&](const void* other, auto rank, auto& prefix, auto key) {
    if (other == reinterpret_cast<const void*>(function)) best.consider(rank, prefix, key);
  });
  return best.name;
}

std::unordered_map<const void*, BestName> bindings_in_state(Vm& vm, NativeFunction function) {
  return introspection::names_of_bindings(
      [&](auto visit) { for_each_place(vm, visit, ClosureReader{{}, function}); });
}

}  // namespace perilune::probes
