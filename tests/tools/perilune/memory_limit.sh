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
  expect 0 'not enough memory*the profiler ran out of memory*' \
    lua --profile=$mode --profile-live-heap --profile-out a.txt fill.lua
  expect 0 '*<anonymous> (fill.lua:2)*' cat a.txt
done
