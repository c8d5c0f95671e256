# shellcheck shell=bash
# What the tests of perilune-run share. Each takes the folder of the programs, and that of fixtures.
PATH=$(realpath "$1"):$PATH:/usr/sbin
# shellcheck disable=SC2034
fixtures=$(realpath "$2")
source "$(dirname "${BASH_SOURCE[0]}")/../scratch.sh"
exec </dev/null

# outcome COMMAND...: all that it prints, and its exit status.
outcome() {
  local status=0
  "$@" 2>&1 || status=$?
  echo "status $status"
}

# same_when_profiled COMMAND...: leaves what it did in `expected`, and its profile in run.folded.
same_when_profiled() {
  rm -f run.folded
  outcome "$@" >expected
  outcome perilune-run --profile-out run.folded --profile-out run.plcap -- "$@" >actual
  expect_same expected actual
}

free_port() { lua5.4 -e 'print((select(2, require("socket").bind("127.0.0.1", 0):getsockname())))'; }

# answers PORT COUNT PATH...: asks a server on this machine for each path so many times.
answers() {
  lua5.4 - "$@" <<'END'
local socket, http = require "socket", require "socket.http"
for _ = 1, 600 do
  local connection = socket.connect("127.0.0.1", arg[1])
  if connection then connection:close() break end
  socket.sleep(0.05)
end
for _ = 1, tonumber(arg[2]) do
  for i = 3, #arg do
    local body, status = http.request("http://127.0.0.1:" .. arg[1] .. arg[i])
    print(status, body)
  end
end
END
}
