"""One thing in a scene."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _materials, _values
from ._errors import invalid, suggestion
from ._foreign import adopt
from ._materials import Material, OwnMaterials
from ._model import Model
from ._shapes import IDENTITY, Geometry, Mesh, Points, Thing, translation
from ._values import Floats, Matrix

PLACING = {"pose", "matrix", "scale", "rotate", "translate"}
OTHERS = {"name", "material", "category", "motion"}
AT_REST = {"scale": 1, "rotate": (0, 0, 0), "translate": (0, 0, 0)}


def placement(keys: dict[str, Any]) -> Matrix:
    """A matrix as it is given, or one that scales, turns about x, y and z in that order, and then moves."""
    for name in keys.keys() - PLACING:
        raise TypeError(f"there is no keyword `{name}`: {suggestion(name, PLACING | OTHERS)}")
    keys = {name: value for name, value in keys.items() if value is not None}
    for name in keys.keys() & {"pose", "matrix"}:
        if len(keys) > 1:
            raise invalid(name, "places the object twice: keep either that, or `scale`, `rotate` and `translate`")
        return _values.matrix(name, keys[name])
    if not keys:
        return np.eye(4)
    scale, rotate, translate = keys.get("scale", 1), keys.get("rotate", (0, 0, 0)), keys.get("translate", (0, 0, 0))
    factors = np.broadcast_to(_values.shaped("scale", scale, (), (3,)), 3)
    matrix = _values.matrix("scale", np.diag([*factors, 1]))
    for axis, degrees in enumerate(_values.vector("rotate", rotate)):
        turn, plane = np.eye(4), [(axis + 1) % 3, (axis + 2) % 3]
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        turn[np.ix_(plane, plane)] = [[cos, -sin], [sin, cos]]
        matrix = turn @ matrix
    return translation(_values.vector("translate", translate)) @ matrix


def course(opening: dict[str, Any], closing: Any) -> list[list[list[float]]]:
    """Two poses, or the scale, rotation and translation twice. Both arguments have the keys that place an object."""
    if not isinstance(closing, Mapping):
        raise invalid("motion", f'takes a dictionary like {{"translate": (1, 0, 0)}}, not {type(closing).__name__}')
    opening = {name: value for name, value in opening.items() if value is not None}
    poses = [placement(opening), placement(dict(closing))]
    if closing.keys() - AT_REST.keys():
        return [pose[:3].tolist() for pose in poses]
    if opening.keys() - AT_REST.keys():
        raise invalid("motion", "is of an object that is placed by a matrix: give it a `pose` too")
    first: dict[str, Any] = AT_REST | opening
    return [[np.broadcast_to(keys[name], 3).tolist() for name in AT_REST] for keys in (first, first | dict(closing))]


class Object:
    """What `Scene.add` returns. A change to it takes effect at the next render."""

    __slots__ = ("_category", "_id", "_material", "_motion", "_name", "_placed", "_pose", "_shape", "_vertices")

    def __init__(self, number: int, thing: Any, material: Material | None, name: str | None, pose: Matrix) -> None:
        self._id, self._pose, self.name, self.category = number, pose, name, None
        self._shape, own = adopt("thing", thing)
        self.material = material if material is not None else own
        # As it was given, and as the native scene takes it.
        self._motion: tuple[Any, Any] = (None, None)
        # The copy that was handed out, and may have been written to.
        self._vertices: Floats | None = None
        # The bytes of the pose and the geometry's matrix, and the matrices of a `Thing` for them.
        self._placed: tuple[bytes, Any, Any, Any] = (b"", None, None, None)

    @property
    def id(self) -> int:
        """Its number in the `object` pass, from 1. Removing others doesn't change it."""
        return self._id

    @property
    def name(self) -> str | None:
        """What labels, checks and explanations call it."""
        return self._name

    @name.setter
    def name(self, name: str | None) -> None:
        self._name = None if name is None else _values.word("name", name)

    @property
    def category(self) -> int | None:
        """BOP's `obj_id`, and COCO's `category_id`."""
        return self._category

    @category.setter
    def category(self, category: int | None) -> None:
        self._category = None if category is None else _values.whole("category", category)

    @property
    def pose(self) -> Matrix:
        """The 4x4 matrix from the object to the world. It may be set, or written to."""
        return self._pose

    @pose.setter
    def pose(self, matrix: ArrayLike) -> None:
        self._pose = _values.matrix("pose", matrix)

    @property
    def motion(self) -> Any:
        """What blurs it: a dictionary with its `pose` as the shutter closes, or `None`. A new pose takes that along."""
        return self._motion[0]

    @motion.setter
    def motion(self, closing: Mapping[str, Any] | None) -> None:
        self._set_motion({} if np.array_equal(self._pose, IDENTITY) else {"pose": self._pose}, closing)

    def _set_motion(self, opening: dict[str, Any], closing: Any) -> None:
        self._motion = (None, None) if closing is None else (copy.deepcopy(closing), course(opening, closing))

    @property
    def shape(self) -> Any:
        """Its shape or model. Other objects may share that."""
        self._take_vertices()
        self._vertices = None
        return self._shape

    @shape.setter
    def shape(self, thing: Any) -> None:
        self._shape, self._vertices = adopt("shape", thing)[0], None
        if isinstance(self._material, OwnMaterials) and not isinstance(self._shape, Model):
            self.material = None

    @property
    def material(self) -> Any:
        """Its material, whose keys may be set. For a model, that sets one key of all its materials.

        Assigning a material replaces all of a model's, and `None` brings them back.
        """
        return self._material

    @material.setter
    def material(self, material: Material | None) -> None:
        self._material: Material | OwnMaterials
        if material is not None:
            self._material = _materials.material("material", material)
        else:
            self._material = OwnMaterials() if isinstance(self._shape, Model) else _materials.unpainted()

    def _vertex_key(self) -> str:
        if not isinstance(self._shape, Mesh | Points):
            raise invalid("vertices", f"belong to a Mesh or to Points, not to a {type(self._shape).__name__}")
        return "vertices" if isinstance(self._shape, Mesh) else "xyz"

    @property
    def vertices(self) -> Floats:
        """Of a mesh or of points, before the pose. They may be set, or written to, and keep their number.

        Normals are then found anew. Other objects with the same shape don't change.
        """
        if self._vertices is None:
            self._vertices = getattr(self._shape, self._vertex_key()).copy()
        return self._vertices

    @vertices.setter
    def vertices(self, vertices: ArrayLike) -> None:
        key = self._vertex_key()
        shape: Geometry = copy.copy(self._shape)
        setattr(shape, key, _values.shaped("vertices", vertices, getattr(shape, key).shape))
        if isinstance(shape, Mesh):
            shape.normals = shape.tangents = None
        self._shape, self._vertices = shape, self._vertices if vertices is self._vertices else None

    def _take_vertices(self) -> None:
        lent = self._vertices
        if lent is not None and not np.array_equal(lent, getattr(self._shape, self._vertex_key())):
            self.vertices = lent

    def _thing(self) -> Thing:
        """It compares equal for as long as nothing changes."""
        self._take_vertices()
        shape, rest = self._shape, self._shape._matrix
        if self._placed[0] != (state := self._pose.tobytes() + rest.tobytes()):
            pose = None if np.array_equal(self._pose, IDENTITY) else _values.matrix("pose", self._pose)[:3].tolist()
            self._placed = state, rest[:3].tolist(), pose, (self._pose @ rest)[:3].tolist()
        material = self._material._native()
        replacement, keys = (None, material or None) if isinstance(material, dict) else (material, None)
        kind = shape.name if isinstance(shape, Model) else type(shape).__name__.lower()
        (matrix, pose, whole), motion = self._placed[1:], self._motion[1]
        # A motion has a pose of its own, which this one must replace.
        pose = self._pose[:3].tolist() if motion else pose
        return Thing(shape._content(), matrix, pose, whole, replacement, keys, self._name, kind, self._category, motion)

    def __repr__(self) -> str:
        return f"<Object {self._id}{'' if self._name is None else f' {self._name!r}'}: {self._shape!r}>"
