"""The keywords of a render."""

import functools
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _values
from ._errors import invalid, suggestion
from ._part import converter
from ._textures import image
from ._values import Color, Floats, Memory, Number, Path, PathLike, Seconds, Size, Switch, Whole, Word

PRINT_DPI = 300
SIDES = {
    "front": (0, 0),
    "back": (180, 0),
    "left": (-90, 0),
    "right": (90, 0),
    "top": (0, 90),
    "bottom": (0, -90),
    "iso": (45, 35.26439),
}


def view(name: str, value: Any) -> tuple[float, ...]:
    if isinstance(value, str) and value not in SIDES:
        raise invalid(name, f"can't be {value!r}: give two angles like (30, 20), or one of {', '.join(SIDES)}")
    return _values.pair(name, SIDES[value] if isinstance(value, str) else value)


def name_or_number(name: str, value: Any) -> str:
    return value if isinstance(value, str) else str(_values.whole(name, value, low=1))


def words(name: str, value: Any) -> list[str]:
    """From a list, or from text with commas."""
    items = (
        value if isinstance(value, Iterable) and not isinstance(value, str) else _values.word(name, value).split(",")
    )
    return [_values.word(name, item).strip() for item in items]


def backdrop(name: str, value: Any) -> Any:
    return value if isinstance(value, str) and value == "transparent" else _values.color(name, value)


def occlusion(name: str, value: Any) -> bool | float:
    return bool(value) if isinstance(value, bool | np.bool_) else _values.number(name, value)


def progress(name: str, value: Any) -> Any:
    return value if callable(value) else _values.switch(name, value)


def photo(name: str, value: Any) -> Floats:
    """Linear red, green and blue, as (H, W, 3)."""
    source = image(name, value)
    if isinstance(source, str):
        (width, height), values = _native.load_pixels(source)
        return np.frombuffer(values, np.float32).reshape(height, width, 3)
    return _values.linear(source[..., :3] if source.shape[2] > 2 else source[..., [0, 0, 0]])


def flag(name: str, value: Any) -> str:
    """As the command takes it. Several values have commas between them."""
    if isinstance(value, str):
        return value
    if isinstance(value, Sequence) or np.ndim(value) > 0:
        return ",".join(flag(name, own) for own in value)
    return f"{_values.number(name, value):.9g}"


def texts(name: str, value: Any) -> list[str]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str)
    return [_values.word(name, own) for own in (value if is_many else [value])]


def side(name: str, value: Any) -> int | str:
    return value if isinstance(value, str) else _values.whole(name, value)


Name: TypeAlias = Annotated[str | int, name_or_number]
Flag: TypeAlias = Annotated[str | float | Sequence[str | float], flag]
Texts: TypeAlias = Annotated[str | Iterable[str], texts]


class Limits(TypedDict, total=False):
    deadline: Seconds
    max_memory: Memory
    threads: Whole


class Figure(TypedDict, total=False):
    draw: Texts
    paint: Texts
    label: Texts
    focus: Word
    color_by: Word
    colormap: Word
    range: Flag
    legend: Switch
    scale_bar: Switch
    axes: Switch
    assembly: Flag
    supercell: Flag
    cell: Switch
    polyhedra: Word
    along: Flag
    align: Word
    iso: Flag
    volume: Word


class Reading(Figure, total=False):
    root: Path
    time: Number
    shutter: Number
    animation: Name
    variant: Name
    frame: Annotated[int, functools.partial(_values.whole, low=1)]
    normalize: Switch
    radius: Number
    smooth: Switch
    flat: Switch
    style: Word
    trajectory: Path
    water: Switch
    atom_types: Annotated[str | Sequence[str], lambda name, value: ",".join(words(name, value))]


class Framing(TypedDict, total=False):
    zoom: Number
    fov: Number
    distance: Number
    orthographic: Switch


class Studio(TypedDict, total=False):
    environment: Path
    lights: Word
    studio: Word
    material: Word
    color: Color


class Look(Framing, Studio, total=False):
    view: Annotated[str | ArrayLike, view]
    up: Word
    quality: Word
    backdrop: Annotated[ArrayLike | str, backdrop]
    no_floor: Switch
    no_depth_cue: Switch
    clip: Word


