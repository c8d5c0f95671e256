#!/usr/bin/env bash
# A project gets Perilune by FetchContent from a git repository of the working tree, and builds it
# with no build type, which also tries the VM without the optimiser.
source "$(dirname "$0")/../scratch.sh"

snapshot() {
  git --git-dir="$scratch/perilune.git" --work-tree="$root" -c user.name=test -c user.email=test \
    -c commit.gpgsign=false "$@"
}
git init --quiet --bare --initial-branch=main perilune.git
snapshot add --all "$root"
snapshot commit --quiet --no-verify --message snapshot

cp -R "$here/consumer" .
cmake -S consumer -B build -DPERILUNE_REPOSITORY="file://$scratch/perilune.git" \
  -DCMAKE_UNITY_BUILD=ON --log-level=WARNING
cmake --build build --target host runtime >/dev/null
ctest --test-dir build --output-on-failure --no-tests=error
