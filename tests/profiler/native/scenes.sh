#!/usr/bin/env bash
# scenes.sh SCENE PERILUNE LIBRARY FIXTURES LUA_HEADERS: the setting `native` harms no program, and
# gives no function a wrong name.
scene=$1 perilune=$2 library=$3 fixtures=$4 lua_headers=$5
# shellcheck source=tests/scratch.sh
source "$(dirname "$0")/../../scratch.sh"
export LUA_CPATH="$fixtures/?.so" FIXTURES=$fixtures

expect_no_text() { ! grep -E -e "$2" "$1" || fail "$1 has something like '$2'"; }

# profile FLAG...: runs the Lua on standard input, and leaves its stacks in out.folded.
profile() {
  { echo 'local busy, fixtures = require "busy", os.getenv "FIXTURES"' && cat; } >script.lua
  "$perilune" --profile-native --profile-out=out.folded "$@" script.lua
}

host() { "$fixtures/native_host" "$@"; }

# figure FILE NAME
figure() { awk -v name="$2" '$1 == name { print $2 }' "$1"; }

scene_descriptors() {
  seq 1000 >input
  profile <<'LUA'
busy.spin(0.05)
busy.close_descriptors()
local inputs, outputs = {}, {}
for i = 1, 4 do
  inputs[i], outputs[i] = assert(io.open("input")), assert(io.open("output" .. i, "w"))
end
busy.allocate(0.1)
busy.run_plugins(0.1, fixtures .. "/alpha.so")
for i = 1, 4 do assert(assert(outputs[i]:write(inputs[i]:read("a"))):close()) end
LUA
  for output in output{1..4}; do expect_same input "$output"; done
  expect_text out.folded ';run_plugins;plugin_run;alpha_work'
}

scene_loader() {
  profile <<<'busy.iterate(0.3) busy.reload(0.2, fixtures .. "/alpha.so") busy.allocate(0.2)'
  expect_text out.folded 'iterate \[C\];iterate;[^;]*dl_iterate_phdr'
  expect_text out.folded 'reload \[C\];reload;[^;]*dlopen'
  expect_text out.folded 'allocate \[C\];allocate;[^;]*(malloc|free)'
}

scene_stacks() {
  profile <<<'busy.damage_stack(0.2) busy.on_other_stack(0.1) busy.in_handler(0.1)
    busy.tail_call(0.2)'
  expect_text out.folded 'damage_stack \[C\];.*scramble;burn'
  expect_text out.folded 'on_other_stack \[C\];.*burn_elsewhere;burn'
  expect_text out.folded 'in_handler \[C\];in_handler;.*;on_signal;burn'
  expect_text out.folded 'tail_call \[C\];(tail_call;)?call_api;lua_stringtonumber'
  expect_no_text out.folded '\[C\];.*(;main|_start)[; ]'
}

scene_signals() {
  profile <<<'busy.spin(0.25) busy.reset_signals() busy.spin(0.25)'
  expect_text out.folded 'spin \[C\];spin;burn'
  "$perilune" -e 'require("busy").block_signals()
    local profiler = require "perilune.profiler"
    profiler.start { native = true, out = "blocked.txt" } profiler.stop()' 2>errors
  expect_text blocked.txt 'no native stacks: the program handles or blocks'
  # A program with nothing to catch has only a remark in its profile.
  "$perilune" --profile-native --profile-out=idle.txt -e 'local _ = 1' 2>errors
  expect_text idle.txt 'no native stacks: none was caught'
  expect_same /dev/null errors
}

scene_unloading() {
  profile <<'LUA'
local alpha, omega = fixtures .. "/alpha.so", fixtures .. "/omega.so"
local function first() return (busy.run_plugins(0.003, alpha)) end
local function second() return (busy.run_plugins(0.004, omega)) end
local shared = 0
for _ = 1, 80 do shared = shared + (first() == second() and 1 or 0) end
assert(shared > 0, "the libraries never had the same address")
local function both() busy.run_plugins(0.25, alpha, omega) end
both()
LUA
  for stack in 'first .*;alpha' 'second .*;omega' 'both .*;alpha' 'both .*;omega'; do
    expect_text out.folded "${stack}_work"
  done
  expect_no_text out.folded 'first .*omega_work|second .*alpha_work|generated code'
}

