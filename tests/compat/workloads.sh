#!/usr/bin/env bash
# The benchmarks' own workloads give the same results as on stock Lua.
source "$(dirname "$0")/harness.sh"

export LUA_CPATH="${library%/*}/?.so;;"
for script in "$workloads"/own/*.lua "$workloads"/programs/{markdown,templates}.lua; do
  compare_with_stock "off count trace" "$script" 3
  expect_text expected '^status 0$'
done
