"""A fast ray caster and path tracer that needs no GPU, display or system library.

    frame = tsuya.render("helmet.glb", quality="draft", size=512)
    frame.save("helmet.png")

`render` draws one thing, and a `Scene` stays compiled while it changes. Space is right-handed with y up, angles are
degrees, and colours are linear. Keywords are the command's flags and the scene file's keys: `Options` lists them.
"""

from ._camera import Camera, read_cameras, write_cameras
from ._errors import Error, InvalidError, RenderWarning
from ._figures import Atoms, Volume
from ._frame import Frame, sheet
from ._functions import check, explain, render, render_frames
from ._labels import Label, Labels
from ._lights import AmbientLight, Background, Daylight, DepthCue, DirectionalLight, Floor, Light, PointLight, SpotLight
from ._materials import (
    Boundary,
    Conductor,
    Diffuse,
    Emissive,
    Glass,
    Material,
    Metal,
    Mix,
    Phong,
    Principled,
    Subsurface,
)
from ._media import Grid, Medium
from ._model import Model, load
from ._native import VERSION
from ._object import Object
from ._options import Options
from ._reports import Check, Explanation
from ._scene import Scene
from ._shapes import Box, Cylinder, Disk, Mesh, Particles, Plane, Points, Quad, Shape, Sphere
from ._textures import Texture
from ._writers import Bop, Coco, Movie

__version__ = VERSION

__all__ = [
    "AmbientLight",
    "Atoms",
    "Background",
    "Bop",
    "Boundary",
    "Box",
    "Camera",
    "Check",
    "Coco",
    "Conductor",
    "Cylinder",
    "Daylight",
    "DepthCue",
    "Diffuse",
    "DirectionalLight",
    "Disk",
    "Emissive",
    "Error",
    "Explanation",
    "Floor",
    "Frame",
    "Glass",
    "Grid",
    "InvalidError",
    "Label",
    "Labels",
    "Light",
    "Material",
    "Medium",
    "Mesh",
    "Metal",
    "Mix",
    "Model",
    "Movie",
    "Object",
    "Options",
    "Particles",
    "Phong",
    "Plane",
    "PointLight",
    "Points",
    "Principled",
    "Quad",
    "RenderWarning",
    "Scene",
    "Shape",
    "Sphere",
    "SpotLight",
    "Subsurface",
    "Texture",
    "Volume",
    "check",
    "explain",
    "load",
    "read_cameras",
    "render",
    "render_frames",
    "sheet",
    "write_cameras",
]
