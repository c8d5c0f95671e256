#!/usr/bin/env bash
# The functions of prebuilt C modules have their libraries' names in a profile.
source "$(dirname "$0")/harness.sh"

"$perilune" --profile=trace --profile-weight calls --profile-out names.folded -e '
  local m, encode = require("lpeg").match, require("cjson").encode
  m(require("re").compile "[a-z]+", "abc")
  encode {}
  require("socket").tcp4():close()'
for name in 'lpeg\.match' 'cjson\.encode' 'socket\.tcp4' 'tcp\{[a-z]+\}:close' luaopen_lpeg; do
  expect_text names.folded ";$name \[C\] [0-9]+$"
done
