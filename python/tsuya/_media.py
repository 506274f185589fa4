"""Fog, smoke, milk and fire. The keys and their defaults are those of the scene file."""

import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _values
from ._errors import invalid, warn
from ._part import Part
from ._textures import Texture
from ._values import Color, Number, PathLike, Vector, Word


def cells(name: str, value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return os.path.abspath(_values.path(name, value))
    return _values.frozen(_values.bounded(name, _values.shaped(name, value, (None, None, None)), 0))


@dataclass(eq=False, repr=False)
class Grid(Part[_native.Grid]):
    """Numbers at the centres of the cells of the box from `min` to `max`, in its object's coordinates.

    `file` is an array that is indexed [z, y, x], or the path of such a .npy file or of an OpenVDB file. The latter
    needs no box, and `name` chooses among its grids.
    """

    file: Annotated[PathLike | ArrayLike, cells]
    min: Vector | None = None
    max: Vector | None = None
    _: KW_ONLY
    name: Word | None = None

    # What `file` and `name` were when it was last read, and its cells.
    _read = cast("tuple[Any, str | None, _native.Grid | None]", (None, None, None))

    def _build(self, keys: dict[str, Any]) -> _native.Grid:
        file, (last, name, grid) = keys["file"], self._read
        is_array, corners = isinstance(file, np.ndarray), [keys[key] for key in ("min", "max") if keys[key] is not None]
        if len(corners) == 1 or (not corners and (is_array or file.lower().endswith(".npy"))):
            raise invalid("Grid", "has no box to fill: give both `min` and `max`")
        if corners and not np.less(*corners).all():
            raise invalid("max", "is not above `min` on every axis")
        if grid is None or last is not file or name != self.name:
            grid = _native.Grid({"size": file.shape[::-1], "values": file.tobytes()} if is_array else keys)
            self._read = (file, self.name, grid)
            warn(grid.warnings())
        return grid.boxed(*corners) if corners else grid

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_read": (None, None, None)}


def field(name: str, value: Any) -> Any:
    if isinstance(value, Mapping):
        return Grid(**value) if "file" in value else Texture(**value)
    if not isinstance(value, Grid | Texture) and np.ndim(value) > 0:
        raise invalid(name, "has no box to fill: give `tsuya.Grid(values, min, max)`")
    return value if isinstance(value, Grid | Texture) else _values.number(name, value)


Field: TypeAlias = Annotated[Grid | Texture | Mapping[str, Any] | float, field]


@dataclass(eq=False, repr=False, kw_only=True)
class Medium(Part[_native.Medium]):
    """What fills a `Boundary`, `Glass` or `Principled`. Its colours are for each unit of length, and may exceed 1.

    `density` is a `Grid` or a solid `Texture` that multiplies them. A `flame` multiplies the emission in its place, or
    with a `temperature` in kelvin says how hot each place is.
    """

    absorption: Color = 0.0
    scattering: Color = 0.0
    anisotropy: Number = 0.0
    density: Field | None = None
    emission: Color = 0.0
    flame: Field | None = None
    temperature: Number | None = None

    def _build(self, keys: dict[str, Any]) -> _native.Medium:
        return _native.Medium(keys)


def medium(name: str, value: Any) -> Medium:
    if not isinstance(value, Medium | Mapping):
        raise invalid(name, f"takes a `tsuya.Medium`, not {type(value).__name__}")
    return value if isinstance(value, Medium) else Medium(**value)


Filling: TypeAlias = Annotated[Medium | Mapping[str, Any], medium]
