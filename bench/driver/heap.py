"""What heap snapshots cost, to take and to report on."""

from .catalog import WORKLOADS, Bench
from .process import Command, run_with_peak
from .rounds import Table, medians

OBJECTS = 5_000_000


def measure_heap(bench: Bench) -> None:
    perilune, report = (str(bench.build / "bin" / name) for name in ("perilune", "perilune-report"))
    script = str(WORKLOADS / "costs" / "large_heap.lua")
    capture, page = bench.scratch / "heap.plcap", bench.scratch / "heap.html"

    def measure(heap: tuple[str, int]) -> list[float]:
        words = [perilune, script, heap[0], str(heap[1])]
        _, plain_peak = run_with_peak(Command(words))
        result, peak = run_with_peak(Command([*words, str(capture)]))
        collecting, writing = map(float, result.output.split())
        reporting, report_peak = run_with_peak(Command([report, str(capture), "-o", str(page)]))
        costs = [writing, writing / collecting, peak / plain_peak]
        return [*costs, reporting.wall_seconds, report_peak, page.stat().st_size / 1e6]

    headings = ["snapshot (s)", "/ collection", "peak / without", "report (s)", "report (MiB)"]
    table = Table("Heap snapshots", ["heap", *headings, "page (MB)"])
    full = OBJECTS * (bench.size or 100) // 100
    heaps = [(shape, count) for shape in ("records", "list") for count in (full // 10, full)]
    for (shape, count), figures in zip(heaps, medians(heaps, bench.rounds, measure)):
        table.row(f"{shape}, {count:,} objects", *(f"{figure:.2f}" for figure in figures))
