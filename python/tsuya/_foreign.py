"""Meshes of other libraries, such as trimesh."""

from typing import Any

from ._errors import invalid
from ._figures import Atoms, Volume, is_ase
from ._materials import Material, Principled
from ._model import load
from ._shapes import Geometry, Mesh


def adopt(name: str, thing: Any) -> tuple[Geometry, Material | None]:
    """Anything with `vertices` and `faces` is a mesh. It keeps the colours or the image of its `visual`."""
    if isinstance(thing, Geometry):
        return thing, None
    if isinstance(thing, Atoms | Volume) or is_ase(thing):
        return load(thing), None
    if not (hasattr(thing, "vertices") and hasattr(thing, "faces")):
        mend = "give a shape, a model from `tsuya.load`, or anything with `vertices` and `faces`"
        raise invalid(name, f"is of the type {type(thing).__name__}: {mend}")
    visual: Any = getattr(thing, "visual", None)
    kind, keys, material = getattr(visual, "kind", None), {}, None
    if kind == "vertex":
        keys["colors"] = visual.vertex_colors
    elif kind == "face":
        keys["face_colors"] = visual.face_colors
    elif kind == "texture" and visual.uv is not None:
        keys["uvs"] = visual.uv
        image = getattr(visual.material, "baseColorTexture", getattr(visual.material, "image", None))
        material = None if image is None else Principled(image)
    return Mesh(thing.vertices, thing.faces, **keys), material
