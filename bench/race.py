"""Race tsuya against the fastest peer of each scene: race.py TSUYA SCENE...

Both render twice, in turn, with different seeds. Time is build + render, the better of the two.
Noise is the relative variance between the two images. Noise falls as 1/time, so the speed-up
at equal noise is the ratio of time x noise. `difference` shows that both drew the same picture.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path
from typing import NamedTuple

import numpy as np

import images
from images import Array

PEER = str(Path(__file__).with_name("peer"))


class Run(NamedTuple):
    image: Array
    seconds: float
    whole_process: float


def run(command: list[str], scene: str, seed: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        output = f"{folder}/frame.exr"
        start = time.perf_counter()
        report = subprocess.check_output([*command, scene, "--seed", str(seed), "-o", output], text=True)
        wall = time.perf_counter() - start
        seconds = json.loads(report[report.index("{") :])["seconds"]
        return Run(images.read_exr(output), seconds["build"] + seconds["render"], wall)


def blurred(image: Array) -> Array:
    return np.mean([np.roll(image, (y, x), (0, 1)) for y in range(-2, 3) for x in range(-2, 3)], axis=0)


def with_box_filter(scene: Path, folder: Path) -> str:
    """A copy of a pbrt scene. With a wider filter Mitsuba shares samples between pixels, which hides their noise."""
    copy = shutil.copytree(scene.parent, folder / scene.parent.name, copy_function=shutil.copyfile) / scene.name
    copy.write_text(re.sub(r"^PixelFilter.*(\n\s.*)*", 'PixelFilter "box"', scene.read_text(), flags=re.MULTILINE))
    return str(copy)


def race(tsuya: str, scene: str) -> dict[str, str | float]:
    is_pbrt = scene.endswith(".pbrt")
    traced = is_pbrt or tomllib.loads(Path(scene).read_text())["render"]["method"] == "path"
    peer = "mitsuba" if traced else "ospray"
    flags = ["--size", "512x512", "--samples", "16"] if is_pbrt else []
    ours, theirs = [], []
    for seed in (1, 2):
        ours.append(run([tsuya, "render", "--json", *flags], scene, seed))
        theirs.append(run([PEER, "pbrt" if is_pbrt else peer, *flags], scene, seed))
    level = blurred(np.minimum(theirs[0].image, theirs[1].image)) ** 2 + 0.01
    our_noise, their_noise = (np.mean((a.image - b.image) ** 2 / 2 / level) for a, b in (ours, theirs))
    if traced and our_noise == 0:
        raise SystemExit("two seeds gave the same image, so its noise can't be measured")
    our_seconds, their_seconds = (min(a.seconds, b.seconds) for a, b in (ours, theirs))
    our_mean, their_mean = ((a.image + b.image) / 2 for a, b in (ours, theirs))
    speed = their_seconds / our_seconds
    return {
        "scene": Path(scene).parent.name if is_pbrt else Path(scene).stem,
        "peer": peer,
        "seconds": our_seconds,
        "whole process": min(each.whole_process for each in ours),
        "peer seconds": their_seconds,
        "speed-up at equal samples": speed,
        "speed-up at equal noise": speed * their_noise / our_noise if traced else speed,
        "difference": images.block_error(our_mean, their_mean, 32),
    }


if __name__ == "__main__":
    for path in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as scratch:
            result = race(sys.argv[1], with_box_filter(Path(path), Path(scratch)) if path.endswith(".pbrt") else path)
        print(json.dumps({k: round(v, 3) if isinstance(v, float) else v for k, v in result.items()}))
