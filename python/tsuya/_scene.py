"""A scene that stays compiled, and changes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _camera, _values
from ._camera import Camera
from ._engine import Engine, Shot
from ._errors import invalid
from ._frame import Frame
from ._labels import Cast
from ._lights import Background, Light
from ._materials import Material
from ._object import Object, placement
from ._options import Options, Request
from ._reports import Check, Explanation
from ._shapes import Plane
from ._staging import Assembly, extremes
from ._values import Matrix

if TYPE_CHECKING:
    from typing_extensions import TypeVar, Unpack

    AnyLight = TypeVar("AnyLight", bound=Light)


class Scene:
    """Objects, lights and a background. Each render builds again only what has changed since the last.

    Without lights or a background of its own, it has the studio's, with the default look's settings. With either, it is
    rendered as a scene file would be. Threads may share it, and take turns.
    """

    __slots__ = ("_assembly", "_background", "_count", "_engine", "_lights", "_objects")

    def __init__(self, background: Background | None = None) -> None:
        self._objects: dict[Object, None] = {}
        self._lights: list[Light] = []
        self._assembly: Assembly | None = None
        self._count, self._engine, self.background = 0, Engine(), background

    @property
    def background(self) -> Background | None:
        """What rays see when they hit nothing, if it has its own."""
        return self._background

    @background.setter
    def background(self, background: Background | None) -> None:
        if not isinstance(background, Background | None):
            raise invalid("background", f"takes a `tsuya.Background`, not {type(background).__name__}")
        self._background = background

    @property
    def objects(self) -> tuple[Object, ...]:
        """In the order in which they were added."""
        return tuple(self._objects)

    @property
    def lights(self) -> tuple[Light, ...]:
        """In the order in which they were added."""
        return tuple(self._lights)

    @property
    def bounds(self) -> Matrix | None:
        """The least and greatest corners of the box around all objects but planes, as (2, 3)."""
        with self._turn():
            box = self._assembled().bounds()
        return None if box is None else np.array(box)

    @overload
    def add(self, thing: AnyLight) -> AnyLight: ...  # type: ignore[overload-overlap]

    @overload
    def add(
        self,
        thing: object,
        material: Material | None = None,
        *,
        name: str | None = None,
        category: int | None = None,
        pose: ArrayLike | None = None,
        matrix: ArrayLike | None = None,
        scale: ArrayLike = 1.0,
        rotate: ArrayLike = (0, 0, 0),
        translate: ArrayLike = (0, 0, 0),
        motion: Mapping[str, ArrayLike] | None = None,
    ) -> Object: ...

    def add(self, thing: object, material: Material | None = None, **keys: Any) -> Object | Light:
        """Adds a light, a shape, a model, or anything with `vertices` and `faces`.

        An object is placed by a 4x4 `pose`, the scene file's `matrix`, or by `scale`, `rotate` and `translate`.
        `motion` has those keys' values as the shutter closes.
        A `material` replaces all of a model's own. A shape with none is a satin blue, or has its own colours.
        """
        if isinstance(thing, Light):
            if material is not None or keys:
                raise TypeError("a light takes no material, name or placement: set its own keys")
            thing._native()
            self._lights.append(thing)
            return thing
        name, category, motion = (keys.pop(key, None) for key in ("name", "category", "motion"))
        added = Object(self._count + 1, thing, material, name, placement(keys))
        added.category = category
        added._set_motion(keys, motion)
        added._thing()
        self._count, self._objects[added] = added.id, None
        return added

    def remove(self, thing: Object | Light) -> None:
        """Takes out an object or a light."""
        if isinstance(thing, Object) and thing in self._objects:
            del self._objects[thing]
        elif isinstance(thing, Light) and thing in self._lights:
            self._lights.remove(thing)
        else:
            raise invalid("thing", "is not in the scene: it was removed, or belongs to another")

    @contextmanager
    def _turn(self) -> Iterator[Engine]:
        if self._engine.process != os.getpid():
            self._engine = Engine()
        with self._engine.lock:
            yield self._engine

    def _assembled(self) -> Assembly:
        objects, last = self.objects, self._assembly
        things, lights = [own._thing() for own in objects], [light._native() for light in self._lights]
        sources = [thing.content[0] if isinstance(thing.content, tuple) else None for thing in things]
        cast = Cast([own.id for own in objects], sources)
        if last is None or (last.things, last.lights, last.cast) != (things, lights, cast):
            last = self._assembly = Assembly(
                things, lights, cast, any(isinstance(own._shape, Plane) for own in objects)
            )
        return last

    def _shot(self, camera: Camera | None, request: Request, series: Sequence[Camera] = ()) -> Shot:
        """All cameras of a `series` get the same stage."""
        cameras = series or ([] if camera is None else [_camera.camera("camera", camera)])
        return Shot(self._assembled().stage(self._background, cameras, request), camera, request)

    def render(self, camera: Camera | None = None, **options: Unpack[Options]) -> Frame:
        """Renders it as it is now. With no camera, it is framed as a model would be. `Options` has the keywords."""
        request = Request(options)
        with self._turn() as engine:
            return engine.render(self._shot(camera, request))

    def render_views(self, cameras: Iterable[Camera], **options: Unpack[Options]) -> Iterator[Frame]:
        """Renders from each camera, one at a time as the frames are asked for. The light is the same for all.

        With the pass "flow" it is one frame ahead, and all frames but the last have their flow to the next.
        """
        waiting = None
        series = extremes(cameras, Request(options).given.get("up", "y")) if isinstance(cameras, Sequence) else ()
        for camera in cameras:
            request = Request(options)
            with self._turn() as engine:
                frame = engine.render(self._shot(_camera.camera("cameras", camera), request, series))
            if waiting:
                waiting.flow_to(frame)
                yield waiting
            if "flow" in request.given.get("passes", ()):
                waiting = frame
            else:
                yield frame
        if waiting:
            yield waiting

    def views(
        self, *, orbit: int = 0, sphere: int = 0, hemisphere: int = 0, **options: Unpack[Options]
    ) -> list[Camera]:
        """So many cameras around the vertical axis, from all sides, or from above. The scene fits the frame of each.

        Keywords such as `size`, `zoom`, `view` and `up` are as for a render, and `seed` places those that are random.
        """
        given = {"orbit": orbit, "sphere": sphere, "hemisphere": hemisphere}
        counts = {kind: _values.whole(kind, count, high=10**6) for kind, count in given.items() if count}
        if len(counts) != 1:
            raise TypeError("give one of `orbit`, `sphere` and `hemisphere`")
        request = Request(options)
        with self._turn():
            look = self._assembled().stage(self._background, [], request, all_around=True).look
        back, cameras = (
            np.linalg.inv(look.upright()),
            look.camera().views(*counts.popitem(), request.given.get("seed", 0)),
        )
        return [Camera._of(own, look.size())._turned(back) for own in cameras]

    def check(self, camera: Camera | None = None, **options: Unpack[Options]) -> Check:
        """Tells what it holds, and why that render would be blank or wrong."""
        with self._turn():
            return self._shot(camera, Request(options)).check("the scene")

    def explain(
        self, x: int, y: int, camera: Camera | None = None, *, svg: bool = False, **options: Unpack[Options]
    ) -> Explanation:
        """Tells how the pixel in column `x` and row `y` of that render gets its colour. `svg` also draws its rays."""
        with self._turn() as engine:
            return engine.explain(self._shot(camera, Request(options)), x, y, svg)

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        return None, {**{name: getattr(self, name) for name in Scene.__slots__}, "_assembly": None}

    def __repr__(self) -> str:
        return f"<Scene with {len(self._objects)} objects and {len(self._lights)} lights>"
