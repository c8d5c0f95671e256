#!/usr/bin/env bash
# LUA_INIT and the module paths.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"

expect 0 '-e' env LUA_INIT='x = arg[1]' lua -e 'print(x)'
expect 0 '2' env LUA_INIT='x = 1' LUA_INIT_5_4='x = 2' lua -e 'print(x)'
echo 'x = "from a file"' >init.lua
expect 0 'from a file' env LUA_INIT=@init.lua lua -e 'print(x)'
expect 1 'lua: LUA_INIT:1: early*' env LUA_INIT='error "early"' lua -e 'print "not reached"'

show='print(package.path, package.cpath)'
path=$(lua -e 'print(package.path)')
cpath=$(lua -e 'print(package.cpath)')
expect 0 '*/share/lua/5.4/?.lua;*./?/init.lua' echo "$path"
expect 0 $'b\td' env LUA_PATH=a LUA_PATH_5_4=b LUA_CPATH=c LUA_CPATH_5_4=d lua -e "$show"
expect 0 "a;$path;b;;c"$'\t'"$cpath" env LUA_PATH='a;;b;;c' LUA_CPATH=';;' lua -e "$show"
expect 0 "$path;a"$'\t'"b;$cpath" env LUA_PATH=';;a' LUA_CPATH='b;;' lua -e "$show"
expect 0 "$path"$'\t'"$cpath" env LUA_INIT='error()' LUA_PATH=a LUA_CPATH=b lua -E -e "$show"
