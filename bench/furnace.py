"""Compare glTF models under a white sky with Cycles: peer python furnace.py TSUYA FOLDER MODEL...

Each line has tsuya's mean linear colour over a model's pixels, and its ratio to Cycles' in each channel. Blender's
importer misreads two extensions, so a model that has them is also rendered from a copy that makes up for that. A model
of a few objects gets a line for each. The pictures are left in FOLDER.
"""

import json
import math
import struct
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR

from images import Array, read_exr

HERE = Path(__file__).parent
SIZE, SAMPLES, MAX_DEPTH, MOST_OBJECTS = 160, 32, 64, 4
TOWARD_EYE = np.array([0.3, 0.3, 1]) / math.hypot(0.3, 0.3, 1)


def with_tsuya(tsuya: str, model: Path, center: Array, side: float, folder: Path) -> tuple[Array, Array]:
    """The picture, and the id of each pixel's object."""
    (folder / "scene.toml").write_text(
        f"""version = 1
image = {{ width = {SIZE}, height = {SIZE}, filter = "box" }}
render = {{ samples = {SAMPLES}, max_depth = {MAX_DEPTH} }}
background.color = 1
objects = [{{ type = "model", file = {json.dumps(str(model))}, lights = 0 }}]

[camera]
from = {(center + 2 * side * TOWARD_EYE).tolist()}
at = {center.tolist()}
projection = "orthographic"
height = {side}
"""
    )
    output = folder / "tsuya.exr"
    subprocess.run([tsuya, "render", folder / "scene.toml", "--passes", "id", "-o", output], check=True)
    return read_exr(output), OpenEXR.File(str(output), separate_channels=True).channels()["id"].pixels


def with_cycles(model: Path, center: Array, side: float, output: Path) -> Array:
    job = {
        **{"model": str(model), "output": str(output), "size": SIZE, "samples": SAMPLES, "max_depth": MAX_DEPTH},
        **{"eye": (center + 2 * side * TOWARD_EYE).tolist(), "toward_eye": TOWARD_EYE.tolist(), "side": side},
    }
    command: list[str | Path] = [HERE / "peer", "bpy", HERE / "peer_cycles_furnace.py"]
    subprocess.run(command, input=json.dumps(job), text=True, stdout=subprocess.DEVNULL, check=True)
    return read_exr(output)


def mend(extensions: dict[str, Any]) -> None:
    """Rewrites a material's extensions so that Blender gives it what the specifications mean."""
    film, volume = (extensions.get(f"KHR_materials_{name}", {}) for name in ("iridescence", "volume"))
    if "iridescenceThicknessMaximum" in film:
        # The importer looks for it under this name.
        film["iridescenceThickness"] = film["iridescenceThicknessMaximum"]
    if "attenuationColor" in volume and "attenuationDistance" in volume:
        # Cycles absorbs 1 - colour over the distance, where glTF has -ln(colour).
        depths = -np.log(np.maximum(volume["attenuationColor"], 1e-6))
        most = max(float(depths.max()), 1.0)
        volume["attenuationColor"] = (1 - depths / most).tolist()
        volume["attenuationDistance"] /= most


def mended_copy(model: Path, folder: Path) -> Path | None:
    """None if there is nothing to mend."""
    data = model.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0] if data.startswith(b"glTF") else 0
    root = json.loads(data[20:end] if end else data)
    before = json.dumps(root)
    for material in root.get("materials", []):
        mend(material.get("extensions", {}))
    if json.dumps(root) == before:
        return None
    for item in root.get("buffers", []) + root.get("images", []):
        if not item.get("uri", "data:").startswith("data:"):
            item["uri"] = str(model.parent / item["uri"])
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    if end:
        text = (
            struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(data) - end, len(text), b"JSON")
            + text
            + data[end:]
        )
    copy = folder / f"mended{model.suffix}"
    copy.write_bytes(text)
    return copy


def row(name: str, where: Array, ours: Array, theirs: list[Array]) -> str:
    mean = ours[where].mean(0)
    columns = [mean, *(mean / picture[where].mean(0) for picture in theirs)]
    return f"{name:30}" + "".join("   " + " ".join(f"{value:.3f}" for value in column) for column in columns)


def main() -> None:
    tsuya = sys.argv[1]
    print(f"{'':33}{'tsuya':20}{'over Cycles':20}over Cycles, mended")
    for model in (Path(name).resolve() for name in sys.argv[3:]):
        folder = Path(sys.argv[2], model.stem).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        facts = subprocess.run([tsuya, "check", "--json", model], capture_output=True).stdout
        low, high = np.array(json.loads(facts)["bounds"])
        center, side = (low + high) / 2, 1.15 * float((high - low).max())
        ours, ids = with_tsuya(tsuya, model, center, side, folder)
        files = {"cycles": model, "cycles-mended": mended_copy(model, folder)}
        theirs = [with_cycles(file, center, side, folder / f"{name}.exr") for name, file in files.items() if file]
        print(row(model.stem, ids > 0, ours, theirs), flush=True)
        objects = np.unique(ids[ids > 0])
        for number in objects if 1 < len(objects) <= MOST_OBJECTS else []:
            print(row(f"  object {number:.0f}", ids == number, ours, theirs), flush=True)


if __name__ == "__main__":
    main()
