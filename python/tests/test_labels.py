"""The passes and labels of training data."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import tsuya as ts
from support import FACES, STL, VERTICES, two_nodes

FRONT = ts.Camera.look_at((0, 0, 5), size=(32, 32), projection="orthographic", height=4)
FAST = {"method": "phong", "samples": 1}


def half_hidden():
    """A model of two squares, of which a wall hides the right one. An object before them is gone."""
    scene = ts.Scene()
    gone = scene.add(ts.Sphere())
    pair = scene.add(ts.load(two_nodes()), name="pair", category=7)
    wall = scene.add(ts.Box((0, -2, 1), (2, 2, 2)))
    scene.remove(gone)
    return scene, pair, wall


def test_a_model_is_one_object_with_masks_and_boxes():
    scene, pair, wall = half_hidden()
    frame = scene.render(FRONT, passes=["object"], **FAST)
    assert np.unique(frame.passes["object"]).tolist() == [0, pair.id, wall.id] == [0, 2, 3]
    scene.remove(pair)
    for own in frame, pickle.loads(pickle.dumps(frame)):
        label = own.objects[pair]
        assert label is own.objects["pair"] and list(own.objects) == [2, 3] and own.objects[wall].name == "box"
        assert np.array_equal(label.mask, frame.passes["object"] == pair.id) and label.amodal_mask.sum() == 128
        assert (label.box, label.amodal_box, label.visible_fraction) == ((4, 8, 8, 8), (4, 8, 24, 8), 0.5)
    with pytest.raises(ts.Error, match='`passes` must have "object"'):
        scene.render(FRONT, **FAST).objects[wall]


@pytest.mark.parametrize("up", ["y", "z"])
def test_positions_and_poses_are_in_the_scenes_coordinates(up):
    scene = ts.Scene()
    part = scene.add(ts.load(STL.encode()).normalized(), scale=2, rotate=(10, 20, 30), translate=(0.1, 0.2, 0.3))
    frame = scene.render(size=32, up=up, passes="object,position,surface-normal,uv", **FAST)
    to_camera = frame.camera.world_to_camera("opencv")
    assert np.allclose(frame.objects[part].pose_in_camera, to_camera @ part.pose, atol=1e-4)
    y, x = np.nonzero(frame.objects[part].mask)
    projected = (frame.passes["position"][y, x] @ to_camera[:3, :3].T + to_camera[:3, 3]) @ frame.camera.K.T
    assert len(x) > 50 and np.allclose(projected[:, :2] / projected[:, 2:], np.c_[x, y], atol=0.02)
    assert np.allclose(np.linalg.norm(frame.passes["surface-normal"][y, x], axis=1), 1, atol=1e-4)
    assert frame.passes["uv"].shape == (32, 32, 2)


def test_flow_follows_poses_vertices_and_cameras():
    scene = ts.Scene()
    body = scene.add(ts.Mesh(VERTICES, FACES))
    first = scene.render(FRONT, passes="flow", **FAST)
    with pytest.raises(KeyError, match="flow_to"):
        first.passes["flow"]
    body.pose[0, 3], body.vertices = 0.25, VERTICES + (0, 0.5, 0)
    second = scene.render(FRONT, passes="flow", **FAST)
    assert np.allclose(first.flow_to(second)[14, 17], (2, -4, 1), atol=1e-3) and "flow" in first.passes
    assert b"flow.X" in first.encode("exr")

    one, two = scene.render_views([FRONT, FRONT.replace(shift=(0.125, 0))], passes="flow", **FAST)
    assert np.allclose(one.passes["flow"][10, 19], (4, 0, 1), atol=1e-3) and "flow" not in two.passes
    scene.remove(body)
    scene.add(ts.Sphere())
    with pytest.raises(ts.Error, match="removed"):
        second.flow_to(scene.render(FRONT, passes="flow", **FAST))


def test_bop_and_coco_tell_of_the_objects_that_have_a_category():
    scene, pair, _ = half_hidden()
    pair.pose[0, 3] = -0.1
    camera = ts.Camera.look_at((0, 0, 5), size=32)
    frame = scene.render(camera, passes="object,z", over=np.full((32, 32, 3), 0.5), **FAST)
    with ts.Bop("train/000000") as bop, ts.Coco("set/coco.json") as coco:
        bop.add(frame)
        coco.add(frame, "images/a.png")
    for picture in "train/000000/rgb/000000.png", "set/images/a.png":
        assert Path(picture).read_bytes() == frame.encode("png")
    [pose] = json.loads(Path("train/000000/scene_gt.json").read_text())["0"]
    assert pose["obj_id"] == 7 and np.allclose(pose["cam_t_m2c"], (-100, 0, 5000), atol=0.01)
    [annotation] = json.loads(Path("set/coco.json").read_text())["annotations"]
    assert (annotation["category_id"], annotation["object"]) == (7, pair.id)
    assert tuple(annotation["bbox"]) == frame.objects[pair].box
