"""Geometry. The keys are those of the scene file, with arrays in place of files."""

import copy
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _values
from ._errors import invalid
from ._part import Part
from ._values import Colors, Faces, Floats, Matrix, Number, Positions, Switch, Vector

AnyGeometry = TypeVar("AnyGeometry", bound="Geometry")

IDENTITY: Matrix = _values.frozen(np.eye(4), np.float64)


def translation(offset: ArrayLike) -> Matrix:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


class Thing(NamedTuple):
    """An object as the native scene takes it. A matrix is its first three rows."""

    content: _native.Shape | tuple[_native.Scene, float]
    # The geometry's own, the object's if it has one, and the two together.
    matrix: list[list[float]]
    pose: list[list[float]] | None
    whole: list[list[float]]
    material: _native.Material | None = None
    # For the materials that a model came with.
    keys: dict[str, Any] | None = None
    name: str | None = None
    kind: str = ""
    category: int | None = None
    motion: list[list[list[float]]] | None = None


class Geometry:
    """A shape or a model. Objects that are made from one share its memory."""

    # Comes before an object's pose.
    _matrix: Matrix = IDENTITY

    def _content(self) -> _native.Shape | tuple[_native.Scene, float]:
        raise NotImplementedError

    @property
    def bounds(self) -> Matrix | None:
        """The least and greatest corners of the box around it, as (2, 3). A plane has none."""
        rows = self._matrix[:3].tolist()
        corners = _native.Scene([Thing(self._content(), rows, None, rows)], [], None).bounds()
        return None if corners is None else np.array(corners)

    def transformed(self: AnyGeometry, matrix: ArrayLike) -> AnyGeometry:
        """A copy that is moved by a 4x4 matrix. An object's pose comes on top of that."""
        moved = copy.copy(self)
        moved._matrix = _values.matrix("matrix", matrix) @ self._matrix
        return moved

    def normalized(self: AnyGeometry) -> AnyGeometry:
        """A copy whose box is centred on the origin, and has a longest side of 1."""
        # Far from the origin the box is coarse, so it is measured again from near its centre.
        rough = self.bounds
        centered = self if rough is None else self.transformed(translation(-rough.mean(axis=0)))
        box = centered.bounds
        side = 0 if box is None else (box[1] - box[0]).max()
        if box is None or side == 0:
            raise invalid(type(self).__name__, "has no size, so it can't be normalized")
        return centered.transformed(np.diag([1 / side] * 3 + [1]) @ translation(-box.mean(axis=0)))


class Shape(Part[_native.Shape], Geometry):
    """The geometry of an object. It keeps its own copy of each array."""

    _type = ""

    def _build(self, keys: dict[str, Any]) -> _native.Shape:
        return _native.Shape(self._type, {k: v.tobytes() if isinstance(v, np.ndarray) else v for k, v in keys.items()})

    def _content(self) -> _native.Shape:
        return self._native()


@dataclass(eq=False, repr=False)
class Sphere(Shape):
    """A negative radius turns its normal inward, which makes a hollow in glass."""

    center: Vector = (0.0, 0.0, 0.0)
    radius: Number = 1.0

    _type = "sphere"


@dataclass(eq=False, repr=False)
class Plane(Shape):
    """An endless plane."""

    point: Vector = (0.0, 0.0, 0.0)
    normal: Vector = (0.0, 1.0, 0.0)

    _type = "plane"


@dataclass(eq=False, repr=False)
class Cylinder(Shape):
    """A cylinder between two points. Python keeps the word `from` for itself."""

    from_: Vector
    to: Vector
    radius: Number
    caps: Switch = True

    _type = "cylinder"


@dataclass(eq=False, repr=False)
class Quad(Shape):
    """A parallelogram with the edges `u` and `v`. Its front is the side of u x v."""

    corner: Vector
    u: Vector
    v: Vector

    _type = "quad"


@dataclass(eq=False, repr=False)
class Disk(Shape):
    """A flat disk."""

    center: Vector
    normal: Vector
    radius: Number

    _type = "disk"


@dataclass(eq=False, repr=False)
class Box(Shape):
    """A box along the axes."""

    min: Vector
    max: Vector

    _type = "box"


def rows_of(width: int) -> Any:
    return lambda name, value: _values.frozen(_values.shaped(name, value, (None, width)))


def radii(name: str, value: Any) -> Floats:
    return _values.frozen(_values.bounded(name, _values.shaped(name, value, (), (None,)), low=0))


def check_counts(keys: dict[str, Any], owner: str, *names: str) -> None:
    for name in names:
        if keys[name] is not None and len(keys[name]) != len(keys[owner]):
            raise invalid(name, f"has {len(keys[name])} rows: give one for each of the {len(keys[owner])} in `{owner}`")


@dataclass(eq=False, repr=False)
class Points(Shape):
    """Many spheres as one object, with their centres `xyz` as (N, 3).

    `radius` is one number or N. By default the points about touch if they lie on a surface. `colors` are as a `Mesh`'s.
    """

    xyz: Positions
    _: KW_ONLY
    colors: Colors | None = None
    radius: Annotated[ArrayLike, radii] | None = None

    _type = "particles"

    def __post_init__(self) -> None:
        self._native()

    def _build(self, keys: dict[str, Any]) -> _native.Shape:
        if keys["radius"] is not None and keys["radius"].ndim == 0:
            keys["radius"] = np.full(len(keys["xyz"]), keys["radius"])
        if keys["colors"] is not None:
            keys["colors"] = keys["colors"][:, :3]
        check_counts(keys, "xyz", "colors", "radius")
        return super()._build(keys)


Particles = Points


@dataclass(eq=False, repr=False)
class Mesh(Shape):
    """Triangles, from `vertices` as (N, 3) and `faces` as (M, 3), which count vertices from 0.

    `colors` for vertices, or `face_colors`, have 3 or 4 columns, and take the place of the material's colour. Floats
    are linear, and integers are sRGB. `uvs` have v running up the image. `smooth=False` shows every facet, and `True`
    none; by default edges of over 35 degrees stay sharp.
    """

    vertices: Positions
    faces: Faces
    _: KW_ONLY
    colors: Colors | None = None
    face_colors: Colors | None = None
    normals: Annotated[ArrayLike, rows_of(3)] | None = None
    uvs: Annotated[ArrayLike, rows_of(2)] | None = None
    second_uvs: Annotated[ArrayLike, rows_of(2)] | None = None
    tangents: Annotated[ArrayLike, rows_of(4)] | None = None
    smooth: Switch | None = None

    _type = "mesh"

    def __post_init__(self) -> None:
        self._check(self._values())

    @staticmethod
    def _check(keys: dict[str, Any]) -> None:
        check_counts(keys, "vertices", "colors", "normals", "uvs", "second_uvs", "tangents")
        check_counts(keys, "faces", "face_colors")
        count = len(keys["vertices"])
        if keys["faces"].size and (last := keys["faces"].max()) >= count:
            raise invalid("faces", f"has the index {last}, but there are {count} `vertices`: count them from 0")

    def _build(self, keys: dict[str, Any]) -> _native.Shape:
        self._check(keys)
        for name in ("colors", "face_colors"):
            if keys[name] is not None and keys[name].shape[1] == 3:
                keys[name] = np.insert(keys[name], 3, 1, axis=1)
        return super()._build(keys)
