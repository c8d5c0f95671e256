#!/usr/bin/env bash
# The profiler's lack of memory doesn't stop the program.
# shellcheck source-path=SCRIPTDIR
fixtures=$(realpath "$2")
source "$(dirname "$0")/harness.sh"

cat >fill.lua <<'END'
local kept = {}
local _, message = pcall(function() while true do kept = { kept } end end)
kept = nil
collectgarbage()
print(message)
END
within() { (ulimit -v "$1" && "${@:2}"); }

for mode in count trace; do
  expect 0 'not enough memory*the profiler ran out of memory*' \
    within 200000 lua --profile=$mode --profile-live-heap --profile-out $mode.txt fill.lua
  expect 0 '*<anonymous> (fill.lua:2)*' cat $mode.txt
done

# These leave room for only some of the profiler's threads, or for none.
for limit in {100..140..4}; do
  expect 0 '*ran*' within "${limit}000" lua --profile-out "$limit.txt" -e 'print "ran"'
  expect 0 '*print*' cat "$limit.txt"
done

# Whichever allocation fails, and whether or not any later one succeeds, nothing crashes.
script='local function f(n) return { n, n .. 0.5 } end for i = 1, 100 do f(i) end
  coroutine.wrap(f)(1) pcall(error) collectgarbage()'
for failures in 1 1000000; do
  for ((first = 0; ; first += 1 + first / 100)); do
    rm -rf recording
    status=0
    FIRST_FAILURE=$first FAILURES=$failures LD_PRELOAD=$fixtures/failing_malloc.so \
      lua --profile-out a.txt --profile-record recording -e "$script" &>said || status=$?
    [[ $status == 0 ]] || expect 0 '1 at *lua: *' echo "$status at allocation $first: $(<said)"
    grep -q 'no allocation failed' said && break
  done
  expect 0 '' test "$first" -gt 500
done
