"""What can be run, and what can run it."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from .process import BenchError, Command

ROOT = Path(__file__).resolve().parents[2]
WORKLOADS = ROOT / "bench" / "workloads"
PROFILER_MODES = ("metrics", "sample", "count", "trace")

# Inner iterations at full size.
AWFY = {
    "DeltaBlue": 6000,
    "Richards": 15,
    "Json": 60,
    "CD": 100,
    "Havlak": 1,
    "Bounce": 700,
    "List": 900,
    "Mandelbrot": 500,
    "NBody": 250000,
    "Permute": 500,
    "Queens": 800,
    "Sieve": 2000,
    "Storage": 250,
    "Towers": 300,
}
# These can verify their results only at certain sizes, so a smaller run repeats a small size:
# its inner iterations, and how many repeats make up the full work.
AWFY_SMALL = {"CD": (10, 20), "Havlak": (1, 1), "Mandelbrot": (500, 1), "NBody": (1, 5000)}


@dataclass(frozen=True)
class Interpreter:
    name: str
    words: tuple[str, ...]
    profiled: bool = False

    @property
    def is_lua_54(self) -> bool:
        return self.words[0] != "luajit"


@dataclass(frozen=True)
class Workload:
    group: str
    name: str
    script: Path

    def arguments(self, size: int) -> list[str]:
        if self.group != "awfy":
            return [str(self.script), str(size)]
        inner, repeats = max(1, AWFY[self.name] * size // 100), 1
        if self.name in AWFY_SMALL:
            inner, repeats = AWFY_SMALL[self.name] if size < 100 else (AWFY[self.name], 1)
            repeats = max(1, repeats * size // 100)
        return [str(self.script), self.name, str(repeats), str(inner)]


@dataclass(frozen=True)
class Bench:
    build: Path
    scratch: Path
    columns: list[Interpreter]
    workloads: list[Workload]
    rounds: int
    size: int | None

    def interpreter(self, name: str) -> Interpreter:
        return find_interpreters([name], self.build, self.scratch)[0]

    def script_command(self, interpreter: Interpreter, arguments: list[str]) -> Command:
        """For one run, as it empties the folder that recordings go to."""
        shutil.rmtree(self.scratch / "recording", ignore_errors=True)
        environment = {"LUA_CPATH_5_4": f"{self.build}/lib/?.so;;"}
        return Command([*interpreter.words, *arguments], environment)

    def command(self, interpreter: Interpreter, workload: Workload, size: int) -> Command:
        command = self.script_command(interpreter, workload.arguments(size))
        if workload.group == "awfy":
            command.environment["LUA_PATH"] = f"{workload.script.parent}/?.lua"
        return command


def find_interpreters(names: list[str], build: Path, scratch: Path) -> list[Interpreter]:
    perilune = str(build / "bin" / "perilune")
    output = f"--profile-out={scratch}/profile.plcap"
    unprofiled = {"luajit": ("luajit", "-joff"), "luajit-jit": ("luajit",), "perilune": (perilune,)}
    profiled: dict[str, tuple[str, ...]] = {
        mode: (perilune, f"--profile={mode}", output) for mode in PROFILER_MODES
    }
    profiled["record"] = (perilune, "--profile=sample", f"--profile-record={scratch}/recording")
    for option in ("line-counts", "live-heap"):
        profiled[option] = (*profiled["count"], f"--profile-{option}")
    profiled["coverage"] = (*profiled["metrics"], "--profile-line-counts")
    profiled["empty-ticker"] = (perilune, "-e", "require('bench_machine').start_empty_ticker(999)")

    found = []
    for name in names:
        words = profiled.get(name) or unprofiled.get(name) or (name,)
        if not shutil.which(words[0]):
            raise BenchError(f"cannot find '{words[0]}' for the column {name}")
        found.append(Interpreter(name, words, name in profiled))
    return found


def find_awfy(folder: Path) -> list[Workload]:
    for harness in (folder / "benchmarks" / "Lua" / "harness.lua", folder / "harness.lua"):
        if harness.exists():
            return [Workload("awfy", name, harness.resolve()) for name in AWFY]
    raise BenchError(f"{folder} has no benchmarks/Lua/harness.lua")


def find_workloads(names: list[str] | None, awfy: Path | None) -> list[Workload]:
    known = find_awfy(awfy) if awfy else []
    for group in ("programs", "own"):
        scripts = sorted((WORKLOADS / group).glob("*.lua"))
        known += [Workload(group, path.stem, path) for path in scripts if path.stem != "inputs"]

    chosen = []
    for name in names or []:
        matches = [each for each in known if name.lower() in (each.group, each.name.lower())]
        if not matches:
            choices = ", ".join(each.name for each in known)
            hint = "" if awfy else " (Are-We-Fast-Yet needs --awfy FOLDER)"
            raise BenchError(f"unknown workload '{name}': choose from {choices}{hint}")
        chosen += matches
    return [each for each in known if each in chosen or not names]
