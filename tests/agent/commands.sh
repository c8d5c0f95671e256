#!/usr/bin/env bash
# perilune-run finds the Lua in commands and their children, and changes nothing about them.
source "$(dirname "$0")/harness.sh"
export LUA_CPATH="$fixtures/?.so;;"
busy='local function busy() local stop = os.clock() + 0.25 repeat for _ = 1, 1e5 do end until os.clock() > stop end busy()'

step "Mistakes are refused before the command starts"
refused() {
  outcome perilune-run "${@:2}" touch started >actual
  expect_text actual "^perilune-run: .*$1"
  expect_text actual '^status 1$'
  [[ ! -e started ]] || fail "it started with ${*:2}"
}
refused "unknown flag '--profile-uot'" --profile-uot a.txt
refused "unknown option '--wm'" --wm host
refused 'host or perilune' --vm stock
refused 'add --vm perilune' --profile=trace
refused "'missing/a.txt': No such file" --profile-out missing/a.txt
refused 'cannot record' --profile-record /dev/null/recording
TMPDIR=missing refused 'TMPDIR must name a folder'
outcome perilune-run ./missing >actual
expect_text actual '^status 127$'
touch plain
outcome perilune-run ./plain >actual
expect_text actual '^status 126$'

step "Without Lua, nothing is written"
outcome perilune-run --profile-out none.txt sh -c 'exit 5' >actual
expect_text actual 'no Lua was profiled'
expect_text actual '^status 5$'
[[ ! -e none.txt ]] || fail "it wrote a profile"

step "Streams, LUA_INIT and LD_PRELOAD are kept"
echo 'print "from a file"' >init.lua
show='print(io.read(), os.getenv "LUA_INIT", os.getenv "LUA_INIT_5_3", ...) io.stderr:write "e" os.exit(3)'
for lua in lua5.1 lua5.3 luajit; do
  for setting in A=b LUA_INIT='print "init"' LUA_INIT=@init.lua LUA_INIT_5_3='print "own"'; do
    same_when_profiled env "$setting" sh -c "echo typed | $lua -e '$busy $show'"
    expect_text run.folded busy
  done
done
# shellcheck disable=SC2016
LD_PRELOAD=libm.so.6 perilune-run --profile=off sh -c 'echo "$LD_PRELOAD"' >actual
expect_text actual ':libm.so.6$'
perilune-run --profile=off lua5.2 -e 'assert(require("perilune.profiler").start())'

step "A #! line, a wrapper and children make one profile, with a worker for each state"
printf '#!/usr/bin/lua5.4\n%s\n' "$busy" >script
printf '#!/bin/sh\nexec /usr/bin/lua5.4 -e "package.path = package.path" ./script\n' >wrapper
cat >forks.lua <<END
local process, native = require "process_module", require "native_module"
local function in_child()
  $busy
end
if native.fork() == 0 then
  require("lfs").chdir "/"
  process.drop_privileges()
  in_child()
  process.exit_at_once()
end
print(native.wait())
END
chmod +x script wrapper
chmod 755 .
same_when_profiled sh -c './script; ./wrapper; lua5.4 forks.lua'
expect_text run.folded '^<main> \(./script:0\);busy \(./script:2\) '
expect_text run.folded 'in_child \(forks.lua:2\);busy '
perilune-run -- sh -c './script; lua5.4 -e ""' 2>summary
! grep 'note: .*too short' summary || fail "an idle worker spoke for all"
perilune-report run.plcap >summary
expect_text summary 'Lua 5.4, mode sample, .*, 4 workers'

step "A signal reaches the command once, and its death is passed on"
cat >counts_signals <<'END'
trap 'echo caught' USR1
echo ready
until [ -e enough ]; do sleep 0.05 & wait $!; done
END
await() { until (($(grep -c "$1" signals) >= $2)); do sleep 0.02; done; }
: >signals
setsid perilune-run --profile=off sh counts_signals >signals 2>/dev/null &
await ready 1
kill -USR1 $!
await caught 1
kill -USR1 -- -$!
await caught 2
sleep 0.3
touch enough
wait $!
(($(grep -c caught signals) == 2)) || fail "a signal came twice"
perilune-run --profile-out killed.json lua5.4 -e "$busy
  require('perilune.profiler').flush() require('process_module').terminate()" &
wait $! && status=0 || status=$?
((status == 143)) || fail "the status is $status"
expect_text killed.json '"busy"'
expect_text killed.json 'up to two seconds are missing'

step "A second Lua in one process runs unprofiled"
outcome perilune-run --profile-out two.json "$fixtures/two_luas" "$busy print(_VERSION)" \
  "$fixtures/plug_in_5.3.so" "$fixtures/plug_in_5.1.so" "$fixtures/plug_in_5.3.so" >actual
(($(grep -c '^Lua 5.[13]$' actual) == 3 && $(grep -c 'two different Luas' actual) == 1)) ||
  fail "$(<actual)"
expect_text two.json '"vm": *"Lua 5.3"'

step "Our VM takes the place of 5.4 alone, and a mix of VMs draws a warning"
perilune-run --vm perilune --profile-out ours.plcap sh -c "./script; $fixtures/two_luas '$busy' $fixtures/plug_in_5.4.so"
perilune-report ours.plcap >summary
expect_text summary '\(Perilune, mode count, .*, 2 workers'
outcome perilune-run --vm perilune sh -c "./script; lua5.1 script" >actual
expect_text actual '\(Lua 5.1, Perilune, mode sample'
expect_text actual 'different VMs'
outcome perilune-report run.plcap --diff ours.plcap >actual
expect_text actual 'different VMs, Perilune and Lua 5.4'

step "Real commands"
cp "$root/tests/compat/programs/stack_spec.lua" .
perilune-run --profile-out busted.json -- busted stack_spec.lua >/dev/null || true
expect_text busted.json 'busted/'
same_when_profiled luacheck --no-color --no-config /usr/share/lua/5.1/pl/stringx.lua
perilune-run --vm perilune --profile-out luacheck.json -- luacheck --no-config stack_spec.lua >/dev/null || true
expect_text luacheck.json 'luacheck/'
LUA_PATH=";;/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua" perilune-run --vm perilune \
  --profile-out luacheck.json -- lua5.4 "$(command -v luacheck)" stack_spec.lua >/dev/null || true
expect_text luacheck.json '"vm": *"Perilune"'
expect_text luacheck.json 'luacheck/'

step "A program that takes LuaJIT's profiler gets it, and the profile says so"
outcome perilune-run luajit -jp -e "$busy busy() busy()" >actual
expect_text actual '^100%'
expect_text actual 'warning: the program took SIGPROF'
