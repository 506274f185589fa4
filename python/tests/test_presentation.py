"""Studios, cuts, wireframes, sheets and what a file says of itself."""

import numpy as np
import pytest
import tsuya as ts
from support import OBJ, run


@pytest.mark.parametrize(
    "keys",
    [
        {"studio": "outdoor", "dpi": 300, "bit_depth": 16},
        {"clip": "x", "wireframe": True, "outline_width": 3},
        {"outline_width": 2, "no_depth_cue": True},
    ],
)
def test_keywords_give_the_bytes_of_the_flags(tmp_path, keys):
    (tmp_path / "a.obj").write_text(OBJ)
    flags = [f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}") for key, value in keys.items()]
    run("render", "a.obj", "--size", "24", *flags)
    assert ts.render("a.obj", size=24, **keys).encode("png") == (tmp_path / "a.png").read_bytes()


def test_a_scene_with_its_own_light_is_cut_and_fades():
    scene = ts.Scene(background=ts.Background(1.0, depth_cue={"center": (0, 0, 1), "length": 2}))
    scene.add(ts.Sphere((0, 0, 0), 1), ts.Diffuse(0))
    camera = ts.Camera.look_at((0, 0, 5), (0, 0, 0))
    frame = scene.render(camera, size=9, method="phong", clip="z", passes="z")
    assert frame.passes["z"][4, 4] == pytest.approx(5, abs=0.01)
    assert frame.linear[4, 4, 0] == pytest.approx(0.25, abs=0.01)


def test_a_sheet_holds_its_frames_row_by_row():
    frames = [ts.render(ts.Box((0, 0, 0), (2, 1, 1)), size=8, view=view) for view in ("front", "top", "iso", (30, 20))]
    rows = [np.hstack([frame.rgba8 for frame in row]) for row in (frames[:2], frames[2:])]
    assert np.array_equal(ts.sheet(frames).rgba8, np.vstack(rows))
    with pytest.raises(ts.InvalidError, match="one size"):
        ts.sheet([frames[0], ts.render(ts.Box((0, 0, 0), (2, 1, 1)), size=9)])
