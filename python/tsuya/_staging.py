"""Gives a scene whatever it lacks: a camera, or the studio's light."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _native
from ._camera import Camera, camera
from ._engine import Stage
from ._errors import warn
from ._labels import Cast
from ._lights import Background
from ._options import Reading, Request, Studio
from ._shapes import Thing
from ._values import Matrix

# Of a scene file's picture.
PLAIN_SIZE = (960, 540)
BLACK = Background()


def in_look(scene: _native.Scene, keys: dict[str, Any], must_frame: bool) -> _native.Scene:
    staged, known = scene.staged(keys, must_frame), scene.warnings()
    warn(warning for warning in staged.warnings() if warning not in known)
    return staged


def direction(up: str) -> Matrix:
    return np.array([up.lstrip("-") == axis for axis in "xyz"]) * (-1.0 if up.startswith("-") else 1.0)


def extremes(cameras: Sequence[Camera], up: str) -> list[Camera]:
    """The lowest, and the one that looks up the most. They decide whether a series has a floor."""
    views, upward = [camera("cameras", own) for own in cameras], direction(up)
    measures = (lambda own: np.dot(upward, own.from_), lambda own: -upward @ own._axes()[2])
    return [min(views, key=measure) for measure in measures if views]


def floor_height(box: Any, cameras: Sequence[Camera], upward: Matrix) -> float | None:
    """A hair below the box, unless a camera would look at a floor there from below, or up from near it."""
    if box is None:
        return None
    height = float((np.array(box) @ upward).min())
    is_above = all(np.dot(upward, own.from_) > height and upward @ own._axes()[2] < 0.3 for own in cameras)
    return height - 2e-4 * float(np.linalg.norm(np.ptp(box, axis=0))) if is_above else None


class Assembly:
    """One state of a scene, and its last stage. The native parts are shared from one state to the next."""

    def __init__(self, things: list[Thing], lights: list[_native.Light], cast: Cast, has_plane: bool) -> None:
        self.things, self.lights, self.cast, self.has_plane = things, lights, cast, has_plane
        self.scene = _native.Scene(things, lights, None)
        self.box: Any = None
        self.last: tuple[Any, Stage] | None = None
        warn(self.scene.warnings())

    def bounds(self) -> Any:
        self.box = self.box or self.scene.bounds()
        return self.box

    def floor_height(self, cameras: Sequence[Camera], up: str) -> float | None:
        """A floor would hide a plane."""
        return None if self.has_plane else floor_height(self.bounds(), cameras, direction(up))

    def stage(self, background: Background | None, cameras: Sequence[Camera], request: Request, **more: Any) -> Stage:
        """With no `cameras`, the look supplies one. `more` are further keys for the look."""
        request.refuse(Reading, "is for reading a file: give it to `tsuya.load`, or to the shape")
        look = request.look() | more
        if cameras:
            # Only framing depends on it.
            look["size"] = None
        if background is None and not self.lights:
            return self.in_studio(look, cameras, request)
        return self.as_it_is(background or BLACK, look, cameras, request)

    def in_studio(self, look: dict[str, Any], cameras: Sequence[Camera], request: Request) -> Stage:
        if look["floor"] and (look["method"] != "phong" or look["occlusion"]) and (cameras or self.has_plane):
            look["floor"] = self.floor_height(cameras, look.get("up", "y")) is not None
        state = (look, bool(cameras))
        if self.last is None or self.last[0] != state:
            scene = in_look(self.scene, look | request.limits(), not cameras)
            self.last = state, Stage(scene, scene, scene, self.cast)
        return self.last[1]

    def as_it_is(self, sky: Background, look: dict[str, Any], cameras: Sequence[Camera], request: Request) -> Stage:
        """The look gives only a camera if there is none, and its settings if a keyword asks for them."""
        request.refuse(Studio, "is for a scene that has no lights or background of its own")
        look["size"], changes = look["size"] or PLAIN_SIZE, dict[str, Any]()
        if "backdrop" in look:
            changes |= {"backdrop": look["backdrop"], "transparent": "transparent" in look}
        if not look["floor"]:
            changes["floor"] = None
        elif "over" in request.given and not sky.floor and (height := self.floor_height(cameras, "y")) is not None:
            changes["floor"] = {"height": height}
        if not look["depth_cue"]:
            changes["depth_cue"] = None
        is_tuned = "quality" in look or request.given.get("occlusion") is True
        state = (look, bool(cameras), sky._native(), changes, is_tuned)
        if self.last is None or self.last[0] != state:
            scene = _native.Scene(self.things, self.lights, sky.replace(**changes)._native())
            scene = scene.clipped(look)
            staged = in_look(scene, look | request.limits(), not cameras) if is_tuned or not cameras else scene
            self.last = state, Stage(scene, staged, staged if is_tuned else scene, self.cast)
        return self.last[1]
