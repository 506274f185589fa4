"""Give the time and memory of a draft of large captures, as whole processes: peer python captures.py TSUYA

They are a million splats with all their harmonics, and 20 million LAS points. The files stay in `target/captures`.
"""

import json
import struct
import sys
from pathlib import Path

import numpy as np

from usage import measure

FOLDER = Path("target/captures")
RANDOM = np.random.default_rng(1)


def splats(path: Path, count: int) -> None:
    """A fuzzy torus."""
    names = [*"xyz", "opacity", *(f"rot_{at}" for at in range(4)), *(f"f_rest_{at}" for at in range(45))]
    names += [f"{name}_{at}" for name in ("scale", "f_dc") for at in range(3)]
    rows, (u, v) = RANDOM.standard_normal((count, len(names)), np.float32), RANDOM.uniform(0, 2 * np.pi, (2, count))
    rows[:, :3] = 0.01 * rows[:, :3] + np.c_[(2 + np.cos(v)) * np.cos(u), np.sin(v), (2 + np.cos(v)) * np.sin(u)]
    rows[:, 8:53] *= 0.05
    rows[:, 53:56] = 0.7 * rows[:, 53:56] - 5
    rows[:, 56:] = np.sin(np.c_[9 * u, 7 * v, 3 * (u + v)])
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n"
    header += "".join(f"property float {name}\n" for name in names) + "end_header\n"
    path.write_bytes(header.encode() + rows.tobytes())


def hills(path: Path, count: int) -> None:
    """LAS 1.2, with points of format 3."""
    layout = {"names": ["place", "color"], "formats": ["(3,)<i4", "(3,)<u2"], "offsets": [0, 28], "itemsize": 34}
    with path.open("wb") as file:
        file.write(struct.pack("<4s20xBB68xHIIBHI20x", b"LASF", 1, 2, 227, 227, 0, 3, 34, count))
        file.write(struct.pack("<6d48x", 0.01, 0.01, 0.01, 500_000, 5_000_000, 0))
        for strip in range(100):
            points = np.zeros(count // 100, layout)  # type: ignore[call-overload]
            x, y = RANDOM.uniform(0, 1, (2, len(points))) * [[10], [1000]] + [[10 * strip], [0]]
            z = 50 + 30 * np.sin(x / 70) * np.cos(y / 90) + 5 * np.sin(x / 11 + y / 17)
            points["place"], points["color"] = 100 * np.c_[x, y, z], 600 * np.c_[z, 0 * z + 70, 100 - z]
            file.write(points.tobytes())


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, write, count in ("splats.ply", splats, 1_000_000), ("hills.las", hills, 20_000_000):
        if not (path := FOLDER / name).exists():
            write(path, count)
        flags = ["--quality", "draft", "--size", "512", "-o", f"{path}.png"]
        usage = measure([sys.argv[1], "render", str(path), *flags])
        print(json.dumps({"file": name, "seconds": round(usage.seconds, 2), "MB": round(usage.megabytes)}), flush=True)
