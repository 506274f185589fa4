"""One call for one picture."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from . import _camera, _native, _values
from ._camera import Camera
from ._engine import Engine, Shot, Stage
from ._errors import invalid, warn
from ._frame import Frame
from ._model import File, Model, is_file, opened
from ._options import Look, Options, Reading, Request, name_or_number
from ._reports import Check, Explanation
from ._scene import Scene
from ._staging import direction, floor_height, in_look

if TYPE_CHECKING:
    from typing_extensions import Unpack


def shot_of_file(scene: _native.Scene, camera: Camera | None, request: Request) -> Shot:
    return Shot(Stage(scene, scene, scene), camera, request)


def shot(subject: object, camera: Camera | str | int | None, request: Request) -> Shot:
    is_own = isinstance(camera, str | int) and is_file(subject)
    eye = None if camera is None or is_own else _camera.camera("camera", camera)
    if is_file(subject):
        keys = request.look() | request.reading() | {"camera": name_or_number("camera", camera) if is_own else None}
        loaded = _native.Scene.load(*opened(subject), keys | request.limits())
        warn(loaded.warnings())
        if eye is not None and loaded.is_model():
            turned = eye._turned(np.array(loaded.upright()))
            if floor_height(loaded.bounds(), [turned], direction("y")) is None:
                loaded = in_look(loaded, request.look() | request.limits() | {"floor": False, "up": None}, False)
        return shot_of_file(loaded, eye, request)
    if isinstance(subject, Model):
        source = subject._source
        if source.max_memory:
            request.given.setdefault("max_memory", source.max_memory)
        if subject._is_as_loaded() and not request.of(Reading):
            if not source.scene.is_model():
                request.refuse(Look, "changes a scene file only as that is read: give `render` its path")
                return shot_of_file(source.scene, eye, request)
            if eye is None and "up" not in request.given:
                return shot_of_file(in_look(source.scene, request.look() | request.limits(), True), None, request)
        request.given.setdefault("up", subject.up)
    scene = Scene()
    scene.add(subject)
    return scene._shot(eye, request)


def render(subject: object, camera: Camera | str | int | None = None, **options: Unpack[Options]) -> Frame:
    """Renders one thing, with a camera, light and a backdrop wherever it lacks its own.

    `subject` is a path or the bytes of a file, a model, a shape, a scene, `Atoms`, a `Volume`, or anything with
    `vertices` and `faces`. `camera` may also be the name of one in the file, or its number from 1.
    `Options` has the keywords.
    """
    if isinstance(subject, Scene):
        return subject.render(None if camera is None else _camera.camera("camera", camera), **options)
    return Engine().render(shot(subject, camera, Request(options)))


def render_frames(
    file: File, frames: int | Sequence[int | None] | None = None, **options: Unpack[Options]
) -> Iterator[Frame]:
    """Renders a trajectory's frames one at a time, with one camera and one range of colours.

    `frames` is (first, last) or (first, last, step), and they count from 1. A last of `None` is the file's last.
    """
    given = [frames, frames] if isinstance(frames, int) else list(frames or ())
    if len(given) > 3:
        raise invalid("frames", "takes (first, last) or (first, last, step)")
    first, last, step = [None if own is None else _values.whole("frames", own, low=1) for own in [*given, *[None] * 3]][
        :3
    ]
    request, engine, known = Request(options), Engine(), list[str]()
    keys = request.look() | request.reading() | request.limits()
    scene, numbers = _native.Scene.load_frames(*opened(file), keys, (first or 1, last, step or 1))
    for number in numbers:
        request = Request(options)
        scene = scene.at_frame(number, request.limits())
        warn(scene.warnings()[len(known) :])
        known = scene.warnings()
        yield engine.render(shot_of_file(scene, None, request))


def check(subject: object, camera: Camera | str | int | None = None, **options: Unpack[Options]) -> Check:
    """Tells what `subject` holds, and why that `render` would be blank or wrong."""
    if isinstance(subject, Scene):
        return subject.check(None if camera is None else _camera.camera("camera", camera), **options)
    return shot(subject, camera, Request(options)).check(subject if isinstance(subject, str) else "the scene")


def explain(
    subject: object,
    x: int,
    y: int,
    camera: Camera | str | int | None = None,
    *,
    svg: bool = False,
    **options: Unpack[Options],
) -> Explanation:
    """Tells how the pixel in column `x` and row `y` of that `render` gets its colour. `svg` also draws its rays."""
    if isinstance(subject, Scene):
        return subject.explain(x, y, None if camera is None else _camera.camera("camera", camera), svg=svg, **options)
    return Engine().explain(shot(subject, camera, Request(options)), x, y, svg)
