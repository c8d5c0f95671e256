# shellcheck shell=bash disable=SC2034
# What the checks share. Each takes the paths of the command and the library, and runs in an empty
# folder.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
source "$here/../../scripts/lib/setup.sh"

perilune=$(realpath "$1")
library=$(realpath "$2")
workloads=$root/bench/workloads

unset LUA_INIT LUA_INIT_5_4 LUA_PATH_5_4 LUA_CPATH LUA_CPATH_5_4 PERILUNE_OPTIONS
# Debian installs luacheck only for 5.1.
export LUA_PATH=";;/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# outcome COMMAND...: all that it prints, and its exit status.
outcome() {
  local status=0
  "$@" 2>&1 || status=$?
  echo "status $status"
}

expect_same() { diff -ur "$1" "$2" | head -n 40 || fail "$2 differs from $1"; }

# expect_text FILE REGEX
expect_text() {
  grep -qE -e "$2" "$1" && return
  head -n 20 "$1"
  fail "$1 has nothing like '$2'"
}

# compare_with_stock MODES ARGUMENT...: leaves stock's outcome in `expected`, and MODE.folded.
compare_with_stock() {
  local modes=$1 mode
  shift
  outcome /usr/bin/lua5.4 "$@" >expected
  for mode in $modes; do
    if [[ $mode == off ]]; then
      outcome "$perilune" "$@" >"$mode"
    else
      outcome "$perilune" --profile="$mode" --profile-out "$mode.folded" "$@" >"$mode"
    fi
    expect_same expected "$mode"
  done
}
