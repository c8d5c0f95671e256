#!/usr/bin/env bash
# Usage: archive.sh ARCHIVE [THROWING_HOST]
#
# Unpacks the portable archive in a folder with a space, and uses it. It needs only tar and lua5.4,
# so scripts/portability also runs it on a bare system.
archive=$(realpath "$1")
throwing_host=${2:+$(realpath "$2")}
source "$(dirname "$0")/../scratch.sh"

mkdir 'my tools'
tar --extract --file "$archive" --directory 'my tools'
folders=("$scratch/my tools"/*)
((${#folders[@]} == 1)) || fail "the archive has ${#folders[@]} top folders"
top=${folders[0]}
PATH=$top/bin:$PATH
echo 'local function spin() repeat for _ = 1, 1e6 do end until os.clock() > 0.3 end spin()' >spin.lua

step "It is complete"
for file in include/perilune/perilune.h share/man/man1/perilune{,-run,-report}.1 \
  share/doc/perilune/notices/{abseil,boost,cli11,cpp-httplib,dygraphs,gcc-runtime,lua,mimalloc} \
  share/doc/perilune/notices/{protozero,zlib} lib/lua/5.{1,2,3,4,5}/perilune/profiler.so; do
  [[ -s $top/$file ]] || fail "it lacks $file"
done
if grep -rlF "$root/" "$top"; then fail "these name the checkout"; fi
for program in perilune perilune-attach perilune-run perilune-report; do
  "$program" --version >version
  expect_text version '[0-9]\.[0-9]+\.[0-9]+ \([0-9a-f]{7}'
done

step "It profiles on our VM"
perilune --profile-out ours.html --profile-out ours.plcap spin.lua
expect_text ours.html '"spin"'
expect_text ours.html Dygraph
perilune-report ours.plcap --view top >table
expect_text table 'spin \(spin.lua:1\)'

step "It profiles on a stock Lua"
perilune-run --profile-out stock.html --profile-out stock.json -- lua5.4 spin.lua
expect_text stock.html '"spin"'
expect_text stock.json '"vm": ?"Lua 5.4"'
perilune-run --vm perilune --profile-out swapped.json -- lua5.4 spin.lua
expect_text swapped.json '"vm": ?"Perilune"'
LUA_CPATH="$top/lib/lua/5.4/?.so" PERILUNE_OPTIONS=--profile-out=module.folded \
  lua5.4 -l perilune.agent spin.lua
expect_text module.folded ';spin '

if [[ $throwing_host ]]; then
  step "A host's exceptions pass through it"
  "$throwing_host" "$root/tests/agent/hosts/primes.lua" >plain
  perilune-run --profile-out host.folded -- "$throwing_host" "$root/tests/agent/hosts/primes.lua" >profiled
  expect_same plain profiled
fi
