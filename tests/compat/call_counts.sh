#!/usr/bin/env bash
# On luacheck checking Penlight, the profiler counts the calls that a hook counts on stock Lua.
source "$(dirname "$0")/harness.sh"

run=("$here/programs/count_calls.lua" "$workloads/programs/luacheck.lua" "${SIZE-15}")
/usr/bin/lua5.4 "${run[@]}" >expected
(($(wc -l <expected) > 300)) || fail "the hook saw too few functions"
for mode in count trace; do
  MODE=$mode "$perilune" "${run[@]}" >"$mode"
  expect_same expected "$mode"
done
