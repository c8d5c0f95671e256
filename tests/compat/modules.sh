#!/usr/bin/env bash
# Debian's prebuilt C modules load and work. Sockets stay on loopback.
source "$(dirname "$0")/harness.sh"

for script in "$here"/modules/*.lua; do
  compare_with_stock "off count trace" "$script"
  expect_text expected '^status 0$'
  cat trace.folded >>all.folded
done
expect_text all.folded 'lpeg\.match \[C\]'
expect_text all.folded 'cjson\.decode \[C\]'
