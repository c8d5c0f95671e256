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

# Sharing one processor with others is no wait, wherever the kernel puts the program aside.
echo 'repeat for _ = 1, 20000 do end until os.clock() > 0.08' >crowded.lua
processor=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
for rival in 1 2 3 4; do
  PERILUNE_OPTIONS="--profile=sample --profile-out=crowded$rival.txt" \
    taskset -c "$processor" "$lua" -l perilune.agent crowded.lua &
done
wait
cat crowded?.txt >crowded
expect_text crowded 'no processor was free'
! grep 'waited for' crowded || fail "being put aside was taken for a wait"

# Only that each workload runs: its figures need a quiet machine.
if "$lua" -e 'require "socket"' 2>/dev/null; then clock=wall; else clock=cpu; fi
CLOCK=$clock "$lua" "$root/bench/accuracy/run.lua" 1 0.01 >accuracy
expect_text accuracy 'deep recursion'
