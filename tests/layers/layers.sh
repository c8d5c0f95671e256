#!/usr/bin/env bash
# Usage: layers.sh CMAKE
#
# The build's check of includes, on small trees.
cmake=$1
source "$(dirname "$0")/../scratch.sh"

# check FILE INCLUDE
check() {
  rm -rf tree
  mkdir -p "tree/${1%/*}"
  echo "#include $2" >"tree/$1"
  "$cmake" -DROOT="$scratch/tree" -P "$root/cmake/CheckLayers.cmake" >output 2>&1
}
allowed() { check "$@" || fail "$1 may include $2"; }
refused() {
  if check "$@"; then fail "$1 must not include $2"; fi
  expect_text output "$1"
}

allowed profiler/session/a.cpp '"profiler/engine/store/store.h"'
allowed introspection/a.cpp '<lua.h>'
allowed vm/interpreter/handlers/a.h '"runtime/vm.h"'
allowed vm/probes/a.cpp '"introspection/module.h"'
refused profiler/core/a.h '"profiler/engine/engine.h"'
refused profiler/engine/a.cpp '<profiler/session/session.h>'
refused profiler/engine/a.cpp '"../session/session.h"'
refused profiler/session/a.cpp '<lua.h>'
refused introspection/a.cpp '"runtime/vm.h"'
refused runtime/a.h '"introspection/module.h"'
refused vm/capi/a.cpp '"vm/probes/lifecycle.h"'
refused vm/probes/a.cpp '"agent/hooks.h"'
refused agent/a.cpp '"runtime/vm.h"'
refused profiler/unlisted/a.cpp '<vector>'
allowed profiler/core/hash_table.h '"absl/container/flat_hash_map.h"'
refused vm/compiler/a.h '"absl/container/flat_hash_map.h"'
refused profiler/report/a.cpp '"absl/strings/str_format.h"'
allowed profiler/system/a.cpp '<sys/prctl.h>'
refused tools/perilune-run/a.cpp '<sys/prctl.h>'
