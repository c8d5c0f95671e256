#!/usr/bin/env bash
# gnuplot's TikZ terminal draws the same on the preloaded library, and can be profiled.
source "$(dirname "$0")/harness.sh"

# plot NAME VARIABLE=VALUE...: lines that start with %% hold the date.
plot() {
  env "${@:2}" gnuplot -e "set terminal lua tikz; set output 'plot.tex'; set samples 500;
    set title 'Waves'; plot sin(x) with points, cos(x) with filledcurves"
  grep -v '^%%' plot.tex >"$1"
}

plot expected
expect_text expected 'begin\{tikzpicture\}'
plot preloaded LD_PRELOAD="$library"
expect_same expected preloaded

# Only Perilune writes a profile, so this also shows which library ran.
plot profiled LD_PRELOAD="$library" PERILUNE_OPTIONS="--profile=trace --profile-out=plot.folded"
expect_same expected profiled
expect_text plot.folded 'term\.point \([^)]*gnuplot-tikz\.lua:[0-9]+\)'
