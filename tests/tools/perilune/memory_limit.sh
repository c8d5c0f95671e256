#!/usr/bin/env bash
# The profiler's lack of memory doesn't stop the program.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"

cat >fill.lua <<'END'
local kept = {}
local _, message = pcall(function() while true do kept = { kept } end end)
kept = nil
collectgarbage()
print(message)
END

ulimit -v 200000
for mode in count trace; do
  # Under this limit the report itself sometimes finds no memory. The run must then say that.
  for _ in 1 2 3 4 5; do
    rm -f a.txt
    expect 0 '' eval "lua --profile=$mode --profile-live-heap --profile-out a.txt fill.lua &>said"
    grep -q 'memory for the profile' said || break
    expect 0 'not enough memory*perilune: not enough memory for the profile' cat said
  done
  expect 0 'not enough memory*the profiler ran out of memory*' cat said
  expect 0 '*<anonymous> (fill.lua:2)*' cat a.txt
done
