#!/usr/bin/env bash
# Usage: vendored.sh HOST SCRIPT [ARGUMENT...]
source "$(dirname "$0")/../scratch.sh"
LUA_PATH="$here/?.lua" "$@"
