#!/usr/bin/env bash
# A fatal signal ends the program as it would unprofiled, whatever the outputs do.
# shellcheck source-path=SCRIPTDIR
fixtures=$(realpath "$2")
source "$(dirname "$0")/harness.sh"
export LUA_CPATH="$fixtures/?.so"
prelude='process, profiler = require "process_module", require "perilune.profiler"
  function marked() end marked()'
# The shell's own word on a signal stays out of the output.
status_of() { bash -c '"$@" 2>&3; echo $?' - "$@" 3>&2 2>/dev/null; }

# No more of the script runs, however long the profile takes to write.
expect 0 143 status_of lua --profile=trace --profile-record recording --profile-out a.html -e "$prelude
  for _ = 1, 20000 do marked() end process.terminate() print 'ran on'"
expect 0 '*marked*' grep -o -m 1 marked a.html
expect 0 20001 lua -e 'for _, row in ipairs(require("perilune.capture").open("recording"):report().functions) do
  if row.name == "marked" then print(row.calls) end end'

# The signal may land while the profiler is at work.
for round in {1..10}; do
  rm -f output a.json
  lua --profile-hz=20000 --profile-out a.json -e "$prelude print 'ready' io.flush()
    while true do coroutine.wrap(marked)() profiler.frame_mark() profiler.last_frame() end" >output &
  wait_for output ready
  kill -TERM $!
  status=0
  wait $! 2>/dev/null || status=$?
  expect 0 "$round 143" echo "$round $status"
  expect 0 '*"marked"*' cat a.json
done

# Other threads read the line counts while the program runs, sleeps and dies.
expect 0 143 status_of lua --profile-record counted --profile-out a.lcov -e "$prelude
  for round = 1, 30 do
    pcall(load('for _ = 1, ' .. round .. ' do marked() end error()'))
    process.sleep(0.03)
  end
  process.terminate()"
expect 0 466 lua -e 'for _, row in ipairs(require("perilune.capture").open("counted"):report().functions) do
  if row.name == "marked" then print(row.work) end end'

# Outputs that never finish. Files come first, wherever they were named.
mkfifo unread.json errors
expect 0 143 status_of lua --profile-out unread.json --profile-out b.json \
  -e "$prelude process.terminate() print 'ran on'" &
without_reader=($!)
for mode in metrics sample trace; do
  for before in '' 'profiler.pause()'; do
    expect 0 143 status_of lua --profile=$mode --profile-out unread.json \
      -e "$prelude $before process.terminate() print 'ran on'" &
    without_reader+=($!)
  done
done
expect 0 143 status_of bash -c 'exec "$@" 2<>errors' - \
  lua --profile -e "$prelude process.fill_standard_error() process.terminate()"
for job in "${without_reader[@]}"; do wait "$job"; done
expect 0 '*"marked"*' cat b.json

# The reader of the script's output leaves.
# shellcheck disable=SC2016
expect 0 $'line\n141' bash -c '"$@" | head -1; echo "${PIPESTATUS[0]}"' - env --default-signal=PIPE \
  lua --profile-out c.json -e "$prelude while true do print 'line' end"
expect 0 '*"marked"*' cat c.json

# The first process of a container gets no signal's default action.
if unshare --map-root-user --pid --fork true; then
  expect 143 '' unshare --map-root-user --pid --fork \
    lua --profile-record contained --profile-out d.json -e "$prelude process.terminate() print 'ran on'"
  expect 0 '*"marked"*' cat d.json
else
  [[ ${CI-} == true ]] || exit 77
  exit 1
fi
