"""Frames, their cameras and passes, and the reports about them."""

import json
from pathlib import Path

import numpy as np
import pytest
import tsuya as ts
from support import CAMERA, OBJ, STL, noise, run, same, scene_file, write_ppm

K = np.array([[40, 0, 14.2], [0, 44, 12.9], [0, 0, 1]])
R = np.array([[0.8, 0, -0.6], [0, -1, 0], [-0.6, 0, -0.8]])
T = np.array([0.1, -0.2, 4])


def seen_points(frame):
    """In the world, from the `z` pass."""
    y, x = np.nonzero(np.isfinite(frame.passes["z"]))
    rays = np.linalg.solve(frame.camera.K, [x, y, np.ones_like(x)])
    pose = frame.camera.camera_to_world("opencv")
    assert len(x) > 50
    return (rays * frame.passes["z"][y, x]).T @ pose[:3, :3].T + pose[:3, 3]


def test_a_frame_has_arrays_files_and_a_picture_for_notebooks():
    frame = ts.render(ts.Sphere(), size=(20, 10), samples=3, passes=["normal", "z", "id"], backdrop="transparent")
    arrays = [frame.rgba8, frame.linear, *frame.passes.values()]
    assert [own.shape for own in arrays] == [(10, 20, 4), (10, 20, 4), (10, 20, 3), (10, 20), (10, 20)]
    assert [own.dtype.name for own in arrays] == ["uint8", "float32", "float32", "float32", "uint32"]
    assert frame.samples == 3 and frame.rgba8[0, 0, 3] == 0 and np.asarray(frame) is frame.rgba8
    assert frame._repr_png_().startswith(b"\x89PNG") and frame.encode("webp", lossless=True)[12:16] == b"VP8L"
    frame.save(Path("a.NPY"))
    assert np.array_equal(np.load("a.NPY"), frame.linear)


def test_an_exr_file_has_the_passes():
    Path("a.obj").write_text(OBJ)
    run("render", "a.obj", "--size", "37x21", "--passes", "z,normal,id", "-o", "a.exr", "--threads", 1)
    frame = ts.render("a.obj", size=(37, 21), passes="id,normal,z")
    own, wanted = frame.encode("exr"), Path("a.exr").read_bytes()
    # Its blocks are written as their threads finish.
    assert len(own) == len(wanted) and own[:300] == wanted[:300]


def test_an_opencv_camera_sees_what_its_matrices_say():
    camera = ts.Camera.from_opencv(K, R, T[:, None], size=(32, 24))
    assert np.allclose(camera.K, K) and np.allclose(camera.world_to_camera("opencv")[:3], np.c_[R, T])
    assert np.allclose(camera.world_to_camera("opengl")[:3], np.c_[R, T] * [[1], [-1], [-1]])
    posed = ts.Camera.from_pose(camera.camera_to_world("opengl"), "opengl")
    assert np.allclose(posed.world_to_camera("opencv"), camera.world_to_camera("opencv"))
    frame = ts.render(ts.Sphere((0.2, 0, 0)), camera, passes="z", samples=1)
    assert np.allclose(np.linalg.norm(seen_points(frame) - (0.2, 0, 0), axis=1), 1, atol=1e-4)


def test_a_frames_camera_is_in_the_files_coordinates_whichever_way_is_up():
    frame = ts.render(STL.encode(), size=32, passes="z", view=(120, 20), method="phong")
    x, y, z = seen_points(frame).T
    assert np.abs([x, y, z, x + y + z / 2 - 1]).min(axis=0).max() < 1e-4 and z.max() > 1.5
    again = ts.render(STL.encode(), frame.camera, passes="z", method="phong")
    assert np.allclose(again.passes["z"], frame.passes["z"], atol=1e-4)


def test_a_file_has_no_floor_for_a_camera_below_it():
    below = CAMERA.replace(from_=(1, -3, 3))
    assert same(ts.render(OBJ.encode(), below), ts.render(OBJ.encode(), below, no_floor=True))


def test_views_are_the_commands_and_come_back_from_their_file():
    Path("a.stl").write_text(STL)
    run("render", "a.stl", "--sphere", 3, "--seed", 5, "--size", 16, "-o", "{view}.png", "--write-cameras", "a.json")
    scene = ts.Scene()
    scene.add(ts.load("a.stl"))
    cameras = scene.views(sphere=3, seed=5, size=16, up="z")
    ts.write_cameras("b.json", cameras, ["1.png", "2.png", "3.png"])
    assert json.loads(Path("b.json").read_text())["frames"][2]["file_path"] == "3.png"
    for file in "a.json", "b.json":
        for own, read in zip(cameras, ts.read_cameras(file), strict=True):
            assert np.allclose(own.K, read.K, atol=1e-3) and read.size == (16, 16)
            assert np.allclose(own.camera_to_world("opencv"), read.camera_to_world("opencv"), atol=1e-4)


@pytest.mark.parametrize("light", [None, ts.DirectionalLight((1, -3, 0), 1)])
def test_over_keeps_the_photo_but_for_the_object_and_its_shadow(light):
    photo = noise(24, 32, 3) // 2 + 100
    scene = ts.Scene()
    scene.add(ts.Sphere(radius=0.5), ts.Diffuse((1, 0, 0)))
    if light:
        scene.add(light)
    frame = scene.render(CAMERA, over=photo, passes="z")
    assert np.array_equal(frame.rgba8[:4, :, :3], photo[:4]) and (frame.rgba8[..., 3] == 255).all()
    assert frame.rgba8[11, 16, 1] < 50 < frame.rgba8[11, 16, 0]
    darkening = (photo[..., 0].astype(int) - frame.rgba8[..., 0])[16:]
    assert darkening[np.isinf(frame.passes["z"][16:])].max() > 5
    assert frame.encode("ppm").endswith(frame.rgba8[..., :3].tobytes())
    assert np.array_equal(scene.render(CAMERA, over=write_ppm("a.ppm", photo)).rgba8, frame.rgba8)


def test_check_and_explain_say_what_the_command_says():
    file = scene_file(objects=[{"type": "sphere", "center": [0, 0, 0], "radius": 1}])
    assert ts.check(file).text == run("check", file).decode()
    assert list(ts.check(file).problems) == ["no-light"]
    assert ts.explain(file, 8, 8, size=16).data == json.loads(run("explain", file, 8, 8, "--size", 16, "--json"))

    scene = ts.Scene()
    scene.add(ts.Sphere(), name="ball")
    assert not scene.check(CAMERA).problems
    assert "nothing-in-view" in scene.check(CAMERA.replace(at=(9, 9, 9))).problems
    explanation = scene.explain(16, 12, CAMERA, svg=True)
    assert "ball" in explanation.text and "<svg" in explanation._repr_svg_()
