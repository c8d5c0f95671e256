#!/usr/bin/env bash
# luacheck finds the same warnings in all of Penlight, and its parser shows in the flame graph.
source "$(dirname "$0")/harness.sh"

compare_with_stock "off count" "$workloads/programs/luacheck.lua"
expect_text expected '^[1-9][0-9]+ warnings in [3-9][0-9] files$'

flamegraph=$(dpkg -L libdevel-nytprof-perl | grep '/flamegraph\.pl$')
perl "$flamegraph" count.folded >flame.svg 2>complaints
expect_same /dev/null complaints
expect_text flame.svg '<title>parser\.parse \([^)]*luacheck/parser\.lua:[0-9]+\)'

compare_with_stock "metrics sample trace" "$workloads/programs/luacheck.lua" 10
expect_text trace.folded 'parser\.parse \(.*;parse_block \('
