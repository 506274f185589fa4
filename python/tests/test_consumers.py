"""Labels, as OpenCV and pycocotools take them."""

import cv2
import numpy as np
import pytest
import tsuya as ts
from pycocotools.coco import COCO
from support import CHECKOUT, run, wave

SIZE = (320, 240)
K = np.array([[260, 0, 151.3], [0, 270, 126.8], [0, 0, 1]])
TURN, SHIFT = np.array([-2.7, 0.2, -0.3]), np.array([0.1, 0.2, 3.5])
FAST = {"method": "phong", "samples": 1}


def clutter():
    """Things that hide each other, in a room that every ray hits."""
    scene = ts.Scene()
    scene.add(ts.PointLight((2, 4, 3), 20))
    scene.add(ts.Box((-6, -1, -6), (6, 6, 6)))
    return scene, [
        scene.add(ts.Mesh(*wave(12)), category=1, rotate=(40, 10, 0)),
        scene.add(ts.Sphere(radius=0.4), category=2, translate=(0.5, 0.3, 0.8)),
        scene.add(ts.Cylinder((0, -1, 0), (0, 1, 0), 0.2), category=2, translate=(-0.6, 0, 0.9)),
        scene.add(ts.Box((0, 0, 0), (1, 1, 1)), category=3, rotate=(0, 30, 0), translate=(0.6, -0.5, -1.5)),
    ]


def calibrated(**keys):
    return ts.Camera.from_opencv(K, cv2.Rodrigues(TURN)[0], SHIFT, size=SIZE, **keys)


@pytest.mark.parametrize(
    ("projection", "terms"),
    [
        ("perspective", (0, 0, 0, 0)),
        ("perspective", (-0.28, 0.09, 0.002, -0.003, -0.01)),
        ("perspective", (0.4, -0.1, 0.004, 0.001, 0.02, 0.2, 0.01, 0.03)),
        ("fisheye", (-0.05, 0.02, -0.01, 0.003)),
    ],
)
def test_opencv_projects_every_position_onto_its_pixel(projection, terms):
    frame = clutter()[0].render(calibrated(distortion=terms, projection=projection), passes="position,object", **FAST)
    project = cv2.fisheye.projectPoints if projection == "fisheye" else cv2.projectPoints
    points = frame.passes["position"].reshape(-1, 1, 3).astype(float)
    pixels = project(points, TURN, SHIFT, K, np.array(terms, float))[0].reshape(SIZE[1], SIZE[0], 2)
    assert np.unique(frame.passes["object"]).tolist() == [1, 2, 3, 4, 5]
    assert np.linalg.norm(pixels - np.dstack(np.meshgrid(*map(range, SIZE))), axis=2).max() < 0.02


def test_warping_by_flow_gives_the_next_frames_objects():
    (scene, (sheet, ball, pole, _)), camera = clutter(), calibrated(distortion=(-0.2, 0.05, 0.002, -0.003))
    first = scene.render(camera, passes="flow,object", **FAST)
    sheet.vertices = wave(12, 0.6)[0]
    ball.pose[:3, 3] += (-0.3, 0.1, 0.1)
    pole.pose[:3, :3] = cv2.Rodrigues(np.array([0, 0.2, 0.3]))[0]
    second = scene.render(camera.replace(from_=np.add(camera.from_, 0.1)), passes="flow,object", **FAST)

    flow, now, later = first.flow_to(second), first.passes["object"], second.passes["object"]
    places = np.floor(flow[..., :2] + np.dstack(np.meshgrid(*map(range, SIZE))) + 0.5).astype(np.float32)
    warped, visible = cv2.remap(later.astype(np.float32), places, None, cv2.INTER_NEAREST), flow[..., 2] == 1
    assert np.array_equal(warped[visible], now[visible]) and (later != now).mean() > 0.05
    # The mask may not get there by leaving much out.
    assert all(visible[(now == own) & (warped == own)].mean() > 0.9 for own in range(1, 6))


def masks_in(file, image):
    coco = COCO(file)
    return {own["object"]: (coco.annToMask(own), own) for own in coco.imgToAnns[image]}


# pycocotools' own arrays lack a keyword that NumPy 2 asks for.
@pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")
def test_pycocotools_gets_our_masks_back():
    scene, things = clutter()
    frame = scene.render(calibrated(), passes="object", **FAST)
    with ts.Coco("coco.json") as coco:
        coco.add(frame, "a.png")
    masks = masks_in("coco.json", 1)
    assert sorted(masks) == [thing.id for thing in things]
    for number, (mask, annotation) in masks.items():
        assert np.array_equal(mask, frame.objects[number].mask) and annotation["area"] == mask.sum()
        assert tuple(annotation["bbox"]) == cv2.boundingRect(np.ascontiguousarray(mask))

    outputs = ["-o", "{view}.png", "-o", "{view}-{pass}.npy", "--passes", "object", "--write-coco", "command.json"]
    run("render", CHECKOUT / "examples/clutter.toml", "--orbit", 2, "--size", "97x61", "--samples", 1, *outputs)
    masks = masks_in("command.json", 2)
    assert len(masks) > 6
    assert all(np.array_equal(mask, np.load("0002-object.npy") == number) for number, (mask, _) in masks.items())
