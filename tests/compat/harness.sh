# shellcheck shell=bash disable=SC2034
# What the checks share. Each takes the paths of the command and the library.
perilune=$(realpath "$1")
library=$(realpath "$2")
source "$(dirname "$0")/../scratch.sh"

workloads=$root/bench/workloads
# Debian installs luacheck only for 5.1.
export LUA_PATH=";;/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua"

# outcome COMMAND...: its exit status, and all that it prints.
outcome() {
  local status=0
  "$@" 2>&1 || status=$?
  echo "status $status"
}

# compare_with_stock MODES ARGUMENT...: leaves stock's outcome in `expected`, and MODE.folded.
compare_with_stock() {
  local modes=$1 mode
  shift
  outcome /usr/bin/lua5.4 "$@" >expected
  for mode in $modes; do
    case $mode in
      off) outcome "$perilune" "$@" ;;
      metrics) outcome "$perilune" --profile=metrics --profile-out metrics.json "$@" ;;
      *) outcome "$perilune" --profile="$mode" --profile-out "$mode.folded" "$@" ;;
    esac >"$mode"
    expect_same expected "$mode"
  done
}
