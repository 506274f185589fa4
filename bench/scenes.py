"""Read a benchmark scene for the peer drivers, and give them one command line."""

import argparse
import json
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import images
from images import Array

Table = dict[str, Any]
# The image, then the seconds to build and to render.
Rendered = tuple[Array, float, float]


def read_ply(path: Path) -> tuple[Array, Array]:
    """Read the binary PLY files that make_scenes.py writes: vertex columns and triangles."""
    header, body = path.read_bytes().split(b"end_header\n", 1)
    lines = [line.split() for line in header.decode().splitlines()]
    count = next(int(words[2]) for words in lines if words[:2] == ["element", "vertex"])
    width = sum(words[:2] == ["property", "float"] for words in lines)
    vertices = np.frombuffer(body, "<f4", count * width).reshape(count, width)
    faces = np.frombuffer(body, [("n", "u1"), ("v", "<i4", 3)], offset=vertices.nbytes)
    return vertices, np.ascontiguousarray(faces["v"])


def quad_mesh(quad: Table) -> tuple[Array, Array]:
    corner, u, v = (np.array(quad[key], np.float32) for key in ("corner", "u", "v"))
    return np.array([corner, corner + u, corner + u + v, corner + v]), np.array([[0, 1, 2], [0, 2, 3]], np.int32)


def environment(background: Table) -> Array | None:
    """The background as an equirectangular image, top row first; None where it is black."""
    if "image" in background:
        return images.read_exr(background["image"]).astype(np.float32)
    if "gradient" in background:
        t = 0.5 * (np.cos((np.arange(64) + 0.5) / 64 * np.pi) + 1)[:, None, None]
        column = (1 - t) * background["gradient"]["bottom"] + t * background["gradient"]["top"]
        return np.repeat(column, 128, 1).astype(np.float32)
    if "color" in background:
        return np.full((8, 16, 3), background["color"], np.float32)
    return None


def load(path: Path) -> Table:
    scene = tomllib.loads(path.read_text())
    for item in scene["objects"]:
        if isinstance(item["material"], str):
            item["material"] = scene["materials"][item["material"]]
        material = item["material"]
        if isinstance(material.get("medium"), str):
            material["medium"] = scene["media"][material["medium"]]
        if "density" in material.get("medium", {}):
            material["medium"]["density"]["file"] = path.parent / material["medium"]["density"]["file"]
        if "file" in item:
            item["file"] = path.parent / item["file"]
    background = scene.setdefault("background", {})
    if "image" in background:
        background["image"] = path.parent / background["image"]
    return scene


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("scene", type=Path)
    parser.add_argument("-o", "--output", type=Path)
    parser.add_argument("--samples", type=int)
    parser.add_argument("--size", help="WIDTHxHEIGHT")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def report(args: argparse.Namespace, rendered: Rendered) -> None:
    image, build_seconds, render_seconds = rendered
    if args.output:
        images.write_exr(args.output, image)
    print(json.dumps({"seconds": {"build": round(build_seconds, 4), "render": round(render_seconds, 4)}}))


def main(render: Callable[[Table, int], Rendered]) -> None:
    """Run `render(scene, seed)` and print the times as JSON."""
    args = arguments()
    scene = load(args.scene)
    if args.samples:
        scene["render"]["samples"] = args.samples
    if args.size:
        scene["image"]["width"], scene["image"]["height"] = map(int, args.size.split("x"))
    report(args, render(scene, args.seed))
