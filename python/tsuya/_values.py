"""What users may pass. Each function checks a value and puts it in one form, and its error names the argument.

An annotation here carries the function for the fields that have it.
"""

import math
import operator
import os
import re
from collections.abc import Sequence
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import invalid, warn

Floats: TypeAlias = NDArray[np.float32]
Matrix: TypeAlias = NDArray[np.floating[Any]]
PathLike: TypeAlias = str | os.PathLike[str]

MAX_MAGNITUDE = 1e12
HEXADECIMAL = re.compile(r"#?([0-9a-f]{6})", re.IGNORECASE)
NAMED_COLORS = {"white": "ffffff", "black": "000000"}


def numeric(name: str, value: Any) -> NDArray[Any]:
    """An array of integers or floats, which may share the caller's memory."""
    try:
        # A tensor that needs a gradient refuses to be an array.
        values = np.asarray(value.detach() if hasattr(value, "detach") else value)
    except (TypeError, ValueError, RuntimeError) as cause:
        raise invalid(name, f"is not an array of numbers: {cause}") from cause
    if values.dtype.kind not in "biuf":
        raise invalid(name, f"takes numbers, not {type(value).__name__ if values.ndim == 0 else values.dtype}")
    return values


def bounded(name: str, values: NDArray[Any], low: float = -MAX_MAGNITUDE, high: float = MAX_MAGNITUDE) -> NDArray[Any]:
    if values.size and not (low <= float(values.min()) and float(values.max()) <= high):
        wide = values.astype(np.float64)
        place = tuple(np.argwhere(~((wide >= low) & (wide <= high)))[0].tolist())
        found = "NaN" if math.isnan(wide[place]) else values[place]
        where = f"has {found} at {list(place)}" if place else f"is {found}"
        raise invalid(name, f"{where}: give numbers from {low:.10g} to {high:.10g}")
    return values


def shaped(name: str, value: Any, *shapes: tuple[int | None, ...]) -> NDArray[Any]:
    """`None` in a shape stands for any length."""
    values = numeric(name, value)
    for shape in shapes:
        if len(shape) == values.ndim and all(own in (None, n) for own, n in zip(shape, values.shape, strict=True)):
            return bounded(name, values)
    wanted = " or ".join(str(shape).replace("None", "N") if shape else "one number" for shape in shapes)
    raise invalid(name, f"has the shape {values.shape}: give {wanted}")


def frozen(values: NDArray[Any], dtype: type[np.generic] = np.float32) -> NDArray[Any]:
    """A copy that can't change behind the package's back."""
    copy = np.array(values, dtype=dtype, order="C")
    copy.flags.writeable = False
    return copy


def number(name: str, value: Any) -> float:
    if type(value) in (float, int) and abs(value) <= MAX_MAGNITUDE:
        return float(value)
    return float(shaped(name, value, ()))


def whole(name: str, value: Any, low: int = 0, high: int = 2**32 - 1) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise invalid(name, f"takes a whole number, not {type(value).__name__}") from None
    if not low <= count <= high:
        raise invalid(name, f"is {count}: give a number from {low} to {high}")
    return count


def switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise invalid(name, f"takes True or False, not {type(value).__name__}")
    return bool(value)


