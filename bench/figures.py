"""Race scientific figures as whole processes on one core: peer science figures.py TSUYA PROTEIN [FLAG...]

The peers are PyMOL and OVITO's Tachyon. It prints the best of three times, and the memory.
The pictures stay in `target/figures`.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np

from usage import measure

FOLDER = Path("target/figures")
PYMOL = """
from pymol import cmd
cmd.load({file!r})
for name, value in dict(antialias=1, hash_max=300, max_threads=1, ray_shadows=1).items():
    cmd.set(name, value)
cmd.show_as({style!r}, "polymer")
cmd.hide("everything", "solvent")
cmd.util.cbc("polymer")
cmd.orient()
cmd.png({output!r}, 800, 800, ray=1)
"""
OVITO = """
import numpy
from ovito.io import import_file
from ovito.vis import TachyonRenderer, Viewport
atoms = import_file({file!r})
atoms.add_to_scene()
# The ball fills as much of the picture as tsuya's does. `zoom_all` would frame its box.
radius, back = atoms.compute().particles.positions[...].max(), numpy.array([2, 3, 1]) / 14**0.5
view = Viewport(type=Viewport.Type.Perspective, fov=0.5, camera_dir=-back, camera_pos=back * radius / 0.21)
view.render_image(size=(800, 800), filename={output!r}, renderer=TachyonRenderer(ambient_occlusion=True, shadows=True))
"""


def tsuya(name: str, file: str | Path, flags: str, size: int = 800) -> list[str]:
    flags += f" --size {size} --threads 1 -o {FOLDER}/{name}"
    return [sys.argv[1], "render", str(file), *flags.split(), *sys.argv[3:]]


def peer(script: str, name: str, file: str | Path, style: str = "") -> list[str]:
    return [sys.executable, "-c", script.format(file=str(file), style=style, output=f"{FOLDER}/{name}.png")]


def race(job: str, commands: dict[str, list[str]], rounds: int = 3) -> None:
    runs = [{name: measure(command) for name, command in commands.items()} for _ in range(rounds)]
    seconds = {name: min(run[name].seconds for run in runs) for name in commands}
    best = {name: f"{seconds[name]:.2f} s, {runs[0][name].megabytes:.0f} MB" for name in commands}
    print(json.dumps({"job": job} | best), flush=True)


def alloy(count: int, frames: int = 1) -> Path:
    """A warm ball of a face-centred alloy, as XYZ."""
    path, random = FOLDER / f"alloy-{count}-{frames}.xyz", np.random.default_rng(1)
    reach = int((count / 2) ** (1 / 3)) + 3
    sites = np.indices((2 * reach + 1,) * 3, np.int16).reshape(3, -1).T - np.int16(reach)
    sites = sites[sites.sum(axis=1) % 2 == 0]
    sites = sites[np.sort(np.argsort(np.square(sites, dtype=np.int32).sum(axis=1))[:count])]
    symbols = random.choice(["Cu", "Ni"], count)
    with path.open("w") as file:
        for _ in range(frames):
            file.write(f"{count}\n\n")
            for at in range(0, count, 10_000):
                own = sites[at : at + 10_000]
                rows = zip(symbols[at : at + 10_000], random.normal(1.8 * own, 0.1).tolist(), strict=True)
                file.writelines(f"{symbol} {x:.3f} {y:.3f} {z:.3f}\n" for symbol, (x, y, z) in rows)
    return path


if __name__ == "__main__":
    os.sched_setaffinity(0, {0})
    os.environ["OVITO_THREAD_COUNT"] = "1"
    FOLDER.mkdir(parents=True, exist_ok=True)
    for style in "cartoon", "surface":
        cast = tsuya(f"{style}-cast.png", sys.argv[2], f"--style {style} --method phong")
        traced = tsuya(f"{style}-traced.png", sys.argv[2], f"--style {style} --quality good")
        race(style, {"ray cast": cast, "path traced": traced, "PyMOL": peer(PYMOL, style, sys.argv[2], style)})
    atoms = alloy(100_000)
    race("100,000 atoms", {"tsuya": tsuya("atoms.png", atoms, "--occlusion"), "OVITO": peer(OVITO, "ovito", atoms)})
    flags = "--method phong --samples 1"
    race("frames", {f"{own}": tsuya(f"{own}.gif", alloy(5000, own), flags, 200) for own in (10, 1000)}, rounds=1)
    race("ten million atoms", {"tsuya": tsuya("millions.png", alloy(10_000_000), "")}, rounds=1)
