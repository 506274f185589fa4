"""What surfaces are made of. The keys and their defaults are those of the scene file."""

import functools
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, TypeAlias

from . import _native, _values
from ._errors import invalid
from ._media import Filling
from ._part import Converter, Part, converters
from ._textures import ColorInput, Map, NumberInput
from ._values import Color, Number, Switch, Word

Priority: TypeAlias = Annotated[int, functools.partial(_values.whole, low=-255, high=255)]


class Material(Part[_native.Material]):
    """How a surface treats light. Objects may share one, and a change to it shows on all of them.

    A colour is linear `(r, g, b)`, one number for grey, or sRGB "#rrggbb". Most numbers and colours may also be a
    `Texture`, an image's path, or an image as an array.
    """


def material(name: str, value: Any) -> Material:
    if not isinstance(value, Material):
        raise invalid(name, f"takes a material, such as `tsuya.Diffuse(0.5)`, not {type(value).__name__}")
    return value


@dataclass(eq=False, repr=False, kw_only=True)
class Surface(Material):
    """The keys of any material but a mix."""

    two_sided: Switch = False
    alpha: NumberInput | None = None
    alpha_cutoff: Number | None = None
    normal: Map | None = None
    bump: Map | None = None

    _type = ""

    def _kind(self, keys: dict[str, Any]) -> str:
        """It may take out the keys that this kind lacks."""
        return self._type

    def _build(self, keys: dict[str, Any]) -> _native.Material:
        if self.alpha is None and self.alpha_cutoff is not None:
            raise invalid("alpha_cutoff", "has no `alpha` to cut")
        if self.normal is not None and self.bump is not None:
            raise invalid("bump", "can't go with `normal`: keep one of them")
        kind = self._kind(keys)
        # It multiplies the emission, and so comes after that.
        keys["emission_strength"] = keys.pop("emission_strength", None)
        return _native.Material(kind, keys)


@dataclass(eq=False, repr=False, kw_only=True)
class Reflecting(Surface):
    """Those of one that is not only a lamp."""

    emission: ColorInput = 0.0
    emission_strength: Number = 1.0


@dataclass(eq=False, repr=False, kw_only=True)
class Facets:
    """The keys that go with the roughness of a conductor or of glass."""

    anisotropy: NumberInput = 0.0
    rotation: NumberInput = 0.0
    compensate: Switch = True


@dataclass(eq=False, repr=False, kw_only=True)
class Body:
    """The keys of what light can enter."""

    thin: Switch = False
    attenuation_color: Color = 1.0
    attenuation_distance: Number = 1.0
    medium: Filling | None = None
    priority: Priority = 0
    abbe: Number | None = None


@dataclass(eq=False, repr=False)
class Phong(Reflecting):
    """Phong's model: a diffuse `color`, and a `specular` highlight that narrows as `shininess` grows."""

    color: ColorInput = 0.8
    specular: ColorInput = 0.0
    shininess: NumberInput = 32.0

    _type = "phong"


@dataclass(eq=False, repr=False)
class Diffuse(Reflecting):
    """A matte surface. `scatter` is "lambert" or "ball"."""

    color: ColorInput = 0.8
    scatter: Word = "lambert"

    _type = "diffuse"


@dataclass(eq=False, repr=False)
class Metal(Reflecting):
    """A mirror, blurred by a `fuzz` from 0 to 1."""

    color: ColorInput = 0.8
    fuzz: NumberInput = 0.0

    _type = "metal"


@dataclass(eq=False, repr=False)
class Conductor(Reflecting, Facets):
    """A metal that reflects `color` head-on, by default 0.8. With a complex index, `eta` and `k`, that only tints."""

    color: ColorInput | None = None
    roughness: NumberInput = 0.0
    _: KW_ONLY
    eta: ColorInput | None = None
    k: ColorInput | None = None

    def _kind(self, keys: dict[str, Any]) -> str:
        if (self.eta is None) != (self.k is None):
            raise invalid("eta", "and `k` go together: give both, or neither")
        return "conductor" if self.eta is None else "complex-conductor"


