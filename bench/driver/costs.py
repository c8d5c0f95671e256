"""Single costs: start-up, a profiled call, a tick, a GC pause, and how they scale."""

from .catalog import WORKLOADS, Bench, Interpreter
from .process import run
from .rounds import Table, medians

STARTS_PER_ROUND = 40


def figures_of(bench: Bench, interpreter: Interpreter, script: str, *arguments: str) -> list[float]:
    command = bench.script_command(interpreter, [str(WORKLOADS / "costs" / script), *arguments])
    return [float(word) for word in run(command).output.split()]


def measure_startup(bench: Bench) -> None:
    def measure(interpreter: Interpreter) -> tuple[float, float]:
        result = run(bench.script_command(interpreter, ["-e", ""]))
        return result.wall_seconds * 1e3, result.cpu_seconds * 1e3

    results = medians(bench.columns, bench.rounds * STARTS_PER_ROUND, measure)
    table = Table('Start-up, -e ""', ["", "wall (ms)", "CPU (ms)", "added wall (ms)"])
    for column, (wall, cpu) in zip(bench.columns, results):
        table.row(column.name, f"{wall:.2f}", f"{cpu:.2f}", f"{wall - results[0][0]:+.2f}")


def measure_calls(bench: Bench) -> None:
    columns = [bench.interpreter(name) for name in ("perilune", "sample", "count", "trace")]
    results = medians(columns, bench.rounds, lambda column: figures_of(bench, column, "fib.lua"))
    table = Table("A call of fib", ["", "CPU (ns)", "added (ns)"])
    for column, (cost, _) in zip(columns, results):
        table.row(column.name, f"{cost:.1f}", f"{cost - results[0][0]:+.1f}")
    table.row("two clock reads", f"{2 * results[0][1]:.1f}", "")


def measure_ticks(bench: Bench) -> None:
    columns = [bench.interpreter(name) for name in ("empty-ticker", "sample", "record")]
    results = medians(columns, bench.rounds, lambda column: figures_of(bench, column, "ticks.lua"))
    table = Table("CPU time of the other threads", ["", "of the program's"])
    for column, (share,) in zip(columns, results):
        table.row(column.name, f"{share:.2%}")


def measure_pauses(bench: Bench) -> None:
    megabytes = 5 * (bench.size or 100)
    [(p99, longest, full)] = medians(
        [bench.interpreter("perilune")],
        bench.rounds,
        lambda perilune: figures_of(bench, perilune, "pauses.lua", str(megabytes)),
    )
    table = Table(f"GC pauses with {megabytes} MB live", ["", "time (ms)", "of a full collection"])
    for label, pause in (("99th percentile", p99), ("longest", longest), ("full collection", full)):
        table.row(label, f"{pause:.3f}", f"{pause / full:.2%}")


def measure_scaling(bench: Bench) -> None:
    perilune = bench.interpreter("perilune")
    modes = ("off", "sample", "count", "trace")
    table = Table(
        "Cost per call at ten times the size, as a ratio", ["", *modes, "trace report, per node"]
    )
    for dimension in ("length", "depth", "functions", "coroutines"):
        cases = [(dimension, scale, mode) for mode in modes for scale in ("1", "10")]
        results = medians(
            cases, bench.rounds, lambda case: figures_of(bench, perilune, "scaling.lua", *case)
        )
        ratios = [large[0] / small[0] for small, large in zip(results[::2], results[1::2])]
        ratios.append(results[-1][1] / results[-2][1])
        table.row(dimension, *(f"{ratio:.2f}" for ratio in ratios))
