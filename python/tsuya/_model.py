"""Files that are read once."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

import numpy as np

from . import _native, _values
from ._errors import invalid, warn
from ._figures import Atoms, InMemory, Volume, is_ase
from ._options import LoadOptions, Request
from ._shapes import IDENTITY, Geometry
from ._values import Matrix, PathLike

if TYPE_CHECKING:
    from typing_extensions import Unpack

File: TypeAlias = PathLike | bytes | bytearray | memoryview | BinaryIO | Atoms | Volume


def is_file(subject: Any) -> bool:
    is_plain = isinstance(subject, str | os.PathLike | bytes | bytearray | memoryview | InMemory)
    return is_plain or hasattr(subject, "read") or is_ase(subject)


def opened(file: Any, name: str | None = None) -> tuple[str, bytes | None]:
    """A path, or a name and bytes."""
    if isinstance(file, str | os.PathLike):
        return _values.path("file", file), None
    if isinstance(file, InMemory) or is_ase(file):
        own = file if isinstance(file, InMemory) else Atoms(file)
        return own._name if name is None else _values.path("name", name), own._data
    data = file.read() if hasattr(file, "read") else file
    if not isinstance(data, bytes | bytearray | memoryview):
        raise invalid("file", f"takes a path, bytes or a binary file, not {type(data).__name__}")
    return "upload" if name is None else _values.path("name", name), bytes(data)


class Source:
    """A file in the default look. A pickle has only its path or its bytes, and it is read again when it is needed."""

    def __init__(self, name: str, data: bytes | None, request: Request) -> None:
        keys = request.reading()
        self.loaded: _native.Scene | None = _native.Scene.load(name, data, keys | request.limits())
        self.name, self.data, self.max_memory = name, data, request.given.get("max_memory")
        self.path = name if data is not None else os.path.abspath(name)
        self.keys = keys | {key: os.path.abspath(keys[key]) for key in ("root", "trajectory") if key in keys}
        self.keys["max_memory"] = self.max_memory
        warn(self.loaded.warnings())

    @property
    def scene(self) -> _native.Scene:
        if self.loaded is None:
            self.loaded = _native.Scene.load(self.path, self.data, self.keys)
        return self.loaded

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "loaded": None}


class Model(Geometry):
    """All that a file holds, in the file's coordinates. `load` makes one."""

    def __init__(self, source: Source, lights: float) -> None:
        self._source, self._lights = source, lights
        # The look has stood it upright.
        self._matrix = self._as_loaded = IDENTITY.copy()
        self._matrix[:3, :3] = np.linalg.inv(source.scene.upright())

    def _content(self) -> tuple[_native.Scene, float]:
        return self._source.scene, self._lights

    def _is_as_loaded(self) -> bool:
        return self._lights == 1 and np.array_equal(self._matrix, self._as_loaded)

    @property
    def name(self) -> str:
        """Its file's name without the extension."""
        return os.path.splitext(os.path.basename(self._source.name))[0]

    @property
    def up(self) -> str:
        """The axis that its format has pointing up: "z" for STL and 3MF, and else "y"."""
        turn: Matrix = self._as_loaded
        return "z" if turn[2, 1] == 1 else "y"

    def __repr__(self) -> str:
        return f"<Model {self._source.name!r}>"


def load(file: File, *, name: str | None = None, lights: float = 1.0, **options: Unpack[LoadOptions]) -> Model:
    """Reads a model, a molecule or a scene file, from a path, bytes, a binary file, `Atoms` or a `Volume`.

    Bytes are known by their content, and `name` is what messages call them. They read no other file unless `root` gives
    a folder. `lights` multiplies the file's own lights, which start as bright as the default look has them; 0 leaves
    them out. The other keywords are the command's flags, such as `time`, `style` and `max_memory`.
    """
    strength = float(_values.bounded("lights", _values.shaped("lights", lights, ()), low=0))
    request = Request(options, LoadOptions)
    return Model(Source(*opened(file, name), request), strength)
