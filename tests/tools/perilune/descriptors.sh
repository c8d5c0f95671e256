#!/usr/bin/env bash
# The profiler leaves the program's descriptors alone, and no output changes the program's status.
# shellcheck source-path=SCRIPTDIR
fixtures=$(realpath "$2")
source "$(dirname "$0")/harness.sh"
export LUA_CPATH="$fixtures/?.so"
prelude='process, profiler = require "process_module", require "perilune.profiler"
  function marked() end marked()'

# A daemon closes every descriptor, and opens files of its own under their numbers.
lua --profile-record recording --profile-out a.json -e "$prelude" -e '
  assert(profiler.flush())
  local events = require("perilune.capture").open("recording"):frames()
  assert(events())
  process.close_descriptors(3)
  local files = {}
  for i = 1, 5 do files[i] = assert(io.open("file" .. i, "w")) end
  for _ = 1, 3 do
    for i, file in ipairs(files) do file:write(i):flush() end
    marked()
    assert(profiler.flush())
  end
  while events() do end
  assert(process.count_descriptors() == 8)'
expect 0 111222333444555 cat file1 file2 file3 file4 file5
expect 0 4 lua -e 'for _, row in ipairs(require("perilune.capture").open("recording"):report().functions) do
  if row.name == "marked" then print(row.calls) end end'
expect 0 '*"marked"*' cat a.json

# Its files take the numbers of the standard streams too.
ln -s /dev/stdout stdout.txt
for flags in --profile --profile-out=stdout.txt; do
  expect 0 '' lua $flags -e "$prelude" -e 'process.close_descriptors(0)
    for i = 1, 3 do _G[i] = assert(io.open("file" .. i, "w")):write(i) end'
  expect 0 123 cat file1 file2 file3
done

# It has used up its descriptors.
expect 0 '' bash -c 'ulimit -n 300; LSAN_OPTIONS=detect_leaks=0 "$@"' - lua --profile-out b.json -e "$prelude" -e '
  for i = 1, 300 do _G[i] = io.open "/dev/null" end assert(profiler.dump "c.json") os.exit(0)'
expect 0 '*"marked"*"marked"*' cat b.json c.json

# An output that leads to one of its streams is written through that, after what it printed.
ln -s /dev/fd/7 seven.txt
echo earlier | tee log >log7
lua --profile-out stdout.txt --profile-out seven.txt -e "$prelude print 'printed'" >>log 7>>log7
expect 0 $'earlier\nprinted\n*marked*' cat log
expect 0 $'earlier\n*marked*' cat log7
expect 0 $'printed\n*marked*' lua --profile-out stdout.txt -e "$prelude print 'printed'"

# The reader of an output leaves early, and an output passes the limit on file sizes.
busy="$prelude for _ = 1, 50000 do marked() end os.exit(7)"
mkfifo pipe.plcap
head -c 1 pipe.plcap >/dev/null &
expect 7 "*'*pipe.plcap': Broken pipe*" \
  lua --profile=trace --profile-out pipe.plcap --profile-out d.folded -e "$busy"
expect 7 "*'*big.plcap': File too large*" bash -c 'ulimit -f 64; "$@"' - \
  lua --profile=trace --profile-out big.plcap --profile-out e.folded -e "$busy"
expect 0 '*marked*marked*' cat d.folded e.folded
expect 7 '*File too large; the program goes on' bash -c 'ulimit -f 64; "$@"' - \
  lua --profile=trace --profile-record small -e "$busy"

# Nobody reads its standard error.
mkfifo errors
expect 7 '' bash -c 'exec 5<>errors 2>errors 5<&-; "$@"' - lua --profile -e "$busy"

# It doesn't wait for a graphics driver.
STUCK_NVML=$PWD/driver LD_LIBRARY_PATH=$fixtures/stuck lua --profile=metrics --profile-out f.json \
  -e "$prelude repeat process.sleep(0.01) until io.open 'driver'"
expect 0 '*"metrics"*' cat f.json
