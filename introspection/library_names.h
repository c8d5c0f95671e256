// Finds what C functions are called, by where a state keeps them: "lpeg.match" in a loaded module,
// "tcp:send" in a registered metatable, or a global.
//
// A collector supplies a reader of tables, which reads raw and allocates nothing in the state:
//
//   for_each_name(value, visit)  calls visit(key, value) for each string key, if it is a table
//   c_function(value)            its address, or null for anything else
//   same(a, b)
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace perilune::introspection {

// A table with more names than this holds data, and is not worth searching to its end.
inline constexpr std::size_t kMostNamesSearched = 4096;

// The name of a lower rank is the better one.
using NameRank = std::pair<int, int>;

struct BestName {
  NameRank rank{};
  std::string name;

  void consider(NameRank other_rank, const std::string& prefix, std::string_view key) {
    const std::string other = prefix + std::string(key);
    if (name.empty() ||
        std::tuple(other_rank, other.size(), other) < std::tuple(rank, name.size(), name)) {
      *this = {other_rank, other};
    }
  }
};

// Calls `visit(function, rank, prefix, key)` for each place that has a C function.
template <typename Reader, typename Value, typename Visit>
void for_each_place(const Reader& reader, const Value& registry, const Value& globals,
                    Visit visit) {
  enum Rank : std::uint8_t { kModule, kMethod, kGlobal, kNested };
  const auto visit_table = [&](const Value& table, Rank rank, std::string_view prefix, char joint) {
    // A module written in Lua may hand on a few functions of the C module that it wraps.
    int count = 0;
    reader.for_each_name(table, [&](std::string_view, const Value& value) {
      count += reader.c_function(value) != nullptr ? 1 : 0;
    });
    if (count == 0) return;
    std::string start(prefix);
    if (joint != 0) start += joint;
    reader.for_each_name(table, [&](std::string_view key, const Value& value) {
      if (const void* function = reader.c_function(value)) {
        visit(function, NameRank(rank, -count), start, key);
      }
    });
  };
  const auto visit_modules = [&](const Value& modules, const Value& loaded, Rank rank) {
    reader.for_each_name(modules, [&](std::string_view name, const Value& module) {
      if (reader.same(module, globals)) return;
      visit_table(module, rank, name, '.');
      reader.for_each_name(module, [&](std::string_view key, const Value& inner) {
        if (reader.same(inner, loaded) || reader.same(inner, globals)) return;
        visit_table(inner, kNested, std::string(name) + "." + std::string(key), '.');
      });
    });
  };

  visit_table(globals, kGlobal, "", 0);
  reader.for_each_name(registry, [&](std::string_view type, const Value& table) {
    if (type == "_LOADED") {
      visit_table(table, kModule, "", 0);
      visit_modules(table, table, kModule);
      visit_modules(globals, table, kNested);
    }
    if (type.starts_with('_')) return;
    if (type == "FILE*") type = "file";
    reader.for_each_name(table, [&](std::string_view key, const Value& methods) {
      if (key == "__index") visit_table(methods, kMethod, type, ':');
    });
    visit_table(table, kNested, type, ':');
  });
}

// A binding library such as sol2 or LuaBridge makes many functions out of one C function, by giving
// it different upvalues. Each of those should have a row. But iterators are made that way too, as
// are a module's copies of itself. So closures are told apart only if tables have them under
// different keys.
//
// `search(visit)` calls `for_each_place` with a reader that gives the closures of that C function.
// The result is by closure, and empty unless they are to be told apart.
template <typename Search>
std::unordered_map<const void*, BestName> names_of_bindings(Search search) {
  std::unordered_map<const void*, BestName> names;
  std::string first_key;
  bool has_other_key = false;
  search([&](const void* closure, NameRank rank, const std::string& prefix, std::string_view key) {
    if (names.empty()) first_key = key;
    has_other_key |= key != first_key;
    names[closure].consider(rank, prefix, key);
  });
  if (names.size() < 2 || !has_other_key) names.clear();
  return names;
}

// When to search for the bindings of one C function: ever more rarely, until a search finds one.
struct BindingSearches {
  bool is_due() { return std::has_single_bit(++unknown_closures); }
  void note_success() { *this = {.has_bindings = true}; }

  std::uint64_t unknown_closures = 0;
  bool has_bindings = false;
};

// For a fresh state of any Lua, with its libraries: makes globals of the standard functions that no
// library's table holds. So `for_each_place` then finds every standard function by its true name,
// whatever a script does to the globals of its own state.
inline constexpr std::string_view kExposeInnerFunctions = R"lua(
  local function returned(name, f) _G[name] = f end
  returned("ipairs iterator", (ipairs {}))
  returned("string.gmatch iterator", string.gmatch("", ""))
  returned("io.lines iterator", (io.stdin:lines()))
  returned("coroutine.wrap function", coroutine.wrap(function() end))
  if pairs {} ~= next then returned("pairs iterator", (pairs {})) end
  if utf8 then
    returned("utf8.codes iterator", (utf8.codes ""))
    returned("utf8.codes lax iterator", (utf8.codes("", true)))
  end
  local lazy = package.preload["perilune.lazy"]
  if lazy then returned("perilune.lazy thunk", lazy()(print)) end
  for i, kind in ipairs { "preload", "Lua", "C", "all-in-one" } do
    returned("package " .. kind .. " searcher", (package.searchers or package.loaders)[i])
  end
  for name, metamethod in pairs(getmetatable "") do returned("string." .. name, metamethod) end
  returned("package finalizer", (getmetatable(debug.getregistry()["_CLIBS"]) or {}).__gc)
  _G["string.__index"], package.preload = nil
)lua";

// For a function that no table names: its symbol, or else the name that a caller used, if any.
std::string name_outside_tables(const void* function, std::string_view name_at_call);

}  // namespace perilune::introspection
