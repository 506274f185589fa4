"""Cycles' side of furnace.py, which gives the job as JSON on standard input."""

import json
import sys

import bpy
from mathutils import Vector


def z_up(point: list[float]) -> Vector:
    """Blender's importer turns glTF's y up to z up."""
    return Vector((point[0], -point[2], point[1]))


def main() -> None:
    job = json.load(sys.stdin)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    output, cycles = scene.render, scene.cycles
    output.engine, output.filepath, output.image_settings.file_format = "CYCLES", job["output"], "OPEN_EXR"
    output.resolution_x = output.resolution_y = job["size"]
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.samples, cycles.pixel_filter_type = job["samples"], "BOX"
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    depth = job["max_depth"] - 2
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = depth
    cycles.transparent_max_bounces = depth
    scene.world = bpy.data.worlds.new("world")
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 1, 1, 1)

    bpy.ops.import_scene.gltf(filepath=job["model"])
    for light in [item for item in scene.objects if item.type == "LIGHT"]:
        bpy.data.objects.remove(light)
    lens, side = bpy.data.cameras.new("camera"), job["side"]
    lens.type, lens.ortho_scale, lens.clip_start, lens.clip_end = "ORTHO", side, side / 100, side * 100
    scene.camera = bpy.data.objects.new("camera", lens)
    scene.collection.objects.link(scene.camera)
    scene.camera.location = z_up(job["eye"])
    scene.camera.rotation_euler = z_up(job["toward_eye"]).to_track_quat("Z", "Y").to_euler()
    bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    main()
