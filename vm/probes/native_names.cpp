#include "vm/probes/native_names.h"

#include <tuple>
#include <unordered_map>

#include "vm/abi/lua_abi.h"
#include "vm/probes/private_state.h"

namespace perilune::probes {
namespace {

// A table with more names than this holds data, and is not worth searching to its end.
constexpr std::size_t kMostNamesSearched = 4096;

// Never reads the array part, which may be in the middle of moving.
template <typename Visit>
void for_each_name(const Value& table, Visit visit) {
  if (!table.is_table()) return;
  Value entry[2];
  std::uint32_t position = table.table()->array_capacity;
  for (std::size_t seen = 0; seen < kMostNamesSearched; ++seen) {
    position = table.table()->next(position, entry);
    if (position == Table::kEnd) return;
    if (entry[0].is_string()) visit(entry[0].string()->view(), entry[1]);
  }
}

Value named_field(const Value& table, std::string_view name) {
  Value found = kNil;
  for_each_name(table, [&](std::string_view key, const Value& value) {
    if (key == name) found = value;
  });
  return found;
}

// Calls `visit(function, rank, prefix, key)` for each place where the state keeps a C function.
// The name of a lower rank is the better one.
template <typename Visit>
void for_each_place(Vm& vm, Visit visit) {
  enum Rank : std::uint8_t { kModule, kMethod, kGlobal, kNested, kLoader };
  const auto visit_table = [&](const Value& table, Rank rank, std::string_view prefix, char joint) {
    // A module written in Lua may hand on a few functions of the C module that it wraps.
    int natives = 0;
    for_each_name(table, [&](auto, const Value& value) { natives += value.is_native() ? 1 : 0; });
    if (natives == 0) return;
    std::string start(prefix);
    if (joint != 0) start += joint;
    for_each_name(table, [&](std::string_view key, const Value& value) {
      if (value.is_native())
        visit(native_function_of(value), std::pair(rank, -natives), start, key);
    });
  };
  const Value loaded = named_field(vm.registry, LUA_LOADED_TABLE);
  const Value globals = vm.registry.table()->get(std::int64_t{LUA_RIDX_GLOBALS});
  const auto visit_module = [&](std::string_view name, const Value& module, Rank rank) {
    if (!module.is_table() || module.bits == globals.bits) return;
    visit_table(module, rank, name, '.');
    for_each_name(module, [&](std::string_view key, const Value& inner) {
      if (!inner.is_table() || inner.bits == loaded.bits || inner.bits == globals.bits) return;
      visit_table(inner, kNested, std::string(name) + "." + std::string(key), '.');
    });
  };

  visit_table(loaded, kModule, "", 0);
  for_each_name(loaded,
                [&](auto name, const Value& module) { visit_module(name, module, kModule); });
  for_each_name(vm.registry, [&](std::string_view type, const Value& metatable) {
    if (type.starts_with('_')) return;
    if (type == LUA_FILEHANDLE) type = "file";
    visit_table(named_field(metatable, "__index"), kMethod, type, ':');
    visit_table(metatable, kNested, type, ':');
  });
  visit_table(globals, kGlobal, "", 0);
  for_each_name(globals,
                [&](auto name, const Value& table) { visit_module(name, table, kNested); });
}

struct BestName {
  std::pair<int, int> rank{};
  std::string name;

  void consider(std::pair<int, int> other_rank, const std::string& prefix, std::string_view key) {
    const std::string other = prefix + std::string(key);
    if (name.empty() ||
        std::tuple(other_rank, other.size(), other) < std::tuple(rank, name.size(), name)) {
      *this = {other_rank, other};
    }
  }
};

// Puts the functions that no library table holds where `for_each_place` finds them.
constexpr std::string_view kExposeInnerFunctions = R"lua(
  local function returned(name, f) _G[name] = f end
  returned("ipairs iterator", ipairs {})
  returned("string.gmatch iterator", string.gmatch("", ""))
  returned("utf8.codes iterator", utf8.codes "")
  returned("utf8.codes lax iterator", utf8.codes("", true))
  returned("io.lines iterator", io.stdin:lines())
  returned("coroutine.wrap function", coroutine.wrap(print))
  returned("perilune.lazy thunk", require "perilune.lazy" (print))
  for i, kind in ipairs { "preload", "Lua", "C", "all-in-one" } do
    returned("package " .. kind .. " searcher", package.searchers[i])
  end
  for name, metamethod in pairs(getmetatable "") do returned("string." .. name, metamethod) end
  returned("package finalizer", getmetatable(debug.getregistry()["_CLIBS"]).__gc)
  _G["string.__index"], package.preload = nil
)lua";

std::unordered_map<NativeFunction, BestName> read_standard_names() {
  const PrivateState state;
  if (!state.open_libraries() || !state.run(kExposeInnerFunctions)) throw std::bad_alloc();
  std::unordered_map<NativeFunction, BestName> names;
  for_each_place(state.vm(), [&](NativeFunction function, auto rank, auto& prefix, auto key) {
    names[function].consider(rank, prefix, key);
  });
  return names;
}

}  // namespace

std::string standard_name(NativeFunction function) {
  // Never destroyed, since profiles are still written while the process exits.
  static const auto& kNames = *new auto(read_standard_names());
  const auto found = kNames.find(function);
  return found != kNames.end() ? found->second.name : std::string();
}

std::string name_in_state(Vm& vm, NativeFunction function) {
  BestName best;
  for_each_place(vm, [&](NativeFunction other, auto rank, auto& prefix, auto key) {
    if (other == function) best.consider(rank, prefix, key);
  });
  return best.name;
}

}  // namespace perilune::probes