class Settings(TypedDict, total=False):
    size: Size
    width: Annotated[int | str, side]
    height: Annotated[int | str, side]
    method: Word
    samples: Whole
    easy_samples: Whole
    max_depth: Whole
    noise: Number
    time_limit: Seconds
    checkpoint: Path
    checkpoint_every: Seconds
    denoise: Word
    clamp: Number
    filter: Word
    exposure: Number
    tone_mapping: Word
    transfer: Word
    dpi: Number
    bit_depth: Whole
    terminator_fix: Switch
    guiding: Switch
    caustics: Switch
    alpha_threshold: Number
    shadows: Switch
    occlusion: Annotated[bool | float, occlusion]
    outlines: Switch
    outline_width: Number
    wireframe: Switch
    visibility: Word
    passes: Annotated[str | Iterable[str], lambda name, value: list(dict.fromkeys(words(name, value)))]
    seed: Annotated[int, functools.partial(_values.whole, high=2**64 - 1)]
    device: Word
    simd: Annotated[str, lambda name, value: None if _values.word(name, value) == "auto" else value]


class LoadOptions(Reading, Limits, total=False):
    """The keywords of `load`."""


class Options(LoadOptions, Look, Settings, total=False):
    """The keywords of a render: the command's flags with `_` for `-`, and the keys of `[image]` and `[render]`.

    `size` is (width, height), or one number for a square; `width` and `height` may also be lengths like "85mm".
    `draw`, `paint` and `label` take a list where their flags repeat. `over` is a picture to draw over, or its path.
    `progress` is whether to draw a bar, or a function that gets the share that is done. `None` leaves a keyword out.
    """

    over: Annotated[PathLike | ArrayLike, photo]
    progress: Annotated[bool | Callable[[float], object], progress]


def checked(options: Mapping[str, Any], kind: type) -> dict[str, Any]:
    known = kind.__annotations__
    for name in options.keys() - known.keys():
        raise TypeError(f"there is no keyword `{name}`: {suggestion(name, known)}")
    return {name: converter(known[name])(name, value) for name, value in options.items() if value is not None}


class Request:
    """Checked keywords, sorted by what they are for. Its deadline runs from when it is made."""

    def __init__(self, options: Mapping[str, Any], kind: type = Options) -> None:
        self.start = time.monotonic()
        self.given = given = checked(options, kind)
        if "width" in given or "height" in given:
            if "size" in given:
                raise invalid("width", "and `height` go in place of `size`")
            sides = [self.pixels(name, given.pop(name)) for name in ("width", "height") if name in given]
            given["size"] = _values.size("size", (sides[0], sides[-1]))
        if "over" in given:
            height, width, _ = given["over"].shape
            if given.setdefault("size", (width, height)) != (width, height) or "backdrop" in given:
                raise invalid("over", f"is the backdrop, and has a size of {width}x{height}: give no other")
            given["backdrop"] = "transparent"
        if given.pop("flat", False) and given.setdefault("smooth", False):
            raise invalid("flat", "can't go with `smooth`")
        if "outline_width" in given and not given.get("wireframe"):
            given.setdefault("outlines", True)
        if given.get("occlusion") or given.get("outlines"):
            given.setdefault("method", "phong")

    def pixels(self, name: str, length: int | str) -> int:
        if isinstance(length, int):
            return length
        is_printed = not length.strip().removesuffix("px").isdigit()
        return _native.pixels(name, length, self.given.setdefault("dpi", PRINT_DPI) if is_printed else 1)

    def reading(self) -> dict[str, Any]:
        """The keys of a figure are pairs of texts."""
        figure = [
            (name, own if isinstance(own, str) else str(own).lower())
            for name, value in self.of(Figure).items()
            for own in (value if isinstance(value, list) else [value])
        ]
        return self.of(Reading) | {"figure": figure}

    def of(self, kind: type) -> dict[str, Any]:
        return {name: value for name, value in self.given.items() if name in kind.__annotations__}

    def refuse(self, kind: type, problem: str) -> None:
        for name in self.of(kind):
            raise invalid(name, problem)

    def limits(self) -> dict[str, Any]:
        keys = self.of(Limits)
        if "deadline" in keys:
            keys["deadline"] -= time.monotonic() - self.start
        return keys

    def look(self) -> dict[str, Any]:
        shared = ("size", "dpi", "method", "outlines", "wireframe")
        keys = self.of(Look) | {name: self.given.get(name) for name in shared}
        keys["depth_cue"] = not keys.pop("no_depth_cue", False)
        if keys.get("backdrop") == "transparent":
            keys |= {"backdrop": None, "transparent": True}
        return keys | {"floor": not keys.pop("no_floor", False), "occlusion": bool(self.given.get("occlusion"))}

    def settings(self) -> dict[str, Any]:
        keys = self.of(Settings) | self.limits()
        if isinstance(keys.get("occlusion"), bool):
            del keys["occlusion"]
        return keys
