#!/usr/bin/env bash
# HAProxy runs Lua 5.3 on two threads, in coroutines that its own count hook makes yield.
# shellcheck source-path=SCRIPTDIR/..
source "$(dirname "$0")/../harness.sh"
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$scratch"' EXIT

cat >service.lua <<END
local count_primes = dofile "$here/primes.lua"
core.register_service("primes", "http", function(applet)
  if applet.path == "/fail" then error "on purpose" end
  while applet.path == "/forever" do count_primes(100) end
  applet:set_status(200)
  applet:start_response()
  applet:send(count_primes(3000) .. " primes")
end)
END

# serve NAME LOAD WRAPPER...
serve() {
  local port
  port=$(free_port)
  cat >haproxy.cfg <<END
global
  nbthread 2
  tune.lua.service-timeout 1s
  $2 $scratch/service.lua
defaults
  mode http
  timeout client 60s
frontend web
  bind 127.0.0.1:$port
  http-request use-service lua.primes
END
  "${@:3}" haproxy -db -f haproxy.cfg 2>"$1.log" &
  server=$!
  answers "$port" 20 /primes >"$1.other" &
  answers "$port" 20 /primes /fail >"$1"
  wait $!
  # Only its own hook can end this one.
  answers "$port" 1 /forever >>"$1"
  kill -USR1 "$server"
  wait "$server"
  server=
}

serve expected lua-load
expect_text expected '^200	430 primes$'
for load in lua-load lua-load-per-thread; do
  serve actual $load perilune-run --profile-out run.folded --profile-out run.plcap --
  expect_same expected actual
  expect_text actual.log 'execution timeout'
  expect_text run.folded '^<anonymous> \([^;]*service.lua:2\);.*is_prime \([^;]*primes.lua:2\) '
  perilune-report run.plcap --view top --top 1 >hottest
  expect_text hottest is_prime
done
