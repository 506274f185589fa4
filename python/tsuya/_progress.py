"""A progress bar for long renders."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# In seconds: a render that is done by then shows no bar.
DELAY = 1.0
WIDTH = 30


@contextmanager
def reporter(wanted: bool | Callable[[float], object] | None) -> Iterator[Callable[[float], object]]:
    """By default there is a bar only where someone watches: on a terminal, or in a notebook."""
    if callable(wanted):
        yield wanted
        wanted(1.0)
        return
    start, drawn = time.monotonic(), ""

    def draw(done: float) -> None:
        nonlocal drawn
        elapsed = time.monotonic() - start
        if wanted is False or sys.stderr is None:
            return
        if wanted or (elapsed > DELAY and (sys.stderr.isatty() or "ipykernel" in sys.modules)):
            left = f", {elapsed * (1 - done) / done:.0f} s left" if done > 0.01 else ""
            line = f"[{'#' * int(WIDTH * done):-<{WIDTH}}] {done:.0%}{left}".ljust(len(drawn))
            if line != drawn:
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
            drawn = line

    try:
        yield draw
    finally:
        if drawn:
            print(f"\r{' ' * len(drawn)}\r", end="", file=sys.stderr, flush=True)
