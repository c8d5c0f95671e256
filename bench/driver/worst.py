"""Where Perilune is most likely to lose to stock Lua: cliffs, and the size of small states."""

from .catalog import WORKLOADS, Bench, Interpreter
from .process import BenchError, run, run_with_peak
from .rounds import Table, medians

# A peak is what a case adds to an empty script's, and at least this much, which is mostly noise.
LEAST_PEAK_MIB = 4

FOOTPRINTS = {
    "fresh": "a fresh state",
    "cap": "least cap for a job",
    "tables": "each of 200, tables",
    "strings": "each of 200, that job",
}


def measure_worst(bench: Bench) -> None:
    columns = [bench.interpreter(name) for name in ("lua5.4", "perilune")]
    script = str(WORKLOADS / "worst" / "main.lua")
    empty = {each: run_with_peak(bench.script_command(each, ["-e", ""]))[1] for each in columns}
    table = Table(
        f"Worst cases, as medians of {bench.rounds} rounds and ratios to lua5.4",
        ["case".ljust(34), "lua5.4 (s)", "time", "lua5.4 (MiB)", "memory"],
    )
    for case in run(bench.script_command(columns[0], [script])).output.split():
        outputs = set()

        def measure(column: Interpreter) -> tuple[float, float]:
            arguments = [script, case, str(bench.size or 100)]
            result, peak = run_with_peak(bench.script_command(column, arguments))
            outputs.add(result.output)
            return result.cpu_seconds, max(peak - empty[column], LEAST_PEAK_MIB)

        (seconds, mib), (our_seconds, our_mib) = medians(columns, bench.rounds, measure)
        if len(outputs) > 1:
            raise BenchError(f"{case} printed different results: {sorted(outputs)}")
        time, memory = our_seconds / seconds, our_mib / mib
        table.row(case, f"{seconds:.2f}", f"{time:.2f}", f"{mib:.0f}", f"{memory:.2f}")


def measure_footprint(bench: Bench) -> None:
    columns = [bench.interpreter(name) for name in ("lua5.4", "perilune")]
    script = str(WORKLOADS / "costs" / "footprint.lua")
    table = Table("Small states, in KiB", ["measure", "lua5.4", "perilune", "ratio"])
    for name, label in FOOTPRINTS.items():
        stock, ours = (float(run(bench.script_command(c, [script, name])).output) for c in columns)
        table.row(label, f"{stock:.0f}", f"{ours:.0f}", f"{ours / stock:.1f}")
