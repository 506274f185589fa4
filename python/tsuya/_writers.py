"""Files of many frames: movies, and data sets in the formats of BOP and COCO."""

import json
import os
from typing import TypeVar

from . import _native, _values
from ._errors import error, invalid
from ._frame import Frame
from ._values import PathLike

AnyWriter = TypeVar("AnyWriter", bound="Writer")


def write(path: str, data: bytes) -> None:
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
    except OSError as cause:
        raise error("io", f"{path} can't be written: {cause.strerror}") from cause
    _native.write_file(path, data)


class Writer:
    def close(self) -> None:
        raise NotImplementedError

    def __enter__(self: AnyWriter) -> AnyWriter:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Movie(Writer):
    """Writes a GIF, an APNG, or through the program `ffmpeg` an MP4. Use it in a `with`."""

    def __init__(self, file: PathLike, *, fps: float = 25) -> None:
        self._native = _native.Movie(os.path.abspath(_values.path("file", file)), _values.number("fps", fps))

    def add(self, frame: Frame) -> None:
        """Adds a frame, which must have the size of the first."""
        if not isinstance(frame, Frame):
            raise invalid("frame", f"takes a `tsuya.Frame`, not {type(frame).__name__}")
        self._native.push(frame._shown())

    def close(self) -> None:
        """Writes the file. Until then, an earlier one stays as it was."""
        self._native.finish()

    def __exit__(self, *failure: object) -> None:
        if failure[0] is None:
            self.close()


class Bop(Writer):
    """Writes one scene's folder of a BOP data set. A unit of the scene is so many `millimeters`. Use it in a `with`.

    Once any object has a `category`, those with none are left out. Otherwise each name is a category.
    """

    def __init__(self, folder: PathLike, *, millimeters: float = 1000) -> None:
        self._folder = os.path.abspath(_values.path("folder", folder))
        self._native = _native.Bop(_values.number("millimeters", millimeters))

    def add(self, frame: Frame) -> None:
        """Writes the picture, depth and masks of a frame, which needs the passes "object" and "z"."""
        for name, data in self._native.push(frame._made_with("object", "z").picture):
            # The library's picture lacks what it was laid over.
            is_stale = name.startswith("rgb/") and frame._image is None
            write(os.path.join(self._folder, name), frame.encode("png") if is_stale else data)

    def close(self) -> None:
        """Writes the tables of the frames so far."""
        for name, text in self._native.tables():
            write(os.path.join(self._folder, name), text.encode())


class Coco(Writer):
    """Writes a COCO file of instances, and their pictures, with the categories that `Bop` has. Use it in a `with`."""

    def __init__(self, file: PathLike) -> None:
        self._file, self._native = os.path.abspath(_values.path("file", file)), _native.Coco()
        self._ids: list[list[int] | None] = []

    def add(self, frame: Frame, file_name: PathLike) -> None:
        """Notes a frame, which needs the pass "object", and saves it as `file_name`, from the COCO file's folder."""
        name, provenance = _values.path("file_name", file_name), frame._made_with("object")
        write(os.path.join(os.path.dirname(self._file), name), frame.encode(os.path.splitext(name)[1]))
        self._native.push(provenance.picture, name)
        self._ids.append(provenance.cast.ids if provenance.cast else None)

    def close(self) -> None:
        """Writes the file for the frames so far."""
        data = json.loads(self._native.to_json())
        for annotation in data["annotations"]:
            if ids := self._ids[annotation["image_id"] - 1]:
                annotation["object"] = ids[annotation["object"] - 1]
        write(self._file, json.dumps(data).encode())