def word(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise invalid(name, f"takes a string, not {type(value).__name__}")
    return value


def path(name: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise invalid(name, f"takes a path, not {type(value).__name__}")
    return os.fsdecode(value)


def vector(name: str, value: Any) -> tuple[float, ...]:
    return tuple(shaped(name, value, (3,), (3, 1), (1, 3)).astype(float).ravel().tolist())


def pair(name: str, value: Any) -> tuple[float, ...]:
    return tuple(shaped(name, value, (2,)).astype(float).tolist())


def two(name: str, value: Any) -> tuple[Any, Any]:
    try:
        first, second = value
    except (TypeError, ValueError):
        raise invalid(name, "takes two values") from None
    return first, second


def size(name: str, value: Any) -> tuple[int, int]:
    """Width and height, from those, one number for a square, or text like "640x480"."""
    if isinstance(value, str) and re.fullmatch(r"\d{1,9}(x\d{1,9})?", value):
        value = np.squeeze([int(side) for side in value.split("x")])
    width, height = np.broadcast_to(shaped(name, value, (), (2,)), 2).tolist()
    return whole(name, width, 1, 65535), whole(name, height, 1, 65535)


def matrix(name: str, value: Any) -> Matrix:
    rows = shaped(name, value, (4, 4), (3, 4))
    if len(rows) == 4 and np.abs(rows[3] - (0, 0, 0, 1)).max() > 1e-5:
        raise invalid(name, "doesn't end in the row (0, 0, 0, 1): put the translation in the last column")
    result = np.eye(4)
    result[:3] = rows[:3]
    if np.linalg.det(result) == 0:
        raise invalid(name, "flattens space: give every axis a size other than 0")
    return result


def srgb_to_linear(encoded: NDArray[Any]) -> Floats:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4).astype(np.float32)


def as_texels(name: str, values: NDArray[Any]) -> NDArray[Any]:
    """As uint8, uint16 or float32. Other integers are bytes, unless they are all 0 or 1."""
    if values.dtype.kind == "u" and values.itemsize <= 2:
        return frozen(values, values.dtype.type)
    if values.dtype.kind in "iu" and values.size and values.max() > 1:
        return frozen(bounded(name, values, 0, 255), np.uint8)
    return frozen(bounded(name, values))


def linear(texels: NDArray[Any]) -> Floats:
    """Whole numbers are sRGB, but for a fourth channel, which is alpha."""
    if texels.dtype.kind == "f":
        return texels
    white = np.iinfo(texels.dtype).max
    values = srgb_to_linear(np.arange(white + 1) / white)[texels]
    values[..., 3:] = texels[..., 3:] / white
    return values


def color(name: str, value: Any) -> tuple[float, ...]:
    if isinstance(value, str):
        digits = HEXADECIMAL.fullmatch(NAMED_COLORS.get(value.lower(), value))
        if not digits:
            raise invalid(name, f'is {value!r}: write a colour like "#e2634d", "white" or "black"')
        value = np.frombuffer(bytes.fromhex(digits[1]), np.uint8)
    values = np.broadcast_to(shaped(name, value, (), (3,)), 3)
    return tuple((linear(values) if values.dtype == np.uint8 else values.astype(float)).tolist())


def color_pair(name: str, value: Any) -> tuple[tuple[float, ...], ...]:
    return tuple(color(name, own) for own in two(name, value))


def colors(name: str, value: Any) -> Floats:
    return frozen(bounded(name, linear(as_texels(name, shaped(name, value, (None, 3), (None, 4)))), 0, 1))


def positions(name: str, value: Any) -> Floats:
    values = shaped(name, value, (None, 3))
    if values.itemsize > 4 and len(values) > 1 and np.abs(values[0]).max() > 1e4:
        if np.abs(values[0]).max() > 1e3 * np.ptp(values, axis=0).max() > 0:
            warn([f"`{name}` lie so far from the origin that single precision loses detail: subtract their mean"])
    return frozen(values)


def faces(name: str, value: Any) -> NDArray[np.uint32]:
    values = bounded(name, shaped(name, value, (None, 3)), 0, 2**32 - 1)
    if values.dtype.kind == "f" and (values % 1).any():
        raise invalid(name, "has numbers that are not whole: give indices of vertices, from 0")
    return frozen(values, np.uint32)


def quantity(name: str, value: Any, units: dict[str, float], example: str) -> float:
    """A positive number, or text with one of the units."""
    if isinstance(value, str):
        parts = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*([a-z]*)\s*", value.lower())
        amount = float(parts[1]) * units.get(parts[2], 0) if parts else 0
    else:
        amount = float(value) if isinstance(value, int) and value < 2**63 else number(name, value)
    if not 0 < amount < 2**63:
        raise invalid(name, f"is {value!r}: give {example}")
    return amount


def seconds(name: str, value: Any) -> float:
    units = {"": 1, "ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
    return quantity(name, value, units, 'seconds above 0, or a time like "500ms" or "20m"')


def memory(name: str, value: Any) -> int:
    prefixes = enumerate(["", "k", "m", "g", "t"])
    units = {prefix + ending: 1024.0**power for power, prefix in prefixes for ending in ("", "b", "ib")}
    amount = quantity(name, value, units, 'bytes, or a size like "512M"')
    if amount < 2**20:
        raise invalid(name, f'is {value!r}, which is less than "1M": give bytes, or a size like "512M"')
    return int(amount)


Number: TypeAlias = Annotated[float, number]
Whole: TypeAlias = Annotated[int, whole]
Switch: TypeAlias = Annotated[bool, switch]
Word: TypeAlias = Annotated[str, word]
Path: TypeAlias = Annotated[PathLike, path]
Vector: TypeAlias = Annotated[ArrayLike, vector]
Pair: TypeAlias = Annotated[ArrayLike, pair]
Size: TypeAlias = Annotated[int | Sequence[int] | str, size]
Color: TypeAlias = Annotated[ArrayLike | str, color]
ColorPair: TypeAlias = Annotated[Sequence[ArrayLike | str], color_pair]
Colors: TypeAlias = Annotated[ArrayLike, colors]
Positions: TypeAlias = Annotated[ArrayLike, positions]
Faces: TypeAlias = Annotated[ArrayLike, faces]
Seconds: TypeAlias = Annotated[float | str, seconds]
Memory: TypeAlias = Annotated[int | str, memory]
