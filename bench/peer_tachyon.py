"""Render the particles scene with Tachyon (Debian: tachyon-bin-nox). Parsing is left out of the times."""

import math
import re
import subprocess
import tempfile
from typing import Any

import numpy as np
from PIL import Image

import scenes
from scenes import Rendered, Table


def words(vector: Any) -> str:
    """Tachyon is left-handed: mirror z."""
    return f"{vector[0]} {vector[1]} {-vector[2]}"


def render(scene: Table, _seed: int) -> Rendered:
    view, item = scene["camera"], scene["objects"][0]
    ambient, sun = scene["lights"]
    m = item["material"]
    header = f"""BEGIN_SCENE RESOLUTION {scene["image"]["width"]} {scene["image"]["height"]}
CAMERA ZOOM {0.5 / math.tan(math.radians(view["fov"] / 2))} ASPECTRATIO 1 ANTIALIASING 0 RAYDEPTH 3
CENTER {words(view["from"])} VIEWDIR {words(np.subtract(view["at"], view["from"]))} UPDIR 0 1 0 END_CAMERA
DIRECTIONAL_LIGHT DIRECTION {words(sun["direction"])} COLOR {" ".join(map(str, sun["intensity"]))}
TEXDEF m AMBIENT {ambient["intensity"][0]} DIFFUSE 1 SPECULAR 0 OPACITY 1
PHONG PLASTIC {m["specular"]} PHONG_SIZE {m["shininess"]} COLOR {" ".join(map(str, m["color"]))} TEXFUNC 0
"""
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/scene.dat", "w") as out:
            out.write(header)
            out.writelines(
                f"SPHERE CENTER {words(p)} RAD {p[3]} m\n" for p in scenes.read_ply(item["file"])[0].tolist()
            )
            out.write("END_SCENE\n")
        command = ["tachyon-nox", f"{folder}/scene.dat", "-format", "PPM", "-o", f"{folder}/frame.ppm"]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        image = np.asarray(Image.open(f"{folder}/frame.ppm")) / 255
    build, trace = (
        float(re.findall(stage + r" Time:\s*([\d.]+)", log)[0]) for stage in ("Preprocessing", "Ray Tracing")
    )
    return image, build, trace


if __name__ == "__main__":
    scenes.main(render)
