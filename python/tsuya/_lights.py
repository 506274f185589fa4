"""Lights and the background. The keys and their defaults are those of the scene file."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from . import _native, _values
from ._errors import invalid
from ._part import Part
from ._textures import Map
from ._values import Color, Number, Switch, Vector


class Light(Part[_native.Light]):
    """Its `intensity` is a colour: the radiance that a white diffuse surface facing it sends back."""

    _type = ""

    def _build(self, keys: dict[str, Any]) -> _native.Light:
        return _native.Light(self._type, keys)


@dataclass(eq=False, repr=False)
class AmbientLight(Light):
    """Light from all around that the camera doesn't see."""

    intensity: Color

    _type = "ambient"


@dataclass(eq=False, repr=False)
class DirectionalLight(Light):
    """Parallel light that travels along `direction`, from a disk that is `angle` degrees across."""

    direction: Vector
    intensity: Color
    angle: Number = 0.0

    _type = "directional"


@dataclass(eq=False, repr=False)
class PointLight(Light):
    """Light that has its `intensity` at distance 1, and falls off with the distance squared."""

    position: Vector
    intensity: Color

    _type = "point"


@dataclass(eq=False, repr=False)
class SpotLight(Light):
    """A point that shines along `direction`, and fades between two angles from it."""

    position: Vector
    direction: Vector
    intensity: Color
    inner_angle: Number = 0.0
    outer_angle: Number = 45.0

    _type = "spot"


@dataclass(eq=False, repr=False)
class Floor(Part[tuple[float, float, float]]):
    """An unseen floor that catches shadows.

    A shadow fades to nothing as its caster's distance nears `reach`, and toward the image's edges over the share `fade`
    of its shorter side.
    """

    height: Number = 0.0
    reach: Number = _values.MAX_MAGNITUDE
    fade: Number = 0.0

    def _build(self, keys: dict[str, Any]) -> tuple[float, float, float]:
        return self.height, self.reach, self.fade


def as_floor(name: str, value: Any) -> Floor:
    if not isinstance(value, Floor | Mapping):
        raise invalid(name, f"takes a `tsuya.Floor`, not {type(value).__name__}")
    return value if isinstance(value, Floor) else Floor(**value)


@dataclass(eq=False, repr=False)
class Daylight(Part[dict[str, Any]]):
    """A clear sky, its `sun`, and a ground of this `albedo`.

    The sun stands `elevation` degrees above the horizon, and `azimuth` degrees from -z toward +x. `turbidity` runs
    from 1 for the clearest air to 10 for haze.
    """

    elevation: Number = 45.0
    azimuth: Number = 135.0
    turbidity: Number = 3.0
    _: KW_ONLY
    albedo: Color = 0.3
    intensity: Color = 1.0
    sun: Switch = True

    def _build(self, keys: dict[str, Any]) -> dict[str, Any]:
        return keys


def as_daylight(name: str, value: Any) -> Daylight:
    if not isinstance(value, Daylight | Mapping):
        raise invalid(name, f"takes a `tsuya.Daylight`, not {type(value).__name__}")
    return value if isinstance(value, Daylight) else Daylight(**value)


def as_studio(name: str, value: Any) -> bool | str:
    return value if isinstance(value, str) else _values.switch(name, value)


@dataclass(eq=False, repr=False)
class DepthCue(Part[tuple[Any, float]]):
    """Under `phong`, what lies behind `center` fades into the background, and is gone at `length` behind it."""

    _: KW_ONLY
    center: Vector = (0, 0, 0)
    length: Number

    def _build(self, keys: dict[str, Any]) -> tuple[Any, float]:
        return keys["center"], keys["length"]


def as_depth_cue(name: str, value: Any) -> DepthCue:
    if not isinstance(value, DepthCue | Mapping):
        raise invalid(name, f"takes a `tsuya.DepthCue`, not {type(value).__name__}")
    return value if isinstance(value, DepthCue) else DepthCue(**value)


def as_gradient(name: str, value: Any) -> Any:
    is_table = isinstance(value, Mapping)
    if is_table and set(value) != {"bottom", "top"}:
        raise invalid(name, "takes the keys `bottom` and `top`")
    return _values.color_pair(name, (value["bottom"], value["top"]) if is_table else value)


@dataclass(eq=False, repr=False)
class Background(Part[_native.Background]):
    """What rays see when they hit nothing. It lights the scene under the path tracer, and is black by default.

    It is one of a `color`, a `gradient` of (bottom, top), `daylight`, an equirectangular `image` as a path or an array,
    and the `studio`, which is `True` or the name of one. The last two take an `intensity` and a `rotation` about y. The
    camera sees the `backdrop` in its place, or nothing if it is `transparent`.
    """

    color: Color | None = None
    _: KW_ONLY
    gradient: Annotated[Any, as_gradient] | None = None
    image: Map | None = None
    studio: Annotated[bool | str, as_studio] = False
    daylight: Annotated[Daylight | Mapping[str, Any], as_daylight] | None = None
    intensity: Color = 1.0
    rotation: Number = 0.0
    nearest: Switch = False
    backdrop: Color | None = None
    floor: Annotated[Floor | Mapping[str, float], as_floor] | None = None
    depth_cue: Annotated[DepthCue | Mapping[str, Any], as_depth_cue] | None = None
    transparent: Switch = False

    def _build(self, keys: dict[str, Any]) -> _native.Background:
        if sum(bool(keys[sky]) for sky in ("color", "gradient", "image", "studio", "daylight")) > 1:
            raise invalid("Background", "takes one of `color`, `gradient`, `image`, `studio` and `daylight`")
        if not (self.studio or keys["image"]) and (keys["intensity"], self.rotation) != ((1, 1, 1), 0):
            raise invalid("intensity", "and `rotation` are for an `image` or the `studio`")
        return _native.Background(keys | {"studio": "soft" if self.studio is True else self.studio or None})
