"""Exceptions and warnings."""

import sys
import warnings
from collections.abc import Iterable
from typing import Any


class Error(Exception):
    """A failure, with a message that names the cause.

    `kind` is as in `--json-errors`: "unsupported", "damaged", "too-large", "timeout", "io", "invalid", "machine" or
    "crash". A later version may have more.
    """

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kind, str(self))


class InvalidError(Error, ValueError):
    """An `Error` of the kind "invalid": a value that can't be used."""


class RenderWarning(UserWarning):
    """Something was skipped or changed, and the work went on."""


def error(kind: str, message: str) -> Error:
    """The native module raises its errors through this."""
    return (InvalidError if kind == "invalid" else Error)(kind, message)


def invalid(name: str, problem: str) -> Error:
    return error("invalid", f"`{name}` {problem}")


def suggestion(word: str, known: Iterable[str]) -> str:
    import difflib

    names = sorted(known)
    nearest = difflib.get_close_matches(word, names, n=1)
    return f"did you mean `{nearest[0]}`?" if nearest else f"use one of {', '.join(names)}"


def warn(messages: Iterable[str]) -> None:
    """Points at the user's line, however deep within the package this is."""
    for message in messages:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(message, RenderWarning, stacklevel=level)
