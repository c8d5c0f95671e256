"""Comparisons over the workloads: CPU time, peak memory and instructions."""

from dataclasses import replace
from math import isnan, nan
from operator import truediv
from statistics import geometric_mean, median

from .catalog import ROOT, Bench, Interpreter, Workload
from .process import BenchError, count_instructions, run, run_with_peak
from .rounds import Table, interleave, medians

# Below this, peak memory mostly measures the program's code and libraries.
LARGE_HEAP_MIB = 50
CALLGRIND_SIZE = 5


class RatioTable:
    """The first column's figure for each workload, and the others as ratios to it."""

    def __init__(self, what: str, unit: str, columns: list[Interpreter], digits: int = 2) -> None:
        names = [column.name for column in columns]
        title = f"{what}, as a ratio to {names[0]}"
        self.table = Table(title, ["workload", f"{names[0]} ({unit})", *names[1:]])
        self.digits = digits
        self.ratios: dict[str, list[list[float]]] = {}

    def add(self, workload: Workload, figures: list[float]) -> None:
        ratios = [figure / figures[0] for figure in figures[1:]]
        self.ratios.setdefault(workload.group, []).append(ratios)
        self.table.row(workload.name, f"{figures[0]:.2f}", *map(self.cell, ratios))

    def cell(self, ratio: float) -> str:
        return "-" if isnan(ratio) else f"{ratio:.{self.digits}f}"

    def finish(self) -> None:
        everything = [row for rows in self.ratios.values() for row in rows]
        groups = self.ratios | ({"all": everything} if len(self.ratios) > 1 else {})
        for group, rows in groups.items():
            means = [geometric_mean(known(column)) for column in zip(*rows)]
            self.table.row(f"**{group}**, geom. mean", "", *map(self.cell, means))
        self.table.row("**worst**", "", *(self.cell(max(known(c))) for c in zip(*everything)))


def known(ratios: tuple[float, ...]) -> list[float]:
    return [ratio for ratio in ratios if not isnan(ratio)] or [nan]


def time_workload(bench: Bench, workload: Workload) -> list[list[float]]:
    """Median CPU seconds and peak MiB for each column. All must print the same result."""
    outputs = set()

    def measure(interpreter: Interpreter) -> tuple[float, float]:
        try:
            result, peak = run_with_peak(bench.command(interpreter, workload, bench.size or 100))
        except BenchError:
            if interpreter.is_lua_54:
                raise
            return nan, nan
        # Are-We-Fast-Yet verifies itself, and prints times.
        if interpreter.is_lua_54 and workload.group != "awfy":
            outputs.add(result.output)
        if len(outputs) > 1:
            raise BenchError(f"{workload.name} printed something else under {interpreter.name}")
        return result.cpu_seconds, peak

    return medians(bench.columns, bench.rounds, measure)


def compare_speed(bench: Bench) -> None:
    times = RatioTable(f"Median CPU time of {bench.rounds} rounds", "s", bench.columns)
    results = {}
    for workload in bench.workloads:
        results[workload] = time_workload(bench, workload)
        times.add(workload, [seconds for seconds, _ in results[workload]])
    times.finish()

    profiled = [column for column in bench.columns if column.profiled]
    plain = [column for column in bench.columns if column.name == "perilune"]
    if profiled and plain and bench.columns[0] != plain[0]:
        overhead = RatioTable("The same runs", "s", plain + profiled, digits=3)
        for workload, figures in results.items():
            overhead.add(workload, [figures[bench.columns.index(c)][0] for c in plain + profiled])
        overhead.finish()

    large = {key: figures for key, figures in results.items() if figures[0][1] > LARGE_HEAP_MIB}
    if large:
        memory = RatioTable(f"Peak memory over {LARGE_HEAP_MIB} MiB", "MiB", bench.columns)
        for workload, figures in large.items():
            memory.add(workload, [peak for _, peak in figures])
        memory.finish()


def compare_overhead(bench: Bench) -> None:
    compare_paired(bench, bench.columns)


def compare_paired(bench: Bench, columns: list[Interpreter]) -> None:
    """The machine's speed changes by far more than these costs, but seldom within one round."""
    table = RatioTable(f"CPU time, paired in {bench.rounds} rounds", "s", columns, digits=3)
    for workload in bench.workloads:
        plain, *others = interleave(
            columns,
            bench.rounds,
            lambda column: run(bench.command(column, workload, bench.size or 100)).cpu_seconds,
        )
        ratios = [median(map(truediv, runs, plain)) for runs in others]
        table.add(workload, [median(plain) * ratio for ratio in (1, *ratios)])
    table.finish()


def compare_instructions(bench: Bench) -> None:
    size = bench.size or CALLGRIND_SIZE
    columns = [column for column in bench.columns if column.is_lua_54]
    table = RatioTable(f"Instructions at {size}% of the work", "millions", columns, digits=4)
    for workload in bench.workloads:
        commands = [bench.command(column, workload, size) for column in columns]
        table.add(workload, [count_instructions(command) / 1e6 for command in commands])
    table.finish()


def compare_probes(bench: Bench) -> None:
    baseline = bench.interpreter(str(ROOT / "build-no-probes" / "bin" / "perilune"))
    columns = [replace(baseline, name="no probes"), bench.interpreter("perilune")]
    compare_instructions(replace(bench, columns=columns))
