// luaL_newstate, with the default panic and warning functions.

#include "vm/auxlib/new_state.h"

#include <cstdio>
#include <cstring>

#include "runtime/memory/default_allocator.h"
#include "vm/capi/state.h"

namespace perilune {
namespace {

int report_panic(lua_State* L) {
  const bool is_text = lua_type(L, -1) == LUA_TSTRING;
  std::fprintf(stderr, "PANIC: unprotected error in call to Lua API (%s)\n",
               is_text ? lua_tostring(L, -1) : "error object is not a string");
  std::fflush(stderr);
  return 0;
}

// The warning function has no memory of its own, so each of its states is an instance of it.
template <bool kEnabled, bool kMidMessage>
void write_warning(void* data, const char* piece, int continues) {
  auto* L = static_cast<lua_State*>(data);
  if (!kMidMessage && continues == 0 && piece[0] == '@') {
    if (std::strcmp(piece, "@on") == 0) lua_setwarnf(L, write_warning<true, false>, L);
    if (std::strcmp(piece, "@off") == 0) lua_setwarnf(L, write_warning<false, false>, L);
    return;
  }
  if (!kEnabled) return;
  std::fprintf(stderr, "%s%s%s", kMidMessage ? "" : "Lua warning: ", piece,
               continues != 0 ? "" : "\n");
  std::fflush(stderr);
  lua_setwarnf(L, continues != 0 ? write_warning<true, true> : write_warning<true, false>, L);
}

lua_State* with_default_reporting(lua_State* L) {
  if (L == nullptr) return nullptr;
  lua_atpanic(L, report_panic);
  lua_setwarnf(L, write_warning<false, false>, L);
  return L;
}

}  // namespace

lua_State* new_unprofiled_state() {
  return with_default_reporting(new_unprofiled_state(default_allocator, nullptr));
}

}  // namespace perilune

lua_State* luaL_newstate() {
  return perilune::with_default_reporting(lua_newstate(perilune::default_allocator, nullptr));
}
