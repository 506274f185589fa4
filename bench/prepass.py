"""Give the cost of guiding and photons, and what they gain: prepass.py TSUYA SCENE...

A shard of one tile runs the whole pre-pass and little else. So the pre-pass is what such a shard takes beyond one
that has both aids turned off. Times are CPU times, and the best of three.
"""

import json
import sys
import tempfile

import numpy as np

from images import Array, read_exr
from race import blurred, noise
from usage import Usage, measure

OFF = "--no-guiding --no-caustics"
# The first side gives about as many pixels as guiding has paths in its first stage.
SIDES, TILE, SAMPLES, PAST_LAST_STAGE = (362, 1024), 16, 64, 529


def run(scene: str, flags: str) -> Usage:
    return measure([sys.argv[1], "render", scene, "--denoise", "none", *flags.split()])


def shard(scene: str, side: int, flags: str) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        return run(scene, f"--size {side}x{side} --shard 1/{(side // TILE) ** 2} --checkpoint {folder}/a.ckpt {flags}")


def whole(scene: str, flags: str) -> tuple[float, Array]:
    """The seconds, and a picture for each seed."""
    with tempfile.TemporaryDirectory() as folder:
        flags += f" --size {SIDES[0]}x{SIDES[0]} --samples {SAMPLES}"
        seconds = min(run(scene, f"{flags} --seed {seed} -o {folder}/{seed}.exr").cpu_seconds for seed in range(3))
        return seconds, np.stack([read_exr(f"{folder}/{seed}.exr") for seed in range(3)])


def costs(scene: str) -> dict[str, object]:
    def start(side: int, flags: str) -> float:
        return min(shard(scene, side, f"--samples 1 {flags}").cpu_seconds for _ in range(3))

    (plain, plain_pictures), (aided, pictures) = whole(scene, OFF), whole(scene, "")
    bare = {side: start(side, OFF) for side in SIDES}
    plain, aided, level = plain - bare[SIDES[0]], aided - bare[SIDES[0]], blurred(np.median(pictures, 0))
    peaks = [shard(scene, SIDES[1], f"--samples {PAST_LAST_STAGE} {flags}").megabytes for flags in (OFF, "")]
    return {
        "pre-pass in samples": [round((start(side, "") - bare[side]) * SAMPLES / plain, 1) for side in SIDES],
        "more MB": round(peaks[1] - peaks[0]),
        "time": round(aided / plain, 2),
        "noise": round(noise(pictures, level) / noise(plain_pictures, level), 3),
    }


if __name__ == "__main__":
    for name in sys.argv[2:]:
        print(json.dumps({"scene": name, **costs(name)}), flush=True)
