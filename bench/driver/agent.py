"""What the agent adds to a program on a stock Lua, and to a process that has no Lua."""

import shutil
from dataclasses import replace

from .catalog import Bench, Interpreter
from .costs import STARTS_PER_ROUND
from .process import Command, run
from .rounds import Table, medians
from .speed import compare_paired


def under_agent(bench: Bench, mode: str) -> tuple[str, ...]:
    output = f"--profile-out={bench.scratch}/profile.plcap"
    return (str(bench.build / "bin" / "perilune-run"), f"--profile={mode}", output, "--")


def measure_agent(bench: Bench) -> None:
    lua = bench.columns[0].name
    modes = ["sample"] if "luajit" in lua else ["sample", "count"]
    profiled = [Interpreter(mode, (*under_agent(bench, mode), lua)) for mode in modes]
    compare_paired(bench, [Interpreter(lua, (lua,)), *profiled])
    measure_process_without_lua(bench)


def measure_process_without_lua(bench: Bench) -> None:
    listing = run(Command([*under_agent(bench, "sample"), "env", "-0"])).output
    variables = dict(entry.split("=", 1) for entry in listing.split("\0") if entry)
    plain = Command([shutil.which("true") or "true"])
    results = medians(
        [plain, replace(plain, environment=variables)],
        bench.rounds * STARTS_PER_ROUND,
        lambda command: [run(command).wall_seconds * 1e3],
    )
    table = Table("A process without Lua", ["", "wall (ms)", "added (ms)"])
    for label, (wall,) in zip(("alone", "below perilune-run"), results):
        table.row(label, f"{wall:.2f}", f"{wall - results[0][0]:+.2f}")
