#!/usr/bin/env bash
# LD_PRELOAD reaches hosts of Luas that the library can't stand in for.
source "$(dirname "$0")/harness.sh"

cat >host.cpp <<'END'
#include <cstdio>
#include <lua.hpp>
struct Guard {
  ~Guard() { std::puts("unwound"); }
};
static int fail(lua_State* L) {
  const Guard guard;
  return luaL_error(L, "failed");
}
int main() {
  lua_State* L = luaL_newstate();
  luaL_openlibs(L);
  lua_register(L, "fail", fail);
  return luaL_dostring(L, "pcall(fail) print(require('lpeg').match(require('lpeg').P'ab', 'abc'))");
}
END
echo 'extern "C" {
#include <lauxlib.h>
#include <lualib.h>
}' >lua.hpp

packages=(lua5.1 lua5.3 luajit)
# Some distributions give its functions C++ names, which LD_PRELOAD never replaces.
nm --dynamic "$(c++ -print-file-name=liblua5.4-c++.so)" >symbols
if grep -q ' lua_pcallk' symbols; then packages+=(lua5.4-c++); fi

for package in "${packages[@]}"; do
  read -ra flags < <(pkg-config --cflags --libs "$package")
  c++ -I. host.cpp "${flags[@]}" -o host
  ./host >expected
  LD_PRELOAD=$library ./host >actual 2>errors
  expect_same expected actual
  expect_text errors "^perilune: .*${package%-c++}.*perilune-run"
  (($(wc -l <errors) == 1)) || fail "$package: more than one line"
  [[ $package != *-c++ ]] || expect_text errors 'built as C\+\+'
done

LD_PRELOAD=$library lua5.1 -e 'require "lpeg"' 2>errors
expect_text errors 'another version of Lua.*perilune-run'
