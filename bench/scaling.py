"""Time each scene with AVX-512, with AVX2 and on one thread: scaling.py TSUYA SCENE.toml...

Time is build + render, the best of three. Memory is the whole process's peak.
"""

import json
import sys
import tempfile

from usage import measure

CASES = {"default": [], "avx2": ["--simd", "avx2"], "one thread": ["--threads", "1"]}


def render(command: list[str]) -> tuple[float, int]:
    """Seconds and mebibytes."""
    with tempfile.TemporaryDirectory() as folder:
        usage = measure([*command, "--json", "-o", f"{folder}/a.exr"])
    seconds = json.loads(usage.output)["seconds"]
    return round(seconds["build"] + seconds["render"], 2), int(usage.megabytes * 1e6 / 2**20)


if __name__ == "__main__":
    for scene in sys.argv[2:]:
        runs = [[render([sys.argv[1], "render", scene, *flags]) for flags in CASES.values()] for _ in range(3)]
        print(json.dumps({"scene": scene, **dict(zip(CASES, map(min, *runs), strict=True))}))
