#!/usr/bin/env bash
# Ctrl-C.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"

# interrupted CODE [COUNT]: sends SIGINT when the code prints "ready 1", "ready 2" and so on.
interrupted() {
  local status=0 step
  rm -f output
  lua -e "$1" >output 2>&1 &
  for ((step = 1; step <= ${2-1}; ++step)); do
    wait_for output "ready $step"
    kill -INT $!
  done
  wait $! || status=$?
  cat output
  return $status
}

expect 1 $'ready 1\nlua: *interrupted!\nstack traceback:*' \
  interrupted 'print "ready 1" while true do end'
expect 0 $'ready 1\nfalse\t*interrupted!' \
  interrupted 'print(pcall(function() print "ready 1" while true do end end))'
# The second one is fatal.
expect 130 $'ready 1\nready 2' \
  interrupted 'pcall(function() print "ready 1" while true do end end)
    print "ready 2" while true do end' 2
