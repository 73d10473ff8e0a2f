"""Commands timed side by side, and their peak memory."""

import json
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

Row = tuple[str, str, float, str, float]

# Turns are taken, so that a slow spell of the machine falls on every command alike.
ROUNDS = 5


def seconds(commands: list[list], runs: int, cwd: Path, *flags: str) -> list[float]:
    """The median wall time of each command."""
    times: list[list[float]] = [[] for _ in commands]
    with tempfile.NamedTemporaryFile() as report:
        for _ in range(ROUNDS):
            lines = [shlex.join(map(str, command)) for command in commands]
            options = ["--shell=none", "--warmup=1", f"--runs={runs}", f"--export-json={report.name}"]
            subprocess.run(["hyperfine", *options, *flags, *lines], cwd=cwd, check=True, capture_output=True)
            for own, result in zip(times, json.loads(Path(report.name).read_text())["results"], strict=True):
                own.extend(result["times"])
    return [statistics.median(own) for own in times]


def peak_mib(command: list, cwd: Path | None = None) -> float:
    # A child starts with its parent's peak, so a small Python of its own starts this one.
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", script, *command], cwd=cwd)) / 1024


def ratio(title: str, over: float, under: float, bound: str, target: float) -> Row:
    return title, f"{over * 1000:.2f} ms / {under * 1000:.2f} ms", over / under, bound, target


def run(*command: object, cwd: Path) -> None:
    subprocess.run([str(word) for word in command], cwd=cwd, check=True, capture_output=True)
