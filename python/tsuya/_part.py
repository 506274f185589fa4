"""The base of shapes, materials, lights and cameras: checked fields, and a native twin that follows them."""

import copy
import dataclasses
import functools
from collections.abc import Callable
from typing import Annotated, Any, Generic, TypeVar, get_args, get_origin

import numpy as np

from ._errors import suggestion

Native = TypeVar("Native")
AnyPart = TypeVar("AnyPart", bound="Part[Any]")
Converter = Callable[[str, Any], Any]


def converter(annotation: Any) -> Converter:
    """The function that an `Annotated` type carries. Where `None` is allowed, that passes as it is."""
    if get_origin(annotation) is Annotated:
        return annotation.__metadata__[0]
    own = converter(get_args(annotation)[0])
    return lambda name, value: None if value is None else own(name, value)


@functools.cache
def converters(kind: type) -> dict[str, Converter]:
    return {field.name: converter(field.type) for field in dataclasses.fields(kind)}


def brief(value: Any) -> str:
    return f"<array of {'x'.join(map(str, value.shape))}>" if isinstance(value, np.ndarray) else repr(value)


class Part(Generic[Native]):
    """Its keys are attributes, and a change to one takes effect at the next render."""

    # With the parts among its values, and their twins at that time.
    _twin: "tuple[Native, list[Part[Any]], list[Any]] | None" = None

    def _converters(self) -> dict[str, Converter]:
        kind: type = type(self)
        return converters(kind)

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            known = self._converters()
            if name not in known:
                raise AttributeError(f"{type(self).__name__} has no key `{name}`: {suggestion(name, known)}")
            value, self._twin = known[name](name, value), None
        super().__setattr__(name, value)

    def _values(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def _parts(self) -> "list[Part[Any]]":
        return [value for value in self._values().values() if isinstance(value, Part)]

    def _build(self, keys: dict[str, Any]) -> Native:
        """`keys` has the twins of parts in their place."""
        raise NotImplementedError

    def _native(self) -> Native:
        """The same object until a key changes, so that a renderer can tell what to build again."""
        twin = self._twin
        if twin is None or twin[2] != [part._native() for part in twin[1]]:
            keys = {name: own._native() if isinstance(own, Part) else own for name, own in self._values().items()}
            parts = self._parts()
            twin = self._twin = (self._build(keys), parts, [part._native() for part in parts])
        return twin[0]

    def replace(self: AnyPart, **keys: Any) -> AnyPart:
        """A copy with some keys changed."""
        changed = copy.copy(self)
        for name, value in keys.items():
            setattr(changed, name, value)
        return changed

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_twin": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __copy__(self) -> Any:
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def __repr__(self) -> str:
        def is_default(name: str, value: Any) -> bool:
            default = getattr(type(self), name, None)
            return (
                value is None or default is not None and brief(self._converters()[name](name, default)) == brief(value)
            )

        keys = (f"{name}={brief(value)}" for name, value in self._values().items() if not is_default(name, value))
        return f"{type(self).__name__}({', '.join(keys)})"