@dataclass(eq=False, repr=False)
class Glass(Reflecting, Facets, Body):
    """Glass with the index of refraction `ior`. `fresnel` is "exact", "schlick" or "none"."""

    ior: NumberInput = 1.5
    _: KW_ONLY
    color: ColorInput = 1.0
    roughness: NumberInput = 0.0
    fresnel: Word = "exact"

    _type = "glass"


@dataclass(eq=False, repr=False)
class Principled(Reflecting, Body):
    """glTF's metallic-roughness material. If it is `unlit`, it shows its colour whatever the light."""

    color: ColorInput = 0.8
    _: KW_ONLY
    metallic: NumberInput = 0.0
    roughness: NumberInput = 0.5
    ior: NumberInput = 1.5
    transmission: NumberInput = 0.0
    specular: NumberInput = 1.0
    specular_color: ColorInput = 1.0
    clearcoat: NumberInput = 0.0
    clearcoat_roughness: NumberInput = 0.0
    clearcoat_normal: Map | None = None
    sheen_color: ColorInput = 0.0
    sheen_roughness: NumberInput = 0.5
    anisotropy: NumberInput = 0.0
    rotation: NumberInput = 0.0
    anisotropy_direction: Map | None = None
    iridescence: NumberInput = 0.0
    iridescence_ior: NumberInput = 1.3
    iridescence_thickness: NumberInput = 400.0
    diffuse_transmission: NumberInput = 0.0
    diffuse_transmission_color: ColorInput = 1.0
    unlit: Switch = False

    def _kind(self, keys: dict[str, Any]) -> str:
        for key in keys.keys() - {"color", "alpha", "alpha_cutoff"} if self.unlit else {"unlit"}:
            del keys[key]
        return "unlit" if self.unlit else "principled"


@dataclass(eq=False, repr=False)
class Subsurface(Reflecting):
    """Wax, skin or marble. A thick piece has the `color`, and light gets `mean_free_path` far between scatterings."""

    color: ColorInput = 0.8
    _: KW_ONLY
    mean_free_path: Color
    roughness: NumberInput = 0.3
    ior: NumberInput = 1.4
    priority: Priority = 0

    _type = "subsurface"


@dataclass(eq=False, repr=False)
class Boundary(Material):
    """No surface at all: the edge of a `medium` that fills a closed shape."""

    medium: Filling | None = None
    _: KW_ONLY
    priority: Priority = 0

    def _build(self, keys: dict[str, Any]) -> _native.Material:
        return _native.Material("boundary", keys)


@dataclass(eq=False, repr=False)
class Emissive(Surface):
    """A lamp that shines from its front and reflects nothing."""

    radiance: ColorInput

    _type = "emissive"


def two_materials(name: str, value: Any) -> tuple[Material, ...]:
    return tuple(material(name, own) for own in _values.two(name, value))


@dataclass(eq=False, repr=False)
class Mix(Material):
    """Two `materials`, of which the second has the share `amount`."""

    materials: Annotated[Sequence[Material], two_materials]
    amount: NumberInput = 0.5

    def _parts(self) -> list[Part[Any]]:
        return [*super()._parts(), *self.materials]

    def _build(self, keys: dict[str, Any]) -> _native.Material:
        return _native.Material("mix", {"amount": keys["amount"]}, [part._native() for part in self.materials])


def unpainted() -> Material:
    """What the default look gives to a model that has no material of its own."""
    return Principled((0.26, 0.38, 0.55), roughness=0.4)


@functools.cache
def all_keys() -> dict[str, Converter]:
    kinds = (Phong, Diffuse, Metal, Conductor, Glass, Emissive, Subsurface, Principled)
    return {key: own for kind in kinds for key, own in converters(kind).items() if key != "unlit"}


class OwnMaterials(Part[dict[str, Any]]):
    """The materials that a model came with. Setting a key sets it in all that have it, and their other keys stay."""

    def _converters(self) -> dict[str, Converter]:
        return all_keys()

    def _build(self, keys: dict[str, Any]) -> dict[str, Any]:
        return dict(sorted(keys.items()))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"`{name}` has not been set: a model's materials each have their own values")
