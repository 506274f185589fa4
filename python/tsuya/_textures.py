"""Values that vary over a surface."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _values
from ._errors import invalid
from ._part import Part
from ._values import Color, ColorPair, Number, Pair, PathLike, Switch, Vector, Whole, Word

# The solid textures, with their usual numbers of octaves.
OCTAVES = {"cubes": 1, "noise": 1, "turbulence": 7, "marble": 7}


def image(name: str, value: Any) -> Any:
    """A path that holds in any folder, or texels as rows, columns and channels."""
    if isinstance(value, str | os.PathLike):
        return os.path.abspath(_values.path(name, value))
    # As an array, a Pillow image with a palette would be its indices.
    if getattr(value, "mode", None) in ("P", "PA", "CMYK", "YCbCr"):
        value = value.convert("RGBA")
    texels = _values.numeric(name, value)
    if texels.ndim not in (2, 3) or texels.size == 0 or np.atleast_3d(texels).shape[2] > 4:
        raise invalid(name, f"has the shape {texels.shape}: give (H, W), or (H, W, C) with up to 4 channels")
    return _values.as_texels(name, np.atleast_3d(texels))


def as_numbers(name: str, value: Any) -> Any:
    """An image takes one or two, and a solid texture one or three."""
    values = _values.shaped(name, value, (), (2,), (3,)).astype(float)
    return tuple(values.tolist()) if values.ndim else float(values)


def spread(name: str, value: Any, count: int) -> tuple[float, ...]:
    return tuple(np.broadcast_to(_values.shaped(name, value, (), (count,)), count).tolist())


def as_wrap(name: str, value: Any) -> tuple[str, ...]:
    return (
        (value, value) if isinstance(value, str) else tuple(_values.word(name, own) for own in _values.two(name, value))
    )


@dataclass(eq=False, repr=False)
class Texture(Part[_native.Texture]):
    """An image or a `checker` of two colours, laid over a surface with (0, 0) at its bottom left.

    `file` is a path, or an array of (H, W) or (H, W, C) with its first row at the top. Floats are linear. Integers are
    sRGB where a colour is wanted, unless `srgb` says otherwise. `cubes`, `noise`, `turbulence` and `marble` each take
    two colours, and make a solid texture. The other keys are those of the scene file.
    """

    file: Annotated[PathLike | ArrayLike, image] | None = None
    _: KW_ONLY
    checker: ColorPair | None = None
    range: ColorPair | None = None
    strength: Color = 1.0
    scale: Annotated[ArrayLike, as_numbers] = 1.0
    rotate: Annotated[ArrayLike, as_numbers] = 0.0
    offset: Annotated[ArrayLike, as_numbers] = 0.0
    wrap: Annotated[str | Sequence[str], as_wrap] = "repeat"
    nearest: Switch | None = None
    srgb: Switch | None = None
    channel: Word | None = None
    uv_set: Whole = 0
    mapping: Word = "uv"
    center: Vector = (0.0, 0.0, 0.0)
    axis: Vector = (0.0, 1.0, 0.0)
    world: Switch = False
    cubes: ColorPair | None = None
    noise: ColorPair | None = None
    turbulence: ColorPair | None = None
    marble: ColorPair | None = None
    octaves: Whole | None = None
    gain: Number = 0.5
    levels: Pair = (0.0, 1.0)
    distortion: Number | None = None

    # What `file` or `checker` was when it was last read, and its image.
    _read = cast("tuple[Any, _native.Texture | None]", (None, None))

    def _build(self, keys: dict[str, Any]) -> _native.Texture:
        file, checker, figures = keys["file"], keys["checker"], [key for key in OCTAVES if keys[key]]
        if figures:
            return self._solid(figures, keys)
        keys |= {key: spread(key, keys[key], 2) for key in ("scale", "offset")}
        if (file is None) == (checker is None) or (checker and self.range):
            raise invalid("Texture", "takes either a `file`, which may be an array and have a `range`, or a `checker`")
        source, (last, image) = checker or file, self._read
        if image is None or last is not source:
            is_array = isinstance(file, np.ndarray)
            image = _native.Texture({"size": file.shape[1::-1], file.dtype.name: file.tobytes()} if is_array else keys)
            self._read = (source, image)
        return image.laid(keys)

    def _solid(self, figures: list[str], keys: dict[str, Any]) -> _native.Texture:
        if len(figures) > 1 or keys["file"] is not None or keys["checker"] or keys["range"] or self.mapping != "uv":
            raise invalid(figures[0], "makes a solid texture, which has no image, mapping or other pattern")
        if np.ndim(self.rotate) == 0 and self.rotate != 0:
            raise invalid("rotate", "of a solid texture takes degrees about x, y and z")
        keys |= {key: spread(key, keys[key], 3) for key in ("scale", "rotate", "offset")}
        keys["octaves"] = OCTAVES[figures[0]] if self.octaves is None else self.octaves
        return _native.Texture.solid(figures[0], keys)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_read": (None, None)}


def texture(name: str, value: Any) -> Texture:
    return value if isinstance(value, Texture) else Texture(image(name, value))


def is_texture(name: str, value: Any) -> bool:
    if isinstance(value, str):
        return not value.startswith("#") and "." in value
    return isinstance(value, Texture | os.PathLike) or _values.numeric(name, value).ndim > 1


def number_input(name: str, value: Any) -> Any:
    return texture(name, value) if is_texture(name, value) else _values.number(name, value)


def color_input(name: str, value: Any) -> Any:
    return texture(name, value) if is_texture(name, value) else _values.color(name, value)


Map: TypeAlias = Annotated[Texture | PathLike | ArrayLike, texture]
NumberInput: TypeAlias = Annotated[Texture | PathLike | ArrayLike, number_input]
ColorInput: TypeAlias = Annotated[Texture | PathLike | ArrayLike, color_input]
