"""Running one command, and reading what it cost."""

import os
import re
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass, field, replace


class BenchError(Exception):
    """A reason to stop, worded for the user."""


@dataclass(frozen=True)
class Command:
    words: list[str]
    environment: dict[str, str] = field(default_factory=dict)

    def under(self, *wrapper: str) -> "Command":
        return replace(self, words=[*wrapper, *self.words])


@dataclass(frozen=True)
class Run:
    output: str
    errors: str
    cpu_seconds: float  # of all threads, user and system
    wall_seconds: float


def run(command: Command, status: int = 0) -> Run:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("LUA_", "PERILUNE_"))}
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            command.words, env=inherited | command.environment, stdout=output, stderr=errors
        )
        _, ending, usage = os.wait4(child.pid, 0)
        wall_seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(ending)
        output.seek(0)
        errors.seek(0)
        text, complaints = (file.read().decode(errors="replace") for file in (output, errors))
    if child.returncode != status:
        words = shlex.join(command.words)
        raise BenchError(f"{words} gave status {child.returncode}:\n{complaints[-2000:]}")
    return Run(text, complaints, usage.ru_utime + usage.ru_stime, wall_seconds)


def run_with_peak(command: Command, status: int = 0) -> tuple[Run, float]:
    """Also gives peak resident MiB. A direct child's figure would start at Python's own."""
    with tempfile.NamedTemporaryFile("r") as report:
        result = run(command.under("time", "-q", "--format=%M", f"--output={report.name}"), status)
        return result, int(report.read()) / 1024


def count_instructions(command: Command) -> int:
    with tempfile.NamedTemporaryFile("r") as report:
        run(command.under("valgrind", "--tool=callgrind", f"--callgrind-out-file={report.name}"))
        return sum(map(int, re.findall(r"^summary: (\d+)", report.read(), re.MULTILINE)))
