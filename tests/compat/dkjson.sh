#!/usr/bin/env bash
# dkjson round-trips a document of at least 2 MB.
source "$(dirname "$0")/harness.sh"

compare_with_stock count "$workloads/programs/dkjson.lua"
expect_text expected '^status 0$'
(($(head -n 1 expected) >= 2000000)) || fail "the document is too small"
expect_text count.folded 'scanvalue \([^)]*dkjson\.lua'

# A null leaves a hole, and the items after it still count.
compare_with_stock off -e 'print(#require("dkjson").decode("[1,null,3,4]"))'
expect_text expected '^4$'
