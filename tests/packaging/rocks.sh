#!/usr/bin/env bash
# Usage: rocks.sh RELEASE_FOLDER
#
# Installs the rock for Lua 5.1 and for 5.4, both from a git clone and ready built, and uses each.
release=$(realpath "$1")
source "$(dirname "$0")/../scratch.sh"
export CMAKE_CXX_COMPILER_LAUNCHER=$cached

cat >spin.lua <<'END'
local profiler = require "perilune.profiler"
local function spin() repeat for _ = 1, 1e6 do end until os.clock() > 0.3 end
assert(profiler.start { out = "spin.plcap" })
spin()
assert(require("perilune.agent").running(), "the modules are not one profiler")
profiler.stop()
END

# use VERSION TREE
use() (
  rm -f spin.plcap
  eval "$(luarocks --lua-version "$1" --tree "$2" path)"
  "lua$1" spin.lua
  perilune-report spin.plcap --view top >table
  expect_text table 'spin \(spin.lua:2\)'
  # A project's own copy of the stand-in comes first on the path.
  LUA_PATH="$root/lua/?.lua" "lua$1" spin.lua
)

snapshot_working_tree perilune.git
git clone --quiet perilune.git clone
for version in 5.1 5.4; do
  step "luarocks make, for Lua $version"
  (cd clone && luarocks --lua-version $version --tree "$scratch/made-$version" make >/dev/null)
  use $version "$scratch/made-$version"

  step "luarocks install, for Lua $version"
  luarocks --lua-version $version --tree "$scratch/$version" install "$release"/*.linux-*.rock \
    >/dev/null
  use $version "$scratch/$version"
done
[[ ! -e clone/build.luarocks/vm ]] || fail "the rock built the VM"

step "The source rock has the project"
luarocks unpack "$release"/*.src.rock >/dev/null
ls perilune-*/perilune-*/CMakeLists.txt
