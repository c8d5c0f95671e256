// A fresh state for each test, and short ways to look at it.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "vm/abi/lua_abi.h"

namespace perilune::testing {

// The stack from bottom to top, as in `1 2.0 'text' nil table`. It is emptied.
inline std::string take_stack(lua_State* L) {
  std::string text;
  for (int index = 1; index <= lua_gettop(L); ++index) {
    if (index > 1) text += ' ';
    switch (lua_type(L, index)) {
      case LUA_TSTRING:
        text.append("'").append(lua_tostring(L, index), lua_rawlen(L, index)).append("'");
        break;
      case LUA_TNUMBER: text += lua_tostring(L, index); break;
      case LUA_TBOOLEAN: text += lua_toboolean(L, index) ? "true" : "false"; break;
      default: text += luaL_typename(L, index);
    }
  }
  lua_settop(L, 0);
  return text;
}

// Runs a chunk named "test", and pushes its results or its error.
inline int push_results(lua_State* L, const std::string& source) {
  const int status = luaL_loadbuffer(L, source.data(), source.size(), "=test");
  return status != LUA_OK ? status : lua_pcall(L, 0, LUA_MULTRET, 0);
}

class StateFixture : public ::testing::Test {
 protected:
  StateFixture() { luaL_openlibs(L); }
  ~StateFixture() override { lua_close(L); }

  std::string stack() { return take_stack(L); }

  void push(const std::string& values) { ASSERT_EQ(push_results(L, "return " + values), LUA_OK); }

  std::string run(const std::string& source) {
    push_results(L, source);
    return stack();
  }

  void define_f(lua_CFunction function) { lua_register(L, "f", function); }

  // Runs `source` with `function` as the global `f`.
  std::string run(lua_CFunction function, const std::string& source) {
    define_f(function);
    return run(source);
  }

  lua_State* const L = luaL_newstate();
};

}  // namespace perilune::testing
