"""Where a picture is taken from."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _values
from ._errors import Error, error, invalid, warn
from ._part import Part
from ._values import Matrix, Number, Pair, PathLike, Size, Switch, Vector, Word

Convention: TypeAlias = Literal["opencv", "opengl"]

# What takes each one's axes to right, down and forward, and back again.
CONVENTIONS = {"opencv": np.diag([1.0, 1, 1, 1]), "opengl": np.diag([1.0, -1, -1, 1])}


def flip(convention: str) -> Matrix:
    if not isinstance(convention, str) or convention not in CONVENTIONS:
        mend = 'give "opencv" for y down and z forward, or "opengl" for y up and z back'
        raise invalid("convention", f"can't be {convention!r}: {mend}")
    return CONVENTIONS[convention]


def coefficients(name: str, value: Any) -> tuple[float, ...]:
    """OpenCV gives them as a row or as a column."""
    return tuple(_values.shaped(name, value, (None,), (1, None), (None, 1)).astype(float).ravel().tolist())


def closing(name: str, value: Any) -> dict[str, Any]:
    """The keys that may change while the shutter is open."""
    if isinstance(value, Camera):
        value = {"from": value.from_, "at": value.at, "up": value.up, "fov": value.fov}
    if not isinstance(value, Mapping):
        raise invalid(
            name, f"takes a camera, or a dictionary of `from`, `at`, `up` and `fov`, not {type(value).__name__}"
        )
    return {
        key.rstrip("_"): (_values.number if key == "fov" else _values.vector)(key, own) for key, own in value.items()
    }


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(own)}" for key, own in value.items()) + "}"
    return json.dumps(value)


def unit(vector: Any) -> Matrix:
    return np.asarray(vector) / np.linalg.norm(vector)


@dataclass(repr=False)
class Camera(Part[_native.Camera]):
    """A camera with the keys of a scene file's `[camera]`, and perhaps the `size` of its pictures as (width, height).

    `fov` is vertical. `projection` is "perspective", "orthographic", "fisheye" or "equirectangular". `distortion` has
    OpenCV's coefficients, in its order. `motion` is the camera as the shutter closes. Make one with `look_at`,
    `from_opencv` or `from_pose`.
    """

    from_: Vector
    at: Vector
    _: KW_ONLY
    up: Vector = (0.0, 1.0, 0.0)
    fov: Number = 40.0
    size: Size | None = None
    projection: Word = "perspective"
    height: Number | None = None
    aperture: Number = 0.0
    focus: Number | None = None
    near: Number = 0.0
    far: Number | None = None
    distortion: Annotated[ArrayLike, coefficients] | None = None
    shift: Pair = (0.0, 0.0)
    pixel_aspect: Number = 1.0
    mirrored: Switch = False
    motion: Annotated[Any, closing] | None = None

    def __post_init__(self) -> None:
        self._native()

    def _build(self, keys: dict[str, Any]) -> _native.Camera:
        given = ((key.rstrip("_"), value) for key, value in keys.items() if value is not None and key != "size")
        try:
            return _native.Camera("[camera]\n" + "".join(f"{key} = {toml(value)}\n" for key, value in given))
        except Error as fault:
            # The message points into a table that the user never saw.
            words = re.findall(r"(?:camera\.toml:\d+:\d+|= help): (.*)", str(fault))
            raise error("invalid", ": ".join(words) or str(fault)) from None

    @classmethod
    def _of(cls, native: _native.Camera, size: Sequence[int]) -> "Camera":
        lines = re.findall(r"(\w+) = (.*)", native.table())
        table = {key: json.loads(re.sub(r"(\w+) =", r'"\1":', value)) for key, value in lines}
        table.pop("anchor", None)
        return cls(table.pop("from"), size=size, **table)

    @classmethod
    def look_at(cls, from_: ArrayLike, at: ArrayLike = (0, 0, 0), **keys: Any) -> "Camera":
        """An eye at `from_` that looks at the point `at`. `keys` are any others, such as `up`, `fov` and `size`."""
        return cls(from_, at, **keys)

    @classmethod
    def from_pose(cls, camera_to_world: ArrayLike, convention: Convention, **keys: Any) -> "Camera":
        """From a 4x4 matrix. NeRF, Blender and pyrender have the convention "opengl", and COLMAP has "opencv"."""
        pose = _values.matrix("camera_to_world", camera_to_world) @ flip(convention)
        return cls._posed("camera_to_world", pose[:3, :3], pose[:3, 3], keys)

    @classmethod
    def _posed(cls, name: str, axes: Matrix, eye: Matrix, keys: dict[str, Any]) -> "Camera":
        if np.abs(axes.T @ axes - np.eye(3)).max() > 1e-2:
            raise invalid(name, "is not a rotation: its axes must have length 1, and be at right angles")
        # The target is far enough for rounding not to turn the camera.
        reach = 4 * min(max(float(np.linalg.norm(eye)), 1), 1e4)
        return cls(eye, eye + reach * axes[:, 2], up=-axes[:, 1], mirrored=np.linalg.det(axes) < 0, **keys)

    @classmethod
    def from_opencv(cls, K: ArrayLike, R: ArrayLike, t: ArrayLike, *, size: Size, **keys: Any) -> "Camera":
        """From OpenCV's intrinsics `K`, and the 3x3 `R` and the `t` that take the world to the camera.

        Pixel centres are at whole numbers. `keys` are any others, such as `distortion`, or `projection="fisheye"`.
        """
        width, height = _values.size("size", size)
        (across, skew, x), (zero, down, y), last = _values.shaped("K", K, (3, 3)).astype(float).tolist()
        if min(across, down) <= 0 or [skew, zero, *last] != [0, 0, 0, 0, 1]:
            raise invalid("K", "is not [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] with focal lengths above 0")
        axes = _values.shaped("R", R, (3, 3)).astype(float).T
        lens = {
            "size": (width, height),
            "fov": math.degrees(2 * math.atan(0.5 * height / down)),
            "shift": ((x + 0.5 - width / 2) / height, (y + 0.5 - height / 2) / height),
            "pixel_aspect": down / across,
        }
        if keys.get("projection") == "orthographic":
            lens |= {"fov": 40, "height": height / down}
        elif keys.get("projection") == "fisheye":
            lens["fov"] = math.degrees(height / down)
        return cls._posed("R", axes, -axes @ _values.vector("t", t), lens | keys)

    def _axes(self) -> Matrix:
        """Its rows are right, down and forward. Looking along `up`, the top of the picture is -z, or else y."""
        self._native()
        forward = unit(np.subtract(self.at, self.from_))
        sides = (np.cross(forward, unit(up)) for up in (self.up, (0, 0, -1), (0, 1, 0)))
        right = unit(next(side for side in sides if np.linalg.norm(side) > 1e-6))
        return np.array([-right if self.mirrored else right, np.cross(forward, right), forward])

    def _turned(self, rotation: Matrix) -> "Camera":
        if np.array_equal(rotation, np.eye(3)):
            return self
        up = self.up if abs(unit(self.up) @ self._axes()[2]) < 0.999 else -self._axes()[1]
        return self.replace(from_=np.dot(rotation, self.from_), at=np.dot(rotation, self.at), up=np.dot(rotation, up))

    @property
    def K(self) -> Matrix:
        """OpenCV's intrinsics, with pixel centres at whole numbers. An orthographic camera's are in pixels per unit."""
        if self.size is None:
            raise invalid("size", "is needed for `K`: give the camera one, or ask a frame's camera")
        width, height = _values.size("size", self.size)
        span = 2 * math.tan(math.radians(self.fov) / 2)
        if self.projection == "orthographic":
            span = self.height or span * float(np.linalg.norm(np.subtract(self.at, self.from_)))
        elif self.projection == "fisheye":
            span = math.radians(self.fov)
        elif self.projection == "equirectangular":
            raise invalid("K", "means nothing to an equirectangular camera")
        x, y = np.multiply(self.shift, height) + (width / 2 - 0.5, height / 2 - 0.5)
        return np.array([[height / span / self.pixel_aspect, 0, x], [0, height / span, y], [0, 0, 1]])

    def camera_to_world(self, convention: Convention) -> Matrix:
        """Its 4x4 pose. "opencv" has y down and z forward, and "opengl" has y up and z back."""
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = self._axes().T, self.from_
        return pose @ flip(convention)

    def world_to_camera(self, convention: Convention) -> Matrix:
        """The inverse of that. Under "opencv", it holds R and t."""
        return np.linalg.inv(self.camera_to_world(convention))


def camera(name: str, value: Any) -> Camera:
    if not isinstance(value, Camera):
        raise invalid(name, f"takes a `tsuya.Camera`, not {type(value).__name__}")
    return value


def read_cameras(file: PathLike, *, size: Size = 800) -> list[Camera]:
    """The cameras of a file that `--cameras` reads, NeRF's or COLMAP's. `size` serves if it gives none."""
    cameras, sides, warnings = _native.Camera.read(_values.path("file", file), _values.size("size", size))
    warn(warnings)
    return [Camera._of(own, sides) for own in cameras]


def write_cameras(
    file: PathLike, cameras: Iterable[Camera], file_paths: Iterable[PathLike], *, camera_format: str = "tsuya"
) -> None:
    """Writes a transforms.json. The cameras must have one size, and `file_paths` names the image of each."""
    views, paths = [camera("cameras", own) for own in cameras], [_values.path("file_paths", own) for own in file_paths]
    if len(views) != len(paths):
        raise invalid("file_paths", f"has {len(paths)} names for {len(views)} cameras")
    sizes = {view.size for view in views}
    if len(sizes) != 1 or None in sizes:
        raise invalid("cameras", "must all have one `size`")
    named = [(view._native(), path) for view, path in zip(views, paths, strict=True)]
    text = _native.Camera.to_json(
        named, _values.size("size", sizes.pop()), _values.word("camera_format", camera_format)
    )
    _native.write_file(_values.path("file", file), text.encode())
