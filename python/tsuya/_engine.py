"""Renders, checks and explains a scene that is ready, and keeps its renderer for the next time."""

import os
import threading
from typing import Any, NamedTuple

import numpy as np

from . import _native, _values
from ._camera import Camera
from ._errors import warn
from ._frame import Frame
from ._labels import Cast, Provenance
from ._options import Framing, Request
from ._progress import reporter
from ._reports import Check, Explanation


class Stage(NamedTuple):
    scene: _native.Scene
    # These have the camera, unless one is given, and the settings. Each is `scene`, or a copy of that in a look.
    look: _native.Scene
    defaults: _native.Scene
    cast: Cast | None = None


def framed(look: _native.Scene, size: Any) -> Camera:
    """A look's own camera, in the coordinates that the user knows."""
    return Camera._of(look.camera(), size)._turned(np.linalg.inv(look.upright()))


class Shot:
    """All that one picture takes."""

    def __init__(self, stage: Stage, camera: Camera | None, request: Request) -> None:
        if camera is not None:
            request.refuse(Framing, "is for the look's own camera: set the keys of the one that you give")
        keys = request.settings()
        size = keys.setdefault("size", camera and camera.size or stage.look.size())
        self.scene, self.settings, self.request = stage.scene, stage.defaults.settings(keys), request
        self.cast = stage.cast
        camera_or_own = camera or framed(stage.look, size)
        self.camera = camera_or_own.replace(**{} if camera_or_own.size == tuple(size) else {"size": size})
        if camera is None and stage.look is stage.scene:
            self.eye = stage.look.camera()
        else:
            self.eye = self.camera._turned(np.array(stage.scene.upright()))._native()

    def check(self, name: str) -> Check:
        return Check(*self.scene.check(self.eye, self.settings, name))


class Engine:
    """A pickle of it is a new one, and so is what a forked child has, which lacks the renderer's threads."""

    def __init__(self) -> None:
        self.process, self.lock = os.getpid(), threading.RLock()
        self.renderer: _native.Renderer | None = None
        self.scene: _native.Scene | None = None
        self.hardware: list[str | None] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, ()

    def ready(self, shot: Shot) -> _native.Renderer:
        hardware = [shot.request.given.get(key) for key in ("device", "simd")]
        last, self.scene = self.scene, None
        if self.renderer is None or hardware != self.hardware:
            self.renderer, self.hardware = _native.Renderer(shot.scene, shot.settings), hardware
        else:
            self.renderer.update(None if shot.scene is last else shot.scene, shot.settings)
        self.scene = shot.scene
        return self.renderer

    def render(self, shot: Shot) -> Frame:
        given, renderer = shot.request.given, self.ready(shot)
        with reporter(given.get("progress")) as progress:
            image, samples, warnings = renderer.render(shot.eye, shot.settings, progress)
        warn(warnings + ["the picture is blank: `check` may tell why"] * image.is_blank())
        passes, provenance = given.get("passes", []), None
        if "object" in passes or "flow" in passes:
            snapshot = renderer.snapshot(shot.scene, shot.eye) if "flow" in passes else None
            provenance = Provenance(_native.Picture(shot.scene, shot.eye, shot.settings, image), snapshot, shot.cast)
        frame = Frame(image, shot.camera, samples, passes, provenance)
        if "over" in given:
            frame._lay_over(given["over"])
        return frame

    def explain(self, shot: Shot, x: int, y: int, svg: bool) -> Explanation:
        pixel = _values.whole("x", x), _values.whole("y", y)
        return Explanation(*self.ready(shot).explain(shot.scene, shot.eye, pixel, _values.switch("svg", svg)))
