"""Race the fastest peer of each scene: race.py TSUYA SCENE... [--size WxH] [--simd LEVEL...]

The figure is Mitsuba's time for 64 samples, over tsuya's time to reach the same noise. Nothing is extrapolated:
tsuya halves or doubles its samples until it has passed that noise. The ray caster has no noise, so against OSPRay
the figure is the ratio of times. `difference` shows that both drew the same picture.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import images
from images import Array

PEER = str(Path(__file__).with_name("peer"))
SEEDS = (1, 2, 3)
PEER_SAMPLES = 64
MOST_SAMPLES = 4096


class Trial(NamedTuple):
    """A picture for each seed, and the best time to load, build and render."""

    pictures: Array
    seconds: float


def trial(command: list[str], samples: int | None = None) -> Trial:
    pictures, times = [], []
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            output = f"{folder}/frame.exr"
            flags = ["--seed", str(seed), "-o", output, *(["--samples", str(samples)] if samples else [])]
            report = subprocess.check_output([*command, *flags], text=True)
            seconds = json.loads(report[report.index("{") :])["seconds"]
            times.append(seconds.get("load", 0) + seconds["build"] + seconds["render"])
            # Mitsuba leaves a few NaNs in smoke. As zeros they are among the worst pixels, which don't count.
            pictures.append(np.nan_to_num(images.read_exr(output)))
    return Trial(np.array(pictures), min(times))


def blurred(image: Array) -> Array:
    padded = np.pad(image, ((2, 2), (2, 2), (0, 0)), mode="edge")
    return np.asarray(np.lib.stride_tricks.sliding_window_view(padded, (5, 5), (0, 1)).mean((-2, -1)))


def noise(pictures: Array, level: Array) -> float:
    """The mean relative variance between the seeds, without the worst pixel in a thousand."""
    pixels = np.sort((pictures.var(0, ddof=1) / (level**2 + 0.01)).mean(-1).ravel())
    if pixels[-1] == 0:
        raise SystemExit("all seeds gave the same image, so its noise can't be measured")
    return float(pixels[: len(pixels) - len(pixels) // 1000].mean())


def seconds_to_reach(command: list[str], first: Trial, theirs: Trial) -> float:
    level = blurred(np.median(theirs.pictures, 0))
    goal, samples = noise(theirs.pictures, level), PEER_SAMPLES
    last = (noise(first.pictures, level), first.seconds)
    is_ahead = last[0] <= goal
    while 1 < samples < MOST_SAMPLES:
        samples = samples // 2 if is_ahead else samples * 2
        ours = trial(command, samples)
        before, last = last, (noise(ours.pictures, level), ours.seconds)
        if (last[0] <= goal) != is_ahead:
            noises, times = np.log(sorted([before, last])).T
            return float(np.exp(np.interp(np.log(goal), noises, times)))
    return last[1] if is_ahead else float("inf")


def made_plain(scene: Path, folder: Path) -> Path:
    """A copy of a pbrt scene that both draw alike: with the box filter, diffuse for coated diffuse, and no media.

    With a wider filter Mitsuba shares samples between pixels, which hides their noise. Its coat is another than
    pbrt's, and media would cost it its faster integrator.
    """
    copy = shutil.copytree(scene.parent, folder / scene.parent.name, copy_function=shutil.copyfile) / scene.name
    text = re.sub(r"^PixelFilter.*(\n[ \t].*)*", 'PixelFilter "box"', scene.read_text(), flags=re.MULTILINE)
    copy.write_text(re.sub("MediumInterface.*", "", text).replace('"coateddiffuse"', '"diffuse"'))
    return copy


def race(tsuya: str, scene: Path, size: str | None, levels: list[str]) -> Iterator[dict[str, str | float]]:
    """A result for each SIMD level."""
    is_pbrt = scene.suffix == ".pbrt"
    traced = is_pbrt or tomllib.loads(scene.read_text())["render"]["method"] == "path"
    peer, samples = ("mitsuba", PEER_SAMPLES) if traced else ("ospray", None)
    arguments = [str(scene), *(["--size", size or "288x288"] if size or is_pbrt else [])]
    theirs = trial([PEER, "pbrt" if is_pbrt else peer, *arguments], samples)
    for level in levels:
        command = [tsuya, "render", "--json", "--simd", level, *arguments]
        ours = trial(command, samples)
        seconds = seconds_to_reach(command, ours, theirs) if traced else ours.seconds
        yield {
            "scene": scene.parent.name if is_pbrt else scene.stem,
            "simd": level,
            "peer": peer,
            "peer seconds": theirs.seconds,
            "seconds to equal noise": seconds,
            "speed-up at equal samples": theirs.seconds / ours.seconds,
            "the same unguided": theirs.seconds / trial([*command, "--no-guiding"], samples).seconds,
            "speed-up to equal noise": theirs.seconds / seconds,
            "difference": images.block_error(ours.pictures.mean(0), theirs.pictures.mean(0), 32),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tsuya")
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--size")
    parser.add_argument("--simd", nargs="+", default=["auto"])
    args = parser.parse_args()
    for path in args.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            plain = made_plain(path, Path(scratch)) if path.suffix == ".pbrt" else path
            for result in race(args.tsuya, plain, args.size, args.simd):
                rounded = {key: round(value, 3) if isinstance(value, float) else value for key, value in result.items()}
                print(json.dumps(rounded), flush=True)
