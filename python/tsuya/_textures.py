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
from ._values import Color, ColorPair, Number, Pair, PathLike, Switch, Whole, Word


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


def as_scale(name: str, value: Any) -> tuple[float, ...]:
    return _values.pair(name, np.broadcast_to(_values.shaped(name, value, (), (2,)), 2))


def as_wrap(name: str, value: Any) -> tuple[str, ...]:
    return (
        (value, value) if isinstance(value, str) else tuple(_values.word(name, own) for own in _values.two(name, value))
    )


@dataclass(eq=False, repr=False)
class Texture(Part[_native.Texture]):
    """An image or a `checker` of two colours, laid over a surface with (0, 0) at its bottom left.

    `file` is a path, or an array of (H, W) or (H, W, C) with its first row at the top. Floats are linear. Integers are
    sRGB where a colour is wanted, unless `srgb` says otherwise. The other keys are those of the scene file.
    """

    file: Annotated[PathLike | ArrayLike, image] | None = None
    _: KW_ONLY
    checker: ColorPair | None = None
    range: ColorPair | None = None
    strength: Color = 1.0
    scale: Annotated[ArrayLike, as_scale] = 1.0
    rotate: Number = 0.0
    offset: Pair = (0.0, 0.0)
    wrap: Annotated[str | Sequence[str], as_wrap] = "repeat"
    nearest: Switch | None = None
    srgb: Switch | None = None
    channel: Word | None = None
    uv_set: Whole = 0

    # What `file` or `checker` was when it was last read, and its image.
    _read = cast("tuple[Any, _native.Texture | None]", (None, None))

    def _build(self, keys: dict[str, Any]) -> _native.Texture:
        file, checker = keys["file"], keys["checker"]
        if (file is None) == (checker is None) or (checker and self.range):
            raise invalid("Texture", "takes either a `file`, which may be an array and have a `range`, or a `checker`")
        source, (last, image) = checker or file, self._read
        if image is None or last is not source:
            is_array = isinstance(file, np.ndarray)
            image = _native.Texture({"size": file.shape[1::-1], file.dtype.name: file.tobytes()} if is_array else keys)
            self._read = (source, image)
        return image.laid(keys)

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
