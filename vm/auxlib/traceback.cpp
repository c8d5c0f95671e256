// luaL_traceback: a line for each call, with the middle of a deep stack left out.

#include "vm/abi/lua_abi.h"
#include "vm/auxlib/library_name.h"

namespace perilune {
namespace {

constexpr int kInnermostShown = 10;
constexpr int kOutermostShown = 11;

// Asking for a level may cost as much as its depth, so the levels are not tried one by one.
int outermost_level(lua_State* thread) {
  lua_Debug call;
  int step = 1;
  while (lua_getstack(thread, step, &call) != 0) step *= 2;
  int level = 0;
  for (step /= 2; step > 0; step /= 2) {
    if (lua_getstack(thread, level + step, &call) != 0) level += step;
  }
  return level;
}

void push_callee_description(lua_State* L, lua_State* thread, lua_Debug& call) {
  if (const char* name = push_library_name(L, thread, call)) {
    lua_pushfstring(L, "function '%s'", name);
    lua_replace(L, -2);
  } else if (call.namewhat[0] != '\0') {
    lua_pushfstring(L, "%s '%s'", call.namewhat, call.name);
  } else if (call.what[0] == 'm') {
    lua_pushliteral(L, "main chunk");
  } else if (call.what[0] == 'C') {
    lua_pushliteral(L, "?");
  } else {
    lua_pushfstring(L, "function <%s:%d>", call.short_src, call.linedefined);
  }
}

void add_levels(luaL_Buffer& text, lua_State* thread, int first, int last) {
  lua_State* L = text.L;
  lua_Debug call;
  for (int level = first; level <= last && lua_getstack(thread, level, &call) != 0; ++level) {
    lua_getinfo(thread, "Slnt", &call);
    lua_pushfstring(L, call.currentline > 0 ? "\n\t%s:%d: in " : "\n\t%s: in ", call.short_src,
                    call.currentline);
    luaL_addvalue(&text);
    push_callee_description(L, thread, call);
    luaL_addvalue(&text);
    if (call.istailcall != 0) luaL_addstring(&text, "\n\t(...tail calls...)");
  }
}

}  // namespace
}  // namespace perilune

void luaL_traceback(lua_State* L, lua_State* L1, const char* msg, int level) {
  using perilune::kInnermostShown, perilune::kOutermostShown;
  const int last = perilune::outermost_level(L1);
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  if (msg != nullptr) {
    luaL_addstring(&text, msg);
    luaL_addchar(&text, '\n');
  }
  luaL_addstring(&text, "stack traceback:");
  if (level >= 0 && last - level > kInnermostShown + kOutermostShown) {
    perilune::add_levels(text, L1, level, level + kInnermostShown - 1);
    // One less than the levels left out, as in stock Lua.
    lua_pushfstring(L, "\n\t...\t(skipping %d levels)",
                    last - level - kInnermostShown - kOutermostShown);
    luaL_addvalue(&text);
    level = last - kOutermostShown + 1;
  }
  perilune::add_levels(text, L1, level, last);
  luaL_pushresult(&text);
}
