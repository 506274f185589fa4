"""Time two builds of tsuya in turn on each scene: against.py OLD NEW SCENE... [-- FLAGS]

Time is build + render, the best of nine. A ratio below 1 means that the new build is the faster.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = 9


def seconds(tsuya: str, scene: str, flags: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [tsuya, "render", scene, "-o", f"{folder}/frame.npy", "--json", *flags]
        report = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["seconds"]
        return float(report["build"] + report["render"])


def main() -> None:
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    (old, new, *scenes), flags = sys.argv[1:end], sys.argv[end + 1 :]
    for scene in scenes:
        runs = [[seconds(tsuya, scene, flags) for tsuya in (old, new)] for _ in range(RUNS)]
        before, after = (min(times) for times in zip(*runs, strict=True))
        print(f"{Path(scene).stem:20} {before:7.3f} s {after:7.3f} s {after / before:6.3f}", flush=True)


if __name__ == "__main__":
    main()