scene_replacing() {
  profile --profile-out=out.txt <<'LUA'
local function install(name, path)
  local from, to = assert(io.open(fixtures .. name, "rb")), assert(io.open(path, "wb"))
  assert(assert(to:write(from:read("a"))):close() and from:close())
end
local function first(seconds) busy.run_plugins(seconds, "./plugin.so") end
local function second(seconds) busy.run_plugins(seconds, "./plugin.so") end
for turn = 1, 30 do
  local seconds = turn == 1 and 0.08 or 0.006
  install("/alpha.so", "plugin.so") first(seconds)
  install("/omega.so", "plugin.so") second(seconds)
end
-- An upgrade: the old library stays loaded, and its name now leads to a new one.
install("/alpha.so", "plugin.so")
assert(package.loadlib("./plugin.so", "*"))
install("/omega.so", "new.so")
assert(os.rename("new.so", "plugin.so"))
local function upgraded() busy.run_plugins(0.1, "./plugin.so") end
upgraded()
LUA
  expect_text out.folded 'first .*;alpha_work'
  expect_text out.folded 'second .*;omega_work'
  expect_text out.folded 'upgraded .*;run_plugins [0-9]'
  expect_no_text out.folded '(first|upgraded) .*omega_work|second .*alpha_work'
  expect_text out.txt 'some native frames are left out'
}

scene_stripped() {
  strip -o bare.so "$fixtures/alpha.so"
  profile <<<'busy.run_plugins(0.2, "./bare.so")'
  local address
  address=$(nm "$fixtures/alpha.so" | sed -n 's/^0*\(.*\) t alpha_work$/\1/p')
  expect_text out.folded ";plugin_run;bare\.so\+0x${address}[ ;]"
  [[ $(grep -oE 'plugin_run;bare[^; ]*' out.folded | sort -u | wc -l) == 1 ]] ||
    fail "one function has several frames"
}

# There are more catches than are kept, and the last ones have the same chance as the first.
scene_long_call() {
  profile <<<'local alpha = fixtures .. "/alpha.so"
    busy.run_plugins(0.65, alpha, alpha, alpha, alpha, fixtures .. "/omega.so")'
  awk '/alpha_work/ { alpha += $NF } /omega_work/ { omega += $NF }
    END { exit !(omega > 0.1 * (alpha + omega) && omega < 0.3 * (alpha + omega)) }' out.folded ||
    fail "the last fifth of a call has another share of it: $(cat out.folded)"
}

scene_fork() {
  # In a child, what the parent's other threads held looks leaked.
  export LSAN_OPTIONS=detect_leaks=0
  profile --profile-out=%p.process.folded <<<'busy.spin(0.05)
    if busy.fork() == 0 then busy.run_plugins(0.1, fixtures .. "/omega.so") return end
    assert(busy.wait() == 0) busy.run_plugins(0.1, fixtures .. "/alpha.so")'
  cat ./*.process.folded >both
  expect_text both ';omega_work'
  expect_text both ';alpha_work'
}

scene_forks_beside_thread() {
  host forks 12 >out
  for child in {0..11}; do expect_text out "^child-$child .*spin \[C\];spin;burn"; done
}

scene_threads() {
  host threads >out
  for state in first second; do
    expect_text out "^$state .*spin \[C\];spin;burn"
    expect_text out "^$state .*allocate \[C\];allocate"
  done
  expect_no_text out 'spin \[C\];allocate|allocate \[C\];spin'
  (($(figure out timers) <= 1)) || fail "a thread's timer outlived it"
  host nested >out
  expect_text out '^outer .*spin \[C\];spin;burn'
  expect_text out '^inner .*allocate \[C\];allocate'
}

scene_many_states() {
  host states 1 >one
  host states 1000 >many
  host plain_states 1000 >plain
  expect_text many '^middle .*spin \[C\];spin;burn'
  # A spare file thread comes and goes.
  (($(figure many threads) <= $(figure one threads) + 1)) || fail "states have threads"
  (($(figure many kib) - $(figure plain kib) < 3000)) || fail "a state takes over 3 KiB"
  [[ -e /proc/self/timers ]] || return 0
  expect_text many '^timers 1$'
  expect_text many '^timers_left 0$'
}

# The first has 512 bytes beyond what the kernel needs. On most processors, the second has less.
scene_signal_stack() {
  local least=2048
  [[ $(uname -m) != aarch64 ]] || least=5120
  for size in 0 "$least"; do
    host signal_stack "$size" >out
    expect_text out 'spin \[C\];spin;burn'
  done
}

scene_go() {
  GOCACHE=$fixtures/go-cache GOPATH=$scratch/go GOFLAGS='' GOPROXY=off CGO_ENABLED=1 \
    CGO_CFLAGS="-I$lua_headers -I$root/include" CGO_LDFLAGS="$library -Wl,-rpath,${library%/*}" \
    go build -o host "$here/fixtures/host.go"
  ./host >out
  expect_text out 'spin \[C\];spin;burn'
}

"scene_$scene"
