"""One session that goes through the whole package, as a user's would."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import tsuya as ts
from support import OBJ, noise, two_nodes, wave
from test_frames import K, R, T


def test_from_one_call_to_a_labelled_scene():
    vertices, faces = wave(6)
    rgb = noise(len(vertices), 3)
    subjects = [
        two_nodes(),
        ts.Mesh(vertices, faces, colors=rgb),
        ts.Points(vertices, colors=rgb, radius=0.1),
        SimpleNamespace(vertices=vertices, faces=faces),
        ts.load(OBJ.encode(), max_memory="512M"),
    ]
    for subject in subjects:
        frame = ts.render(subject, quality="draft", size=24, view=(30, 20), backdrop="transparent", deadline=600)
        assert frame.rgba8[0, 0, 3] == 0 and frame.linear[..., 3].max() > 0.5
    frame.save("a.webp")
    assert Path("a.webp").read_bytes() == frame.encode("webp")

    scene = ts.Scene()
    pair = scene.add(ts.load("pair.gltf").normalized(), name="pair")
    sheet = scene.add(ts.Mesh(vertices, faces))
    scene.add(ts.Sphere(center=(0, 0.8, 0), radius=0.3), material=ts.Glass(ior=1.5))
    pair.pose = np.diag([3.0, 3, 3, 1])
    pair.material.roughness = 0.3
    sheet.vertices = wave(6, phase=1)[0]
    plain = ts.Camera.look_at((0, 1, 4), (0, 0, 0), fov=40, size=(32, 24))
    bent = ts.Camera.from_opencv(K, R, T, size=(32, 24), distortion=(-0.2, 0.05, 0.01, -0.02, 0.1))
    assert scene.render(plain, method="phong", passes=["object"]).objects[pair].visible_fraction < 1
    scene.remove(sheet)

    for frame in scene.render_views(
        [plain, bent], method="phong", passes=["z", "object", "position", "surface-normal"]
    ):
        label, to_camera = frame.objects[pair], frame.camera.world_to_camera("opencv")
        assert label.mask.any() and np.array_equal(label.mask, frame.passes["object"] == pair.id)
        assert label.visible_fraction == 1 and np.array_equal(label.amodal_mask, label.mask)
        assert np.allclose(label.pose_in_camera, to_camera @ pair.pose, atol=1e-4)
        depths = frame.passes["position"][label.mask] @ to_camera[2, :3] + to_camera[2, 3]
        assert np.allclose(depths, frame.passes["z"][label.mask], atol=1e-4)
        assert np.allclose(frame.passes["surface-normal"][label.mask], (0, 0, 1), atol=1e-4)
