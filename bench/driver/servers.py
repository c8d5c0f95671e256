"""What a server pays: for its zones, while perilune-attach looks into it, and when it crashes."""

import signal
from statistics import median

from .catalog import WORKLOADS, Bench, Interpreter
from .costs import figures_of
from .process import Command, run
from .rounds import Table, medians


def measure_zones(bench: Bench) -> None:
    columns = [bench.interpreter(name) for name in ("sample", "count", "record")]
    results = medians(columns, bench.rounds, lambda column: figures_of(bench, column, "zones.lua"))
    table = Table("A zone, with its statistics, in ns", ["", "<close>", "function", "with a text"])
    for column, figures in zip(columns, results):
        table.row(column.name, *(f"{figure:.0f}" for figure in figures))


def measure_attach(bench: Bench) -> None:
    programs = bench.build / "bin"
    megabytes = str(1024 * (bench.size or 100) // 100)
    stock = (str(programs / "perilune-run"), "--profile=off", "--", "lua5.4")
    targets = [bench.interpreter("perilune"), Interpreter("lua5.4 with the agent", stock)]
    attach = str(programs / "perilune-attach")
    commands = {
        "nothing": ["sh -c 'sleep 1'"],
        "a profile": [attach, "--seconds", "1"],
        "--stacks": [attach, "--stacks"],
    }
    table = Table(f"The longest stop with {megabytes} MB live, in ms", ["", *commands])
    for target in targets:
        results = medians(
            list(commands.values()),
            bench.rounds,
            lambda command: figures_of(bench, target, "attached.lua", megabytes, *command),
        )
        table.row(target.name, *(f"{longest:.1f}" for (longest,) in results))


def measure_crashes(bench: Bench) -> None:
    perilune = str(bench.build / "bin" / "perilune")
    script = str(WORKLOADS / "costs" / "crash.lua")

    def seconds_lost(number: int) -> float:
        folder = str(bench.scratch / f"crash{number}")
        lifetime = 1 + number / 7
        words = [perilune, f"--profile-record={folder}", script, "run", str(lifetime)]
        run(Command(words), -signal.SIGKILL)
        return lifetime - float(run(Command([perilune, script, "read", folder])).output)

    losses = [seconds_lost(number) for number in range(2 * bench.rounds)]
    table = Table("What kill -9 takes from a recording", ["", "median (s)", "most (s)"])
    table.row(f"{len(losses)} runs", f"{median(losses):.2f}", f"{max(losses):.2f}")
