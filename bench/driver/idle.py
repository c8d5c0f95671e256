"""What profiling costs a program that does nothing."""

import shutil

from .catalog import Bench
from .costs import figures_of
from .process import Command, run
from .rounds import Table, medians

STATES = 1000


def measure_idle(bench: Bench) -> None:
    recording = bench.scratch / "recording"
    options = {
        "unprofiled": "--profile=off",
        "count": "--profile",
        "trace": "--profile=trace",
        "record": f"--profile=sample --profile-record={recording}",
    }

    def measure(name: str) -> list[float]:
        shutil.rmtree(recording, ignore_errors=True)
        words = [str(bench.build / "bin" / "bench_idle_states"), str(STATES)]
        output = run(Command(words, {"PERILUNE_OPTIONS": options[name]})).output
        return [float(word) for word in output.split()]

    results = medians(list(options), bench.rounds, measure)
    table = Table(f"{STATES:,} idle states", ["", "threads", "of a core", "added KiB each"])
    for name, (threads, share, size) in zip(options, results):
        table.row(name, f"{threads:.0f}", f"{share:.2%}", f"{size - results[0][2]:.0f}")

    columns = [bench.interpreter(name) for name in ("count", "trace", "record")]
    results = medians(columns, bench.rounds, lambda column: figures_of(bench, column, "asleep.lua"))
    table = Table("Asleep in a C call", ["", "of a core", "charged to the call"])
    for column, (share, charged) in zip(columns, results):
        table.row(column.name, f"{share:.2%}", f"{charged:.1%}")
