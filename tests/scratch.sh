# shellcheck shell=bash disable=SC2034
# What tests written as shell scripts share. Sourcing this moves to an empty folder, `$scratch`,
# which is removed at the end. `$here` is the test's own folder.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib/setup.sh"

unset LUA_INIT LUA_INIT_5_4 LUA_PATH LUA_PATH_5_4 LUA_CPATH LUA_CPATH_5_4 PERILUNE_OPTIONS
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

expect_same() { diff -ur "$1" "$2" | head -n 40 || fail "$2 differs from $1"; }

# expect_text FILE REGEX
expect_text() {
  grep -qE -e "$2" "$1" && return
  head -n 20 "$1" | cut -c 1-300
  fail "$1 has nothing like '$2'"
}
