#!/usr/bin/env bash
# The profiler's flags, and that no way of ending loses a profile.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"

marked='local function marked() end marked()'

# has FILE GLOB, and then removes the file.
has() {
  expect 0 "$2" cat "$1"
  rm "$1"
}

# Flags and the environment.
expect 0 $'out\n*marked*' lua --profile -e "$marked print 'out'"
expect 0 '*marked*' env PERILUNE_OPTIONS=--profile lua -e "$marked"
expect 0 '' env PERILUNE_OPTIONS=--profile lua --profile=off -e "$marked"
expect 0 '' env PERILUNE_OPTIONS=--profile=bad lua -E -e "$marked"
expect 0 '' env PERILUNE_OPTIONS='--profile=trace --profile-out=no.json' lua --profile-out a.json -e ''
has a.json '*"mode":*"trace"*'
expect 0 '*hz*' lua --profile-sample-rate=5 --profile-out a.json -e ''
expect 0 '' lua --profile-hz=1 --profile-out a.folded --profile-out a.json -e ''
has a.json '*run was too short to sample*'
has a.folded '(too short to sample) [1-9]*'

# Mistakes are refused in one line, before the script runs or an old profile is replaced.
echo old >a.folded
refused() { expect 1 "lua: $1" lua "${@:2}" && (($(lua "${@:2}" 2>&1 | wc -l) == 1)); }
refused "*'fast'*trace" --profile=fast -e 'print "ran"'
refused "*'missing/a.txt': No such file or directory" --profile-out missing/a.txt -e 'print "ran"'
refused "*'a.doc'*.folded*" --profile-out a.doc -e 'print "ran"'
refused "*'calls' needs mode trace, not count" --profile-weight calls -e 'print "ran"'
refused "*needs mode sample*" --profile=metrics --profile-out a.folded -e 'print "ran"'
refused 'cannot open missing.lua*' --profile-out a.folded missing.lua
refused 'cannot open missing.lua*' --profile missing.lua
PERILUNE_OPTIONS=--profile-hz=x refused "PERILUNE_OPTIONS: *'x'*" -e 'print "ran"'
has a.folded old

# signalled SIGNAL CODE: sends the signal when the code is ready. Its input never ends.
signalled() {
  local status=0
  rm -f output
  env --default-signal=INT lua "${flags[@]}" -e "$marked print 'ready' io.flush() $2" \
    >output 2>&1 <>input &
  wait_for output ready
  kill "-$1" $!
  wait $! 2>/dev/null || status=$?
  return $status
}
mkfifo input
for mode in count trace; do
  flags=("--profile=$mode" --profile-out a.json)
  expect 3 '*' lua "${flags[@]}" -e "$marked os.exit(3)" && has a.json '*"marked"*'
  expect 3 '*' lua "${flags[@]}" -e "$marked os.exit(3, true)" && has a.json '*"marked"*'
  expect 1 '*boom*' lua "${flags[@]}" -e "$marked error 'boom'" && has a.json '*"marked"*'
  expect 1 '' signalled INT 'while true do end' && has a.json '*"marked"*'
  expect 143 '' signalled TERM 'while true do end' && has a.json '*"marked"*'
  expect 143 '' signalled TERM 'io.read()' && has a.json '*"marked"*'
done
expect 0 '' lua -e "require('perilune.profiler').start { out = 'a.json' } $marked"
has a.json '*"marked"*'

# A blocked read is not interrupted, and has wall time but next to no CPU time.
expect 0 '' lua -e 'local profiler = require "perilune.profiler"
  profiler.start { hz = 5000 }
  assert(io.popen("sleep 0.3; echo done"):read() == "done")
  local read = profiler.report().functions[1]
  assert(read.name == "file:read" or read.name == "io.popen")
  assert(profiler.report().cpu_time_ns < profiler.report().wall_time_ns - 2e8)'

# A child with the same options writes beside its parent.
expect 0 '*' env PERILUNE_OPTIONS=--profile-out=a.json lua -e "$marked
  os.execute [[lua -e 'local function child() end child()']]"
has a.json '*"marked"*'
has a.[0-9]*-1.json '*"child"*'

# A profile started from outside is not the script's to start or stop.
expect 0 'nil*outside*' lua --profile-out a.json -e "local profiler = require 'perilune.profiler'
  print(profiler.start()) profiler.pause() profiler.stop() $marked"
has a.json '*"marked"*program called pause*'
expect 0 '' lua --profile-out a.json -e "require('perilune.profiler').reset()"
has a.json '*program called reset*'

# A setting without effect draws one warning, whoever gave it.
expect 0 'perilune: warning: sample_rate * hz * sampled' \
  lua -e 'require("perilune.profiler").start { sample_rate = 5 }'
expect 0 1 sh -c 'lua --profile-sample-rate=5 -e "" 2>&1 | grep -c "sample_rate .* hz "'

# The main chunk's variables count as alive at the end, and garbage does not.
expect 0 '*' lua --profile-live-heap --profile-weight live_bytes --profile-out a.folded -e '
  local kept = {}
  local function leak() return {} end
  local function churn() return {} end
  for i = 1, 5000 do kept[i] = leak() churn() end'
expect 0 '*;leak *' cat a.folded
expect 1 '' grep churn a.folded
rm a.folded output input
expect 0 bin ls -A
