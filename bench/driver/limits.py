"""Large inputs under caps on memory and time: cost must grow in step, or be refused at once."""

from .catalog import WORKLOADS, Bench
from .process import BenchError, Command, run, run_with_peak
from .rounds import Table, medians

CAPS = ("prlimit", f"--as={6 << 30}", "--cpu=120")

# What large_input.lua writes, its size, and the message if it is past a limit.
INPUTS = (
    ("data.lua", 50_000_000, None),
    ("constants.lua", 1_000_000, None),
    ("functions.lua", 500_000, None),
    ("branches.lua", 500_000, None),
    ("labels.lua", 200_000, None),
    ("name.lua", 100_000_000, None),
    ("zones.lua", 2_000_000, None),
    ("nesting.lua", 10_000_000, "overflow"),
    ("locals.lua", 1_000_000, "too many local variables"),
    ("stacks.folded", 500_000_000, None),
    ("depth.folded", 1_000_000, None),
    ("line.folded.gz", 2_000_000_000, "longer than the limit"),
)


def measure_limits(bench: Bench) -> None:
    perilune, report = (str(bench.build / "bin" / name) for name in ("perilune", "perilune-report"))
    writer = str(WORKLOADS / "costs" / "large_input.lua")
    table = Table(
        "Large inputs, within 6 GiB and 120 s",
        ["input", "size".rjust(13), "outcome", "CPU (s)", "peak (MiB)", "CPU / CPU at a tenth"],
    )
    for name, full_size, refusal in INPUTS:
        size = full_size * (bench.size or 100) // 100
        paths = [bench.scratch / f"{scale}-{name}" for scale in ("small", "large")]
        for path, count in zip(paths, (size // 10, size)):
            run(Command([perilune, writer, name, str(count), str(path)]))

        def measure(path: str) -> tuple[float, float]:
            command = Command([perilune if name.endswith(".lua") else report, path])
            result, peak = run_with_peak(command.under(*CAPS), status=1 if refusal else 0)
            if refusal and refusal not in result.errors:
                raise BenchError(f"{name} was refused for another reason: {result.errors}")
            return result.cpu_seconds, peak

        (small, _), (large, peak) = medians([str(path) for path in paths], bench.rounds, measure)
        outcome = "refused" if refusal else "done"
        table.row(name, f"{size:,}", outcome, f"{large:.2f}", f"{peak:.0f}", f"{large / small:.1f}")
        for path in paths:
            path.unlink()
