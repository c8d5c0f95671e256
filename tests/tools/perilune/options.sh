#!/usr/bin/env bash
# Options, scripts, their arguments and exit statuses.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"

expect 0 'Lua 5.4.*' lua -v <<<'print "stdin is not read"'
expect 0 $'1\n2' lua -e 'x = 1' '-eprint(x)' -e 'print(x + 1)'
expect 0 'Lua warning: shown' lua -e 'warn "hidden"' -W -e 'warn("sh", "own")'
expect 0 'usage: lua *-l g=mod*--profile-out*PERILUNE_OPTIONS*' lua --help
expect 0 'generational' lua -e 'print(collectgarbage "incremental")'

echo 'return { name = ... }' | tee plain.lua >versioned-2.lua
expect 0 $'plain\tplain\tversioned-2' \
  lua -l plain -lalias=plain -l versioned-2 -e 'print(plain.name, alias.name, versioned.name)'
expect 1 "lua: module 'absent' not found:*" lua -l absent -e 'print "not reached"'

echo 'print(table.concat(arg, " ", -2), ...)' >show.lua
expect 0 $'lua -E show.lua -v --profile\t-v\t--profile' lua -E show.lua -v --profile
cp show.lua ./-
expect 0 $'lua -- - a\ta' lua -- - a
expect 0 $'lua -W - a\ta' lua -W - a <show.lua
expect 0 '100' lua -e 'arg[1] = 100' - 1 <<<'print(...)'
expect 0 $'lua\t-e' lua -e 'print(arg[0], arg[1])'
expect 0 'piped' lua <<<'print "piped"'
expect 0 'piped' lua -- <<<'print "piped"'

printf '\xEF\xBB\xBF#!/usr/bin/env lua\r\nprint [[a\r\nb]]\r\nerror "here"\r\n' >windows.lua
expect 1 $'a\nb\nlua: windows.lua:4: here\nstack traceback:\n*windows.lua:4: in main chunk*' \
  lua windows.lua

expect 1 'lua: cannot open absent.lua: No such file or directory' lua absent.lua
expect 1 'lua: (command line):1: syntax error near <eof>' lua -e 'x'
expect 1 'lua: (error object is a table value)*' lua -e 'error {}'
expect 1 'lua: told' lua -e 'error(setmetatable({}, { __tostring = function() return "told" end }))'
expect 1 "lua: 'arg' is not a table" lua -e 'arg = nil' show.lua
for option in -h -vv -Ex --- --prof; do
  expect 1 "lua: unrecognized option '$option'"$'\nusage: *' lua "$option"
done
expect 1 $'lua: \'-e\' needs argument\nusage: *' lua -e
expect 1 $'lua: \'-l\' needs argument\nusage: *' lua -l -v

closing='local _ <close> = setmetatable({}, { __close = function() io.write "closed" end })'
expect 3 '' lua -e "$closing os.exit(3)"
expect 1 'closed' lua -e "$closing os.exit(false, true)"
expect 0 'finalized' lua -e 'x = setmetatable({}, { __gc = function() io.write "finalized" end })'
expect 0 $'lua_debug> 2\nlua_debug> done' \
  lua -e 'debug.debug() print "done"' <<<$'print(1 + 1)\ncont\nprint(3)'
