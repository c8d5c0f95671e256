#!/usr/bin/env bash
# The hits of `line_counts` are those of a line hook, on luacheck and on the random programs.
source "$(dirname "$0")/harness.sh"

count=("$perilune" "$here/programs/count_lines.lua")
"${count[@]}" 'luacheck/' "$workloads/programs/luacheck.lua" 2
"${count[@]}" 'program %d' "$here/random_programs/main.lua" run 1 "${LAST_SEED-200}"
