"""Measure many views, shards and adaptive sampling: long_renders.py TSUYA MODEL SCENE.toml."""

import json
import subprocess
import sys
import tempfile
import time
from typing import Any

import numpy as np

import images
from images import Array


def render(*arguments: str) -> list[dict[str, Any]]:
    output = subprocess.check_output([sys.argv[1], "render", "--json", *arguments], stderr=subprocess.DEVNULL)
    return [json.loads(line) for line in output.splitlines()]


def views(model: str, folder: str) -> dict[str, float]:
    """The whole process, over one load and build plus the rendering of each view."""
    start = time.perf_counter()
    reports = render(model, "--orbit", "100", "--quality", "draft", "--size", "512x512", "-o", folder + "/{view}.png")
    whole = time.perf_counter() - start
    first = reports[0]["seconds"]
    ideal = first["load"] + first["build"] + sum(report["seconds"]["render"] for report in reports)
    return {"100 views, seconds": whole, "over one load and 100 renders": whole / ideal}


def shards(scene: str, folder: str) -> dict[str, float]:
    flags = [scene, "--samples", "128"]
    whole = render(*flags, "-o", f"{folder}/a.exr")[0]["seconds"]["render"]
    parts = [render(*flags, "--shard", f"{n}/16", "--checkpoint", f"{folder}/{n}.ckpt") for n in range(1, 17)]
    seconds = [part[0]["seconds"]["render"] for part in parts]
    return {"16 shards over one run": sum(seconds) / whole, "slowest over mean": max(seconds) / (sum(seconds) / 16)}


def shown(path: str) -> Array:
    return np.sqrt(np.clip(images.read_exr(path), 0, 1))


def noise(scene: str, folder: str, *flags: str) -> dict[str, Any]:
    """Errors are on a screen, from two seeds: over the picture, and in the 16x16 tile that 99% are better than."""
    reports = [render(scene, *flags, "--seed", seed, "-o", f"{folder}/{seed}.exr")[0] for seed in "12"]
    squares = np.mean((shown(f"{folder}/1.exr") - shown(f"{folder}/2.exr")) ** 2 / 2, axis=2)
    rows, columns = (side // 16 for side in squares.shape)
    tiles = squares[: 16 * rows, : 16 * columns].reshape(rows, 16, columns, 16).mean(axis=(1, 3))
    return {
        "flags": " ".join(flags),
        "seconds": min(report["seconds"]["render"] for report in reports),
        "mean samples": reports[0]["mean_samples"],
        "error": float(np.sqrt(squares.mean())),
        "worst tiles": float(np.sqrt(np.percentile(tiles, 99))),
    }


if __name__ == "__main__":
    model, scene = sys.argv[2:]
    with tempfile.TemporaryDirectory() as folder:
        rows: list[dict[str, Any]] = [views(model, folder), shards(scene, folder)]
        rows += [noise(scene, folder, "--noise", "0.012"), noise(scene, folder, "--samples", "128")]
    for row in rows:
        print(json.dumps({key: round(value, 5) if isinstance(value, float) else value for key, value in row.items()}))
