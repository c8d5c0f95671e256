#!/usr/bin/env bash
# The interactive mode, from a pipe and on a terminal.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"

expect 0 $'Lua 5.4*\n> 1 + 1, nil\n2\tnil\n> x =\n>> 5\n> =x\n5\n> ' \
  lua -i <<<$'1 + 1, nil\nx =\n5\n=x'
expect 0 $'*\nstdin:1: oops\nstack traceback:*\n> 7\n7\n> ' lua -i <<<$'error "oops"\n7'
expect 0 $'*>> stdin:1: unexpected symbol near <eof>\n> ' lua -i <<<'x ='
expect 0 $'*\na: do\nb: end\na: ' lua -e '_PROMPT, _PROMPT2 = "a: ", "b: "' -i <<<$'do\nend'
expect 0 "*error calling 'print' (attempt to call a nil value)*" lua -e 'print = nil' -i <<<'1'
echo 'x = "set by the script"' >script.lua
expect 0 $'*\nset by the script\n> ' lua -i script.lua <<<'x'

# Each line is typed only when its prompt is up, since libedit flushes earlier input.
type_session() {
  wait_for screen '> '
  printf 'n = 0 _PROMPT = setmetatable({}, { __tostring = function() return n .. "> " end })\n'
  wait_for screen '0> '
  printf 'n + 20\001n = \n' # Ctrl-A goes to the start of the line
  wait_for screen '20> '
  printf '\020\n' # Ctrl-P brings that line back
  wait_for screen '40> '
  printf 'n = 40 + #"é"\n'
  wait_for screen '42> '
  printf '\004'
}
# shellcheck disable=SC2094
type_session | TERM=xterm LC_ALL=C.UTF-8 timeout 100 script -qfec lua /dev/null >screen
expect 0 'Lua 5.4*' cat screen
