"""Builds the wheel as maturin does, with the `tsuya` command in it too.

Maturin puts either a module or a program into a wheel. So the program is built first, and handed over as data.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin
from maturin import (
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"

# Maturin takes a folder of this name as the wheel's data.
DATA = Path("tsuya._native.data")


@contextmanager
def command_as_data(settings: Mapping[str, Any] | None) -> Iterator[None]:
    """Builds with the module's profile, target and features, so that the two share all their crates."""
    words = [part for word in maturin.get_maturin_pep517_args(settings) for part in word.split("=", 1)]
    flags = {"--profile": "release"}
    flags.update(
        pair for pair in zip(words, words[1:], strict=False) if pair[0] in ("--profile", "--target", "--features")
    )
    command = ["cargo", "build", "--locked", "--package=tsuya", "--package=tsuya-python", "--bin=tsuya"]
    command += ["--message-format=json-render-diagnostics", *map("=".join, flags.items())]
    messages = map(json.loads, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines())
    program = next(message["executable"] for message in messages if message.get("executable"))
    (DATA / "scripts").mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(program, DATA / "scripts")
        yield
    finally:
        shutil.rmtree(DATA)


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    with command_as_data(config_settings):
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    with command_as_data(config_settings):
        return maturin.build_editable(wheel_directory, config_settings, metadata_directory)
