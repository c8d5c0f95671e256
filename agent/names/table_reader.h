// Searches a state's tables for C functions, through the API. It allocates nothing but stack room.
#pragma once

#include "absl/cleanup/cleanup.h"
#include "introspection/library_names.h"
#include "introspection/lua_api.h"

namespace perilune::agent {

// What tells one C function from another. LuaJIT's own have no addresses of their own.
inline const void* identity_of_c_function(lua_State* L, int index) {
  if (lua_iscfunction(L, index) == 0) return nullptr;
  return host.is_jit() ? lua_topointer(L, index)
                       : reinterpret_cast<const void*>(lua_tocfunction(L, index));
}

// Its values are stack indices.
struct TableReader {
  lua_State* L;  // NOLINT(readability-identifier-naming)

  template <typename Visit>
  void for_each_name(int table, Visit visit) const {
    if (!lua_istable(L, table)) return;
    const int top = lua_gettop(L);
    lua_pushnil(L);
    for (std::size_t left = introspection::kMostNamesSearched; left > 0 && lua_next(L, table) != 0;
         --left) {
      std::size_t length = 0;
      if (lua_type(L, -2) == LUA_TSTRING) {
        const char* key = lua_tolstring(L, -2, &length);
        visit(std::string_view(key, length), top + 2);
      }
      lua_pop(L, 1);
    }
    lua_settop(L, top);
  }
  [[nodiscard]] const void* c_function(int value) const { return identity_of_c_function(L, value); }
  [[nodiscard]] bool same(int a, int b) const { return lua_rawequal(L, a, b) != 0; }
};

// It gives only the closures of one C function.
struct ClosureReader : TableReader {
  lua_CFunction function;

  [[nodiscard]] const void* c_function(int value) const {
    return lua_tocfunction(L, value) == function ? lua_topointer(L, value) : nullptr;
  }
};

template <typename Visit, typename Reader = TableReader>
void for_each_place(lua_State* L, Visit visit, Reader reader = {}) {
  reader.L = L;
  constexpr int kSlotsUsed = 12;
  if (lua_checkstack(L, kSlotsUsed) == 0) return;
  const int top = lua_gettop(L);
  const absl::Cleanup restore = [&] { lua_settop(L, top); };
  lua_pushglobaltable(L);
  introspection::for_each_place(reader, LUA_REGISTRYINDEX, top + 1, visit);
}

}  // namespace perilune::agent
