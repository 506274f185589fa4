"""Atoms and fields from arrays. Each stands for a file, so that it takes the keywords that a file does."""

import re
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _values
from ._errors import invalid

UNITS = {"": 0, "m": 1, "mm": 2, "um": 3, "µm": 3}


class InMemory:
    _name: str
    _data: bytes


def is_ase(thing: Any) -> bool:
    return all(hasattr(thing, name) for name in ("get_atomic_numbers", "arrays", "pbc"))


def spanning(name: str, value: Any) -> NDArray[np.float64]:
    """Three edges as rows, from those or from their lengths."""
    given = _values.shaped(name, value, (), (3,), (3, 3)).astype(float)
    edges = given if given.ndim == 2 else np.eye(3) * given
    if abs(np.linalg.det(edges)) <= 1e-6 * np.linalg.norm(edges, axis=1).prod():
        raise invalid(name, "spans no space: give three lengths above 0, or three independent rows")
    return edges


def species(elements: Any, count: int) -> tuple[str, NDArray[Any]]:
    """With the name that extended XYZ has for such a column."""
    labels = np.asarray(elements)
    if labels.shape not in ((), (count,)):
        raise invalid("elements", f"has the shape {labels.shape}: give one element, or one for each of {count} atoms")
    labels = np.broadcast_to(labels, count)
    if labels.dtype.kind in "iu":
        return "Z:I:1", _values.bounded("elements", labels, 0, 118)
    labels = labels.astype(str)
    for label in np.unique(labels).tolist():
        if not re.fullmatch(r"[A-Za-z]\w*", label, re.ASCII):
            raise invalid("elements", f'has {label!r}: give symbols like "Fe", or atomic numbers')
    return "species:S:1", labels


def column(name: str, value: Any, count: int) -> NDArray[Any]:
    """As (N, C). A NaN is a value that is missing."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_][\w.-]*", name, re.ASCII):
        raise invalid("columns", f"has the name {name!r}: use letters, digits and underscores")
    if name.lower() in ("pos", "positions", "species", "element", "z", "numbers"):
        raise invalid("columns", f"has the name {name!r}, which the atoms' own data take: choose another")
    values = _values.numeric(f"columns[{name!r}]", value)
    if values.shape[:1] != (count,) or not 0 < values.size <= 9 * count:
        raise invalid(f"columns[{name!r}]", f"has the shape {values.shape}: give ({count},), or up to ({count}, 9)")
    return values.reshape(count, -1).astype(np.float64)


class Atoms(InMemory):
    """A molecule or a crystal, from arrays or from an ASE `Atoms`. Give it to `render`, `load` or `Scene.add`.

    `elements` are symbols or atomic numbers, and `positions` is (N, 3) in ångströms. `lattice` has a cell's three edges
    as rows, and `pbc` tells along which of them it repeats. `columns` has values for each atom, which `color_by` and
    selections may name. An ASE `Atoms` gives all of these, with its other arrays as columns.
    """

    _name = "atoms.extxyz"

    def __init__(
        self,
        elements: Any,
        positions: ArrayLike | None = None,
        *,
        lattice: ArrayLike | None = None,
        pbc: bool | Sequence[bool] = True,
        columns: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        columns = dict(columns or {})
        if is_ase(elements):
            own, elements = elements, elements.get_atomic_numbers()
            positions = own.arrays["positions"] if positions is None else positions
            if lattice is None and own.cell.rank == 3:
                lattice, pbc = own.cell[:], own.pbc
            others = {name: values for name, values in own.arrays.items() if name not in ("numbers", "positions")}
            usable = {name for name, own in others.items() if own.dtype.kind in "biuf" and own.size <= 9 * len(own)}
            columns = {re.sub(r"[^\w.-]", "_", name, flags=re.ASCII): others[name] for name in sorted(usable)} | columns
        if positions is None:
            raise invalid("positions", "is missing: give (N, 3) of them, or an ASE `Atoms`")
        places = _values.shaped("positions", positions, (None, 3))
        self._count = count = len(places)
        if not count:
            raise invalid("positions", "has no atoms")
        kind, labels = species(elements, count)
        values = {name: column(name, own, count) for name, own in columns.items()}
        comment = f"Properties={kind}:pos:R:3" + "".join(f":{name}:R:{own.shape[1]}" for name, own in values.items())
        if lattice is not None:
            edges = " ".join(map(repr, spanning("lattice", lattice).ravel().tolist()))
            repeats = np.broadcast_to(_values.shaped("pbc", pbc, (), (3,)), 3)
            comment += f' Lattice="{edges}" pbc="{" ".join("T" if own else "F" for own in repeats)}"'
        numbers = np.hstack([places, *values.values()]).astype(np.float64)
        line = "%s" + " %.12g" * numbers.shape[1] + "\n"
        lines = (line % (label, *row.tolist()) for label, row in zip(labels.tolist(), numbers, strict=True))
        self._data = f"{count}\n{comment}\n{''.join(lines)}".encode()

    def __repr__(self) -> str:
        return f"<Atoms, {self._count} of them>"


class Volume(InMemory):
    """Numbers on a grid, drawn as isosurfaces or as a volume. Give it to `render`, `load` or `Scene.add`.

    `values` is indexed [z, y, x], as a `.npy` file is. `spacing` is the step between values: one length, three along x,
    y and z, or three vectors as rows. `origin` is where the first value lies. `unit` is "m", "mm" or "µm", for a scale
    bar.
    """

    _name = "volume.nii"

    def __init__(
        self, values: ArrayLike, *, spacing: ArrayLike = 1.0, origin: ArrayLike = (0, 0, 0), unit: str = ""
    ) -> None:
        grid = _values.numeric("values", values)
        if grid.ndim != 3 or not grid.size:
            raise invalid("values", f"has the shape {grid.shape}: give (depth, height, width)")
        if _values.word("unit", unit) not in UNITS:
            raise invalid("unit", f'is {unit!r}: give "m", "mm" or "µm"')
        rows = np.vstack([spanning("spacing", spacing), _values.vector("origin", origin)]).T
        # NIfTI-2: its size, magic, type (float32) and sides; where its data start; its matrix; unit and intent (none).
        header = bytearray(544)
        struct.pack_into("<i8s2h8q", header, 0, 540, b"n+2\0\r\n\x1a\n", 16, 32, 3, *grid.shape[::-1], 1, 1, 1, 1)
        struct.pack_into("<q", header, 168, len(header))
        struct.pack_into("<i", header, 348, 1)
        struct.pack_into("<12d", header, 400, *rows.ravel())
        struct.pack_into("<2i", header, 500, UNITS[unit], 1011)
        self._shape, self._data = grid.shape, bytes(header) + grid.astype("<f4").tobytes()

    def __repr__(self) -> str:
        return f"<Volume of {'x'.join(map(str, self._shape))}>"
