# shellcheck shell=bash
# What the tests of the command share. Each takes its path, calls it as `lua`, and runs in an empty
# folder.
set -euo pipefail
unset LUA_INIT LUA_INIT_5_4 LUA_PATH LUA_PATH_5_4 LUA_CPATH LUA_CPATH_5_4 PERILUNE_OPTIONS

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/bin"
ln -s "$(realpath "$1")" "$scratch/bin/lua"
PATH=$scratch/bin:$PATH
cd "$scratch"
exec </dev/null

# expect STATUS GLOB COMMAND...: the glob matches all that it prints, on both streams.
expect() {
  local wanted_status=$1 glob=$2 status=0 output
  shift 2
  output=$("$@" 2>&1) || status=$?
  # shellcheck disable=SC2053
  [[ $status == "$wanted_status" && $output == $glob ]] && return
  printf 'line %s: %s\nexpected status %s and:\n%s\ngot status %s and:\n%s\n' \
    "${BASH_LINENO[0]}" "$*" "$wanted_status" "$glob" "$status" "$output"
  exit 1
}

# wait_for FILE TEXT
wait_for() {
  for _ in {1..3000}; do
    grep -qsF -e "$2" "$1" && return
    sleep 0.02
  done
  echo "line ${BASH_LINENO[0]}: '$2' never appeared in:" >&2
  cat "$1" >&2
  exit 1
}
