"""How well the counted work follows CPU time, and what the findings say of each workload."""

import json
from statistics import correlation, median
from typing import Any

from .catalog import Bench, Interpreter, Workload
from .process import run
from .rounds import Table


def report_of(bench: Bench, workload: Workload, flag: str) -> Any:
    path = bench.scratch / "report.json"
    words = (*bench.interpreter("perilune").words, flag, f"--profile-out={path}")
    run(bench.command(Interpreter(flag, words), workload, bench.size or 100))
    return json.loads(path.read_text())


def measure_work(bench: Bench) -> None:
    headings = ["work (millions)", "CPU (s)", "ns for each", "correlation by line"]
    table = Table("Work against CPU time", ["workload", *headings])
    for workload in bench.workloads:
        report = report_of(bench, workload, "--profile-line-counts")
        plain = bench.command(bench.interpreter("perilune"), workload, bench.size or 100)
        seconds = median(run(plain).cpu_seconds for _ in range(bench.rounds))
        lines = [line for line in report["lines"] if line["work"] > 0]
        by_line = correlation([row["work"] for row in lines], [row["self_ns"] for row in lines])
        figures = [report["work"] / 1e6, seconds, seconds * 1e9 / report["work"], by_line]
        table.row(workload.name, *(f"{figure:.2f}" for figure in figures))


def list_findings(bench: Bench) -> None:
    for workload in bench.workloads:
        for finding in report_of(bench, workload, "--profile")["findings"]:
            print(
                f"{workload.name}: {finding['kind']} in {finding['source']}: {finding['message']}"
            )
