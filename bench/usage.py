"""What a whole process takes."""

import subprocess
import tempfile
import time
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: bytes


def measure(command: list[str]) -> Usage:
    """GNU time starts the command, because a child's peak memory begins at its parent's."""
    with tempfile.NamedTemporaryFile() as report:
        start = time.perf_counter()
        process = subprocess.run(["time", "--format=%U %S %M", "--output", report.name, *command], capture_output=True)
        seconds = time.perf_counter() - start
        if process.returncode != 0:
            raise SystemExit(f"{command} failed: {process.stderr.decode()}")
        user, system, kibibytes = map(float, report.read().split())
    return Usage(seconds, user + system, kibibytes * 1024 / 1e6, process.stdout)
