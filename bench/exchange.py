"""Hold FBX and USDZ to the glTF that Blender made them from: peer bpy exchange.py TSUYA MODEL...

For each model, format and pose, it prints the share of pixels whose z is within 0.1% of the model's size, and the share
whose base colour is within 0.02. The files stay in `target/exchange`.
"""

import json
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import OpenEXR

FOLDER = Path("target/exchange").resolve()
SECONDS = 0.5
SCENE = """version = 1
image = {{ width = 256, height = 256 }}
render = {{ method = "phong", samples = 1 }}
camera = {{ from = {eye}, at = {middle} }}
background = {{ color = 0.5 }}
lights = [{{ type = "ambient", intensity = 1 }}]
[[objects]]
type = "model"
file = {file}
rotate = [{turn}, 0, 0]
"""


def export(model: Path, stem: Path, moves: bool) -> bool:
    """False if it is to move, and has no animation."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(model), disable_bone_shape=True, guess_original_bind_pose=False)
    if moves and not bpy.data.actions:
        return False
    if not moves:
        for action in list(bpy.data.actions):
            bpy.data.actions.remove(action)
        for bone in (bone for own in bpy.data.objects if own.pose for bone in own.pose.bones):
            bone.matrix_basis.identity()
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 24
    bpy.context.scene.frame_set(0)
    # The FBX exporter embeds only the images that are files.
    for number, image in enumerate([own for own in bpy.data.images if own.packed_file]):
        path = FOLDER / f"{stem.name}-{number}.{image.file_format.lower()}"
        path.write_bytes(image.packed_file.data)
        image.filepath = str(path)
        image.unpack(method="REMOVE")
    takes = dict(bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False, bake_anim_simplify_factor=0)
    bpy.ops.export_scene.fbx(filepath=f"{stem}.fbx", path_mode="COPY", embed_textures=True, bake_anim=moves, **takes)
    bpy.ops.wm.usd_export(filepath=f"{stem}.usdz", export_animation=True, convert_world_material=False)
    return True


def passes(file: Path, bounds: np.ndarray, moves: bool) -> tuple[np.ndarray, np.ndarray]:
    middle, size = bounds.mean(axis=0), np.linalg.norm(bounds[1] - bounds[0])
    eye, turn = middle + size * np.array([0.6, 0.5, 1.2]), -90 if file.suffix == ".usdz" else 0
    name = json.dumps(str(file), ensure_ascii=False)
    scene = SCENE.format(eye=eye.tolist(), middle=middle.tolist(), file=name, turn=turn)
    (FOLDER / "a.toml").write_text(scene + (f"time = {SECONDS}\n" if moves else ""))
    flags = ["--passes", "z,albedo", "-o", f"{FOLDER}/a.exr"]
    subprocess.run([sys.argv[1], "render", FOLDER / "a.toml", *flags], check=True, capture_output=True)
    channels = OpenEXR.File(f"{FOLDER}/a.exr").channels()
    return channels["Z"].pixels, channels["albedo"].pixels


def compare(model: Path, moves: bool) -> None:
    stem = FOLDER / f"{model.stem}-{'posed' if moves else 'rest'}"
    if not export(model, stem, moves):
        return
    report = json.loads(subprocess.run([sys.argv[1], "check", model, "--json"], capture_output=True).stdout)
    bounds = np.array(report["bounds"])
    (z, color), shares = passes(model, bounds, moves), {}
    for format in "fbx", "usdz":
        own_z, own_color = passes(Path(f"{stem}.{format}"), bounds, moves)
        is_near = np.isclose(own_z, z, rtol=0, atol=1e-3 * np.linalg.norm(bounds[1] - bounds[0]))
        is_alike, seen = np.abs(own_color - color).max(axis=2) < 0.02, np.isfinite(z) | np.isfinite(own_z)
        shares[format] = [round(float(own[seen].mean()), 4) for own in (is_near, is_alike)]
    print(json.dumps({"model": stem.name} | shares), flush=True)


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for path in sys.argv[2:]:
        compare(Path(path).resolve(), False)
        compare(Path(path).resolve(), True)
