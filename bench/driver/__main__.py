"""Compares Perilune with other Lua interpreters, and its profiler modes with each other."""

import argparse
import sys
import tempfile
from pathlib import Path

from . import agent, costs, heap, idle, limits, servers, speed, work, worst
from .catalog import ROOT, Bench, find_interpreters, find_workloads
from .process import BenchError

MEASURES = {
    "speed": speed.compare_speed,
    "overhead": speed.compare_overhead,
    "agent": agent.measure_agent,
    "instructions": speed.compare_instructions,
    "probes": speed.compare_probes,
    "worst": worst.measure_worst,
    "footprint": worst.measure_footprint,
    "startup": costs.measure_startup,
    "calls": costs.measure_calls,
    "ticks": costs.measure_ticks,
    "idle": idle.measure_idle,
    "zones": servers.measure_zones,
    "attach": servers.measure_attach,
    "crashes": servers.measure_crashes,
    "pauses": costs.measure_pauses,
    "scaling": costs.measure_scaling,
    "heap": heap.measure_heap,
    "work": work.measure_work,
    "findings": work.list_findings,
    "limits": limits.measure_limits,
}

# The measures that take their columns from the command line, and what each has without any.
EVERY_LUA = "lua5.4,luajit,luajit-jit,perilune,sample,count,trace,record"
COLUMNS = {
    "speed": EVERY_LUA,
    "overhead": "perilune,sample,record,count,empty-ticker",
    "agent": "lua5.4",
    "instructions": EVERY_LUA,
    "startup": EVERY_LUA,
}

EPILOG = """measures:
  speed         CPU time and peak memory of each workload (the default)
  overhead      CPU time under the profiler, as a median of ratios within each round
  agent         the same for perilune-run on the first column's Lua, and a process without Lua
  instructions  the comparison of speed in instructions, under callgrind, at a small size
  probes        instructions with the profiler off, against a build without probes
  worst         inputs that defeat each cache, prediction and presize, against lua5.4
  footprint     the memory of small states, and the least cap that a small job needs
  startup       the time to run an empty script
  calls         what each profiler mode adds to a call
  ticks         the CPU time of the profiler's threads
  idle          threads, CPU time and memory of idle states, and of a sleeping program
  zones         what a zone costs, with its statistics
  attach        how long perilune-attach stops a program with a 1 GB heap
  crashes       how much of a recording kill -9 loses
  pauses        GC pauses with a 500 MB heap
  scaling       cost per call with ten times the length, depth, functions or coroutines
  heap          snapshots of five million objects, and their reports
  work          the weight work against CPU time
  findings      what the default mode finds in each workload
  limits        very large inputs, under caps on memory and time
  all           all of these but instructions

columns, for the first four measures and startup (the first is the baseline):
  lua5.4, luajit (with its compiler off), luajit-jit (with it on), perilune, metrics,
  sample, count, trace, record (a recording in sample mode), line-counts and live-heap
  (count with that option), coverage (metrics with line counts), empty-ticker (no profile,
  but a thread that wakes at 999 Hz), or the path of any other interpreter

example:
  scripts/bench -w programs,sorting -c lua5.4,perilune,count -r 3
"""


def names(text: str) -> list[str]:
    return text.split(",")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("measures", nargs="*", metavar="MEASURE")
    add("--awfy", type=Path, metavar="FOLDER", help="a checkout of Are-We-Fast-Yet")
    add("-w", "--workloads", type=names, help="names, or the sets awfy, programs and own")
    add("-c", "--columns", type=names)
    add("-r", "--rounds", type=positive, default=5, help="default: 5")
    add("-s", "--size", type=positive, help="percent of the work (100; 5 under callgrind)")
    add("--build", type=Path, default=ROOT / "build", metavar="FOLDER", help="another build")
    add("--no-build", action="store_true", help="install and build nothing")
    arguments = parser.parse_intermixed_args()
    if arguments.measures == ["all"]:
        arguments.measures = [name for name in MEASURES if name != "instructions"]
    arguments.measures = arguments.measures or ["speed"]
    for name in arguments.measures:
        if name not in MEASURES:
            parser.error(f"unknown measure '{name}': use all, or some of {', '.join(MEASURES)}")
    if arguments.columns and not any(name in COLUMNS for name in arguments.measures):
        parser.error(f"columns can be chosen only for {', '.join(COLUMNS)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="perilune-bench-") as scratch:
        build = arguments.build.resolve()
        workloads = find_workloads(arguments.workloads, arguments.awfy)
        for name in arguments.measures:
            columns = (arguments.columns or names(COLUMNS[name])) if name in COLUMNS else []
            bench = Bench(
                build=build,
                scratch=Path(scratch),
                columns=find_interpreters(columns, build, Path(scratch)),
                workloads=workloads,
                rounds=arguments.rounds,
                size=arguments.size,
            )
            MEASURES[name](bench)


try:
    main()
except BenchError as error:
    sys.exit(f"bench: {error}")
except KeyboardInterrupt:
    sys.exit(130)
