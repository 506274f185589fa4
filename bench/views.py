"""Race the Python package against Cycles, on eight views of each glTF model: views.py FOLDER MODEL...

Both load the file, scale it to a side of 1, light it with a white sky, and write the same views as PNG files into
FOLDER, with equal samples and no denoising. Starting Python and importing either package is left out.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import tsuya as ts
from PIL import Image

HERE = Path(__file__).parent
SIZE, SAMPLES, MAX_DEPTH, FOV = 512, 16, 8, 40


def cameras() -> list[ts.Camera]:
    """Around the model, from above and from a little below in turn."""
    around, up = np.radians(np.arange(8) * 45 + 20), np.radians([30, -10] * 4)
    eyes = 2 * np.c_[np.cos(up) * np.sin(around), np.sin(up), np.cos(up) * np.cos(around)]
    return [ts.Camera.look_at(eye, fov=FOV, size=SIZE) for eye in eyes]


def with_tsuya(model: str, folder: Path) -> float:
    start = time.perf_counter()
    scene = ts.Scene(ts.Background(1.0, transparent=True))
    scene.add(ts.load(model, lights=0).normalized())
    for view, frame in enumerate(scene.render_views(cameras(), samples=SAMPLES, max_depth=MAX_DEPTH, filter="box")):
        frame.save(folder / f"tsuya-{view}.png")
    return time.perf_counter() - start


def with_cycles(model: str, folder: Path) -> float:
    job = {
        "model": model,
        "bounds": np.asarray(ts.load(model).bounds).tolist(),
        "folder": str(folder),
        "poses": [camera.camera_to_world("opengl").tolist() for camera in cameras()],
        **{"size": SIZE, "samples": SAMPLES, "max_depth": MAX_DEPTH, "fov": FOV},
    }
    command: list[str | Path] = [HERE / "peer", "bpy", HERE / "peer_cycles_views.py"]
    subprocess.run(command, input=json.dumps(job), text=True, stdout=subprocess.DEVNULL, check=True)
    return float((folder / "cycles-seconds.txt").read_text())


def difference(folder: Path) -> float:
    """The mean difference between the two sets over white, in 8x8 blocks, from 0 to 1."""

    def blocks(file: Path) -> Any:
        picture = Image.open(file).convert("RGBA")
        return np.asarray(Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).reduce(8))[..., :3]

    ours, theirs = (np.array([*map(blocks, sorted(folder.glob(f"{name}-?.png")))]) for name in ("tsuya", "cycles"))
    return float(np.abs(ours / 255 - theirs / 255).mean())


def row(name: str, ours: float, theirs: float) -> str:
    return f"{name:30} {ours:6.2f} s {theirs:6.2f} s {theirs / ours:5.1f}x"


def main() -> None:
    totals = np.zeros(2)
    for model in sys.argv[2:]:
        folder = Path(sys.argv[1], Path(model).stem).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        ours, theirs = with_tsuya(model, folder), with_cycles(model, folder)
        totals += ours, theirs
        print(row(folder.name, ours, theirs), f"{difference(folder):.3f}", flush=True)
    print(row("all", *totals))


if __name__ == "__main__":
    main()
