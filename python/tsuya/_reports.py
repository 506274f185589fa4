"""What `check` and `explain` tell."""

import json
from typing import Any


class Report:
    text: str
    """In words, as the command prints it."""
    data: dict[str, Any]
    """As the command prints it with `--json`."""

    def __init__(self, text: str, data: str) -> None:
        self.text, self.data = text, json.loads(data)

    def __repr__(self) -> str:
        return self.text.rstrip()


class Check(Report):
    """What a scene holds, and why its picture will be blank or wrong."""

    @property
    def problems(self) -> dict[str, str]:
        """The message for each kind of problem that was found, such as "no-light". The gravest comes first."""
        messages: dict[str, list[str]] = {}
        for problem in self.data["problems"]:
            messages.setdefault(problem["kind"], []).append(problem["message"])
        return {kind: "\n".join(own) for kind, own in messages.items()}


class Explanation(Report):
    """How one pixel got its colour."""

    svg: str | None
    """If it was asked for, a drawing of the rays over the picture. A notebook shows it."""

    def __init__(self, text: str, data: str, svg: str | None) -> None:
        super().__init__(text, data)
        self.svg = svg

    def _repr_svg_(self) -> str | None:
        return self.svg
