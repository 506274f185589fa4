"""OpenCV's lenses."""

import numpy as np
import pytest
import tsuya as ts
from test_frames import K, R, T


def ray_in_each_pixel(camera):
    """In the camera's frame. A sky of linear ramps shows each ray's direction."""
    y, x = (np.mgrid[:512, :1024] + 0.5) * np.pi / 512
    directions = np.dstack([-np.sin(y) * np.sin(x), np.cos(y), np.sin(y) * np.cos(x)])
    frame = ts.Scene(ts.Background(image=directions + 1)).render(camera, method="phong", samples=1)
    return (frame.linear[..., :3] - 1) @ R.T


@pytest.mark.parametrize("projection", ["perspective", "fisheye"])
def test_each_pixel_sees_what_opencv_projects_onto_it(projection):
    terms = (-0.2, 0.05, 0.01, -0.02)
    camera = ts.Camera.from_opencv(K, R, T, size=(32, 24), distortion=[terms], projection=projection)
    assert np.allclose(camera.K, K) and camera.distortion == terms
    rays = ray_in_each_pixel(camera)
    x, y = rays[..., 0] / rays[..., 2], rays[..., 1] / rays[..., 2]
    square = x * x + y * y
    if projection == "fisheye":
        angle = np.arctan(np.sqrt(square))
        bent = np.array([x, y]) * angle * np.polyval([*terms[::-1], 1], angle**2) / np.sqrt(square)
    else:
        k1, k2, p1, p2 = terms
        slant = [2 * p1 * x * y + p2 * (square + 2 * x * x), p1 * (square + 2 * y * y) + 2 * p2 * x * y]
        bent = np.array([x, y]) * (1 + k1 * square + k2 * square**2) + slant
    assert np.allclose(bent * K.diagonal()[:2, None, None] + K[:2, 2:, None], np.mgrid[:24, :32][::-1], atol=0.02)


def test_a_lens_comes_back_from_its_file():
    camera = ts.Camera.from_opencv(K, R, T, size=(32, 24), distortion=(-0.2, 0.05, 0.01, -0.02, 0.1))
    ts.write_cameras("a.json", [camera], ["a.png"])
    assert np.allclose(ts.read_cameras("a.json")[0].distortion[:5], camera.distortion)


def test_a_panorama_has_no_intrinsics():
    with pytest.raises(ts.Error, match="`K`"):
        ts.Camera.look_at((0, 0, 1), size=8, projection="equirectangular").K  # noqa: B018
