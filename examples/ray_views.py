"""Renders views of many models on a Ray cluster, and tells which failed. A second run does only what is missing.

    python ray_views.py views models/*.glb

Ray finds its cluster through RAY_ADDRESS. Every node needs tsuya, and must see the files at the same paths.
"""

import argparse
import sys
from pathlib import Path

import ray
import tsuya as ts


def render(file: Path, folder: Path, views: int, size: int, threads: int) -> str:
    """Gives "done", or the kind of error and its message."""
    try:
        model = ts.load(file, lights=0, max_memory="4G", threads=threads)
        scene = ts.Scene()
        scene.add(model.normalized())
        cameras = scene.views(sphere=views, size=size, up=model.up)
        names = [f"{view:03}.png" for view in range(views)]
        folder.mkdir(parents=True, exist_ok=True)
        frames = scene.render_views(cameras, up=model.up, backdrop="transparent", no_floor=True, threads=threads)
        for name, frame in zip(names, frames, strict=True):
            frame.save(folder / name)
        # It comes last, and so marks the folder as whole.
        ts.write_cameras(folder / "transforms.json", cameras, names)
    except ts.Error as error:
        return f"{error.kind}\t{' '.join(str(error).split())}"
    return "done"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("output", type=Path, help="gets a folder for each model")
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--views", type=int, default=8)
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--threads", type=int, default=1, help="for each model")
    given = parser.parse_args()
    if len({file.name for file in given.models}) < len(given.models):
        parser.error("two models have one name, and would share a folder")

    ray.init()
    task = ray.remote(num_cpus=given.threads, scheduling_strategy="SPREAD")(render)
    tasks = {
        file: task.remote(file.resolve(), given.output.resolve() / file.name, given.views, given.size, given.threads)
        for file in given.models
        if not (given.output / file.name / "transforms.json").exists()
    }
    has_failed = False
    for file, result in tasks.items():
        try:
            outcome = ray.get(result)
        except ray.exceptions.RayError as error:
            outcome = f"crash\t{' '.join(str(error).split())}"
        print(f"{file}\t{outcome}", flush=True)
        has_failed |= outcome != "done"
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
