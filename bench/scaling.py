"""Time each scene with AVX-512, with AVX2 and on one thread: scaling.py TSUYA SCENE.toml...

Time is build + render, the best of three. Memory is the whole process's peak.
"""

import json
import os
import subprocess
import sys
import tempfile

CASES = {"default": [], "avx2": ["--simd", "avx2"], "one thread": ["--threads", "1"]}


def measure(command: list[str]) -> tuple[float, int]:
    """Seconds and megabytes."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as report:
        process = subprocess.Popen([*command, "--json", "-o", f"{folder}/a.exr"], stdout=report)
        usage = os.wait4(process.pid, 0)[2]
        report.seek(0)
        seconds = json.load(report)["seconds"]
    return round(seconds["build"] + seconds["render"], 2), usage.ru_maxrss // 1024


if __name__ == "__main__":
    for scene in sys.argv[2:]:
        runs = [[measure([sys.argv[1], "render", scene, *flags]) for flags in CASES.values()] for _ in range(3)]
        print(json.dumps({"scene": scene, **dict(zip(CASES, map(min, *runs), strict=True))}))
