#!/usr/bin/env bash
# Usage: scripts.sh LIBRARIES LUA
#
# Runs each of the portable scripts on that Lua, with the agent that is built in LIBRARIES.
libraries=$1 lua=$2
source "$(dirname "$0")/../scratch.sh"
export LUA_PATH="$here/?.lua;$root/lua/?.lua;;" LUA_CPATH="$libraries/?.so;;"

for script in "$here"/scripts/*.lua; do
  mkdir "${script##*/}"
  (cd "${script##*/}" && "$lua" "$script") || fail "$script failed"
done

echo 'local function busy() local x = 0 for i = 1, 3e7 do x = x + i % 7 end end busy()' >app.lua
# Our VM reads PERILUNE_OPTIONS by itself.
PERILUNE_OPTIONS=--profile-out=app.folded "$lua" -l perilune.agent app.lua
expect_text app.folded '^<main> \(app.lua:0\);busy \(app.lua:1\) '

# Only that each workload runs: its figures need a quiet machine.
if "$lua" -e 'require "socket"' 2>/dev/null; then clock=wall; else clock=cpu; fi
CLOCK=$clock "$lua" "$root/bench/accuracy/run.lua" 1 0.01 >accuracy
expect_text accuracy 'deep recursion'
