#!/usr/bin/env bash
# What configuring says on systems that lack a library, or have another version of it.
source "$(dirname "$0")/../scratch.sh"
export CMAKE_CXX_COMPILER_LAUNCHER=$cached

try() {
  cmake -S "$root" -B build -G Ninja -DPERILUNE_BUILD_TESTS=OFF "$@" 2>&1 | tr -s ' \n' ' ' >output
}

step "The headers of another Lua are refused"
mkdir lua53
echo '#define LUA_VERSION_NUM 503' >lua53/lua.h
if try -DPERILUNE_LUA_INCLUDE_DIR="$scratch/lua53"; then fail "it took the headers of Lua 5.3"; fi
expect_text output 'lua53 has no lua.h of Lua 5.4'

step "They are passed over in a search, and warnings are not errors"
try -UPERILUNE_LUA_INCLUDE_DIR -DCMAKE_INCLUDE_PATH="$scratch/lua53"
if grep -qE -e 'lua53|-Werror' build/compile_commands.json; then fail "wrong compiler flags"; fi

step "A missing notice fails the package"
try -DPERILUNE_NOTICE_abseil="$scratch/absent"
if cpack --config build/CPackConfig.cmake 2>output; then fail "it made a package"; fi
expect_text output 'licence notice .*absent'

step "Optional parts are left out with a message, at configure time and at use"
try -DCMAKE_DISABLE_FIND_PACKAGE_{PkgConfig,httplib,mimalloc}=ON -Uhttplib* -DPERILUNE_DYGRAPHS=
expect_text output 'cpp-httplib was not found.*live server'
expect_text output 'dygraphs.* was not found.*plots'
expect_text output 'mimalloc was not found'
if cpack --config build/CPackConfig.cmake 2>output; then fail "it made a package"; fi
expect_text output 'made without cpp-httplib'
cmake --build build --target perilune-report >/dev/null
echo 'main;work 1' >stacks.folded
if build/bin/perilune-report stacks.folded --serve 0 2>output; then fail "it served"; fi
expect_text output 'no server, as cpp-httplib was missing'
build/bin/perilune-report stacks.folded -o page.html
expect_text page.html 'built without dygraphs'
