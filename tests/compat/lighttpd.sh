#!/usr/bin/env bash
# lighttpd's mod_magnet answers the same on the preloaded library, and can be profiled.
source "$(dirname "$0")/harness.sh"

PATH=$PATH:/usr/sbin

server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$scratch"' EXIT

# serve NAME VARIABLE=VALUE...: starts a server, and keeps its answers to some requests.
serve() {
  local port
  port=$(lua5.4 -e 'print((select(2, require("socket").bind("127.0.0.1", 0):getsockname())))')
  cat >lighttpd.conf <<END
server.bind = "127.0.0.1"
server.port = $port
server.document-root = "$scratch"
server.modules = ("mod_magnet")
magnet.attract-raw-url-to = ("$here/programs/magnet.lua")
END
  env "${@:2}" lighttpd -D -f lighttpd.conf 2>"$1.log" &
  server=$!
  until grep -qs 'server started' "$1.log"; do
    kill -0 "$server" || fail "lighttpd did not start: $(<"$1.log")"
    sleep 0.05
  done
  lua5.4 - "$port" >"$1" <<'END'
for _, path in ipairs { "/primes/30", "/primes/2000", "/missing", "/fail", "/primes/10" } do
  local body, status = require("socket.http").request("http://127.0.0.1:" .. arg[1] .. path)
  print(status, body)
end
END
  kill "$server"
  wait "$server" || true
  server=
}

serve expected
expect_text expected '^200	2 3 5 7 11 13 17 19 23 29$'
expect_text expected '^500'

# Only Perilune writes a profile, so this also shows which library ran.
serve profiled LD_PRELOAD="$library" PERILUNE_OPTIONS="--profile=trace --profile-out=$scratch/web.folded"
expect_same expected profiled
cat web*.folded >all
expect_text all 'primes_up_to \([^;]*:10\);is_prime \('
