"""Race a 512x512 draft against F3D, as whole processes: previews.py TSUYA MODEL...

Each runs five times, in turn, and tsuya is held to AVX2. The best time and the peak memory are printed.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PEER = str(Path(__file__).with_name("peer"))


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds, and megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1000


if __name__ == "__main__":
    for model in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as folder:
            output = f"{folder}/a.png"
            commands = {
                "tsuya": [
                    sys.argv[1],
                    "render",
                    model,
                    "--quality",
                    "draft",
                    "--size",
                    "512x512",
                    "--simd",
                    "avx2",
                    "-o",
                    output,
                ],
                "f3d": [PEER, "f3d", model, output],
            }
            rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(5)]
        report: dict[str, str | float] = {"model": Path(model).stem}
        for name in commands:
            report[f"{name} seconds"] = round(min(runs[name][0] for runs in rounds), 2)
            report[f"{name} MB"] = round(max(runs[name][1] for runs in rounds))
        print(json.dumps(report))
