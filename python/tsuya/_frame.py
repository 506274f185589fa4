"""A finished picture."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native, _values
from ._camera import Camera
from ._errors import invalid
from ._labels import Labels, Provenance
from ._values import Floats, PathLike

NUMBERED_PASSES = ("id", "object")
FLOAT_FORMATS = ("exr", "npy")


def premultiplied(rgba8: NDArray[np.uint8]) -> Floats:
    values = _values.linear(rgba8)
    values[..., :3] *= values[..., 3:]
    return values


def image_of(color: Floats, passes: dict[str, NDArray[Any]]) -> _native.Image:
    channels = np.dstack([color, *passes.values()]).astype(np.float32)
    return _native.Image(color.shape[1::-1], list(passes), channels.transpose(2, 0, 1).tobytes())


class Passes(dict[str, NDArray[Any]]):
    def __missing__(self, name: str) -> NDArray[Any]:
        mend = ", and call `flow_to` with the next frame" if name == "flow" else ""
        raise KeyError(f"the frame has no pass {name!r}: ask for it in `passes`{mend}")


class Frame:
    """A picture with its passes. It shows itself in a notebook, and as an array it is `rgba8`."""

    camera: Camera
    """What it was taken with, in the coordinates of the scene or the file, and with its size."""
    size: tuple[int, int]
    """Its width and height."""
    samples: float
    """How many samples a pixel got, on average."""
    passes: dict[str, NDArray[Any]]
    """Each pass that was asked for, as (H, W) or (H, W, C). Ids are uint32, and all else is float32."""

    def __init__(
        self, image: _native.Image, camera: Camera, samples: float, passes: list[str], provenance: Provenance | None
    ) -> None:
        width, height = image.size()
        # It is `None` once the arrays are all that there is.
        self._image: _native.Image | None = image
        self.camera, self.size, self.samples, self.passes = camera, (width, height), samples, Passes()
        self._provenance, self._asked = provenance, passes
        for name in (name for name in passes if name != "flow"):
            values = self._array(image.pass_values(name), np.float32)
            values = values[..., 0] if values.shape[2] == 1 else values
            self.passes[name] = values.astype(np.uint32) if name in NUMBERED_PASSES else values
        if "object" in passes and provenance and provenance.cast:
            self.passes["object"] = np.array([0, *provenance.cast.ids], np.uint32)[self.passes["object"]]

    def _array(self, values: bytearray, dtype: DTypeLike) -> NDArray[Any]:
        return np.frombuffer(values, dtype).reshape(self.size[1], self.size[0], -1)

    @cached_property
    def linear(self) -> Floats:
        """(H, W, 4) float32, as an EXR file has it: linear light, multiplied by alpha."""
        assert self._image
        return self._array(self._image.linear(), np.float32)

    @cached_property
    def rgba8(self) -> NDArray[np.uint8]:
        """(H, W, 4) uint8, as a PNG file has it: tone mapped, and not multiplied by alpha."""
        assert self._image
        return self._array(self._image.rgba8(), np.uint8)

    def _made_with(self, *passes: str) -> Provenance:
        for name in set(passes) - set(self._asked):
            raise invalid("passes", f'must have "{name}" for that')
        if self._provenance is None:
            raise invalid("frame", "came from a pickle, which has its labels but not its scene")
        return self._provenance

    @cached_property
    def objects(self) -> Labels:
        """Each object's `Label`, as in `frame.objects[chair]`. It needs the pass "object"."""
        return Labels(self._made_with("object"), self.size)

    def flow_to(self, later: "Frame") -> Floats:
        """Gives it the pass "flow", and returns that. Both frames must have asked for that pass.

        As (H, W, 3), it is how many pixels each point moves right and down, and 1 if `later` shows it or 0 if not.
        """
        own, other = self._made_with("flow"), later._made_with("flow")
        assert own.snapshot and other.snapshot
        if own.cast and other.cast and not own.cast.leads_to(other.cast):
            raise invalid("later", "lacks an object that was removed, or has another model in its place")
        self.passes["flow"] = self._array(own.picture.flow(own.snapshot, other.snapshot), np.float32)
        return self.passes["flow"]

    def _lay_over(self, photo: Floats) -> None:
        """Tone mapping spares the photo, so that it keeps its bytes wherever nothing covers or shades it."""
        behind = np.insert(photo, 3, 1, axis=2)
        shown, self.linear = (
            front + (1 - front[..., 3:]) * behind for front in (premultiplied(self.rgba8), self.linear)
        )
        shown[..., 3] = self.linear[..., 3] = 1
        self.rgba8, self._image = self._array(image_of(shown, {}).rgba8(), np.uint8), None

    def _shown(self) -> _native.Image:
        return self._image or image_of(premultiplied(self.rgba8), {})

    def encode(self, format: str, *, lossless: bool = False) -> bytes:
        """The bytes of a "png", "jpg", "webp", "exr", "npy" or "ppm" file. `lossless` is for WebP."""
        extension = _values.word("format", format).lower().removeprefix(".")
        image = image_of(self.linear, self.passes) if extension in FLOAT_FORMATS else self._shown()
        return image.encode(extension, _values.switch("lossless", lossless))

    def save(self, path: PathLike, *, lossless: bool = False) -> None:
        """Writes a file in the format that the extension names. If that fails, an earlier file stays as it was."""
        name = _values.path("path", path)
        extension = os.path.splitext(name)[1]
        if not extension:
            raise invalid("path", "has no extension: end it in .png, .jpg, .webp, .exr, .npy or .ppm")
        _native.write_file(name, self.encode(extension, lossless=lossless))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.rgba8, dtype) if copy else np.asarray(self.rgba8, dtype)

    def __getstate__(self) -> dict[str, Any]:
        made = {name: getattr(self, name) for name in ["linear", "rgba8"] + ["objects"] * ("object" in self._asked)}
        return {**vars(self), **made, "_image": None, "_provenance": None}

    def _repr_png_(self) -> bytes:
        return self.encode("png")

    def __repr__(self) -> str:
        return f"<Frame of {self.size[0]}x{self.size[1]}{''.join(f', {name}' for name in self.passes)}>"


def sheet(frames: Iterable[Frame]) -> Frame:
    """Several frames of one size as one, row by row in a grid that is about square. It has the first one's camera."""
    cells = list(frames)
    if not cells or not all(isinstance(cell, Frame) for cell in cells):
        raise invalid("frames", "must be one frame or more")
    images = [cell._image for cell in cells if cell._image]
    if len(images) < len(cells):
        images = [image_of(premultiplied(cell.rgba8), {}) for cell in cells]
    samples = sum(cell.samples for cell in cells) / len(cells)
    return Frame(_native.Image.sheet(images), cells[0].camera, samples, [], None)
