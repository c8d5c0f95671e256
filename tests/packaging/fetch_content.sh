#!/usr/bin/env bash
# A project gets Perilune by FetchContent from a git repository of the working tree, and builds it
# with no build type, which also tries the VM without tail calls.
source "$(dirname "$0")/../scratch.sh"
export CMAKE_CXX_COMPILER_LAUNCHER=$cached

snapshot_working_tree perilune.git

cp -R "$here/consumer" .
cmake -S consumer -B build -DPERILUNE_REPOSITORY="file://$scratch/perilune.git" \
  -DCMAKE_CXX_FLAGS="-O2 -DNDEBUG" --log-level=WARNING
cmake --build build --target host runtime >/dev/null
ctest --test-dir build --output-on-failure --no-tests=error
