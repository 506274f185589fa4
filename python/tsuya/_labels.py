"""What a frame shows of each object."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._object import Object
from ._values import Matrix


class Cast(NamedTuple):
    """The objects of one state of a scene. The library numbers them from 1, whatever was removed before."""

    ids: list[int]
    # Of each that is a model: it may take any number of the library's ids.
    sources: list[_native.Scene | None]

    def leads_to(self, later: "Cast") -> bool:
        """Whether the library's ids mean the same in both."""
        return all(one == other for one, other in zip(zip(*self, strict=True), zip(*later, strict=True), strict=False))


class Provenance(NamedTuple):
    """What a frame keeps for its labels and its flow."""

    picture: _native.Picture
    snapshot: _native.Snapshot | None
    # A file's objects keep the library's numbers.
    cast: Cast | None

    def id(self, number: int) -> int:
        return self.cast.ids[number - 1] if self.cast else number


class Label:
    """What one frame shows of one object. A box is (left, top, width, height), or `None` for an empty mask."""

    id: int
    """Its number in the `object` pass."""
    name: str
    box: tuple[int, ...] | None
    """Around its mask."""
    amodal_box: tuple[int, ...] | None
    """Around its amodal mask."""
    visible_fraction: float
    """The share of its amodal mask that is seen, or 0 if that is empty."""
    pose_in_camera: Matrix
    """4x4, from the object to OpenCV's camera frame, which has y down and z forward."""

    def __init__(self, native: _native.Label, size: tuple[int, int], provenance: Provenance) -> None:
        number, self.name, box, amodal_box, self.visible_fraction, pose = native.facts()
        self.id, self.pose_in_camera = provenance.id(number), np.array(pose)
        self.box, self.amodal_box = (tuple(own) if own else None for own in (box, amodal_box))
        # Only the boxes are kept, because a frame may have thousands of small objects.
        self._size = size
        self._crops = [
            np.frombuffer(native.mask(amodal), bool).reshape(size[::-1])[self._window()].copy()
            for amodal in (False, True)
        ]

    def _window(self) -> tuple[slice, slice]:
        left, top, width, height = self.amodal_box or (0, 0, 0, 0)
        return slice(top, top + height), slice(left, left + width)

    def _whole(self, crop: NDArray[np.bool_]) -> NDArray[np.bool_]:
        mask = np.zeros(self._size[::-1], bool)
        mask[self._window()] = crop
        return mask

    @property
    def mask(self) -> NDArray[np.bool_]:
        """(H, W): where it is seen."""
        return self._whole(self._crops[0])

    @property
    def amodal_mask(self) -> NDArray[np.bool_]:
        """(H, W): where it would be seen if nothing else were there."""
        return self._whole(self._crops[1])

    def __repr__(self) -> str:
        return f"<Label of {self.id} {self.name!r}: box {self.box}, {self.visible_fraction:.0%} visible>"


class Labels(Mapping[Any, Label]):
    """A label for each object, seen or not, by its id. The object itself serves as a key, and so does its name."""

    def __init__(self, provenance: Provenance, size: tuple[int, int]) -> None:
        labels = (Label(native, size, provenance) for native in provenance.picture.labels())
        self._by_id = {label.id: label for label in labels}

    def __getitem__(self, key: Object | int | str) -> Label:
        if not isinstance(key, str):
            return self._by_id[key.id if isinstance(key, Object) else key]
        named = [label for label in self._by_id.values() if label.name == key]
        if len(named) != 1:
            raise KeyError(f"{len(named)} objects have the name {key!r}")
        return named[0]

    def __iter__(self) -> Iterator[int]:
        return iter(self._by_id)

    def __len__(self) -> int:
        return len(self._by_id)

    def __repr__(self) -> str:
        return repr(self._by_id)
