"""Race a 512x512 draft against F3D, as whole processes: previews.py TSUYA MODEL...

Each runs five times, in turn, and tsuya is held to AVX2. The best time and the peak memory are printed.
"""

import json
import sys
import tempfile
from pathlib import Path

from usage import measure

PEER = str(Path(__file__).with_name("peer"))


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
            report[f"{name} seconds"] = round(min(runs[name].seconds for runs in rounds), 2)
            report[f"{name} MB"] = round(max(runs[name].megabytes for runs in rounds))
        print(json.dumps(report))
