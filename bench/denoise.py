"""Race the built-in denoiser against Open Image Denoise: denoise.py TSUYA FOLDER 'MODEL [FLAG...]'...

Each model is rendered in the default look with 16 samples and two seeds. `error` is the mean squared error in 8 bits
against 1,024 plain samples, and `variance` is that between the seeds, where the converged picture is smooth. Both
are given as ours and then theirs. FOLDER keeps the pictures, and a converged one that is there already is used again.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from images import Array

SIZE = 320
OIDN = str(Path(sys.prefix) / "lib/libOpenImageDenoise.so.2")


def render(command: list[str], output: Path, *flags: str) -> Array:
    environment = os.environ | {"TSUYA_OIDN": OIDN}
    subprocess.run(
        [*command, "--size", str(SIZE), *flags, "-o", output], check=True, capture_output=True, env=environment
    )
    return read(output)


def read(path: Path) -> Array:
    return np.asarray(Image.open(path).convert("RGB"), np.float64)


def is_smooth(converged: Array) -> Array:
    """Where the 5x5 pixels around one deviate by less than 3 steps."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(converged.mean(2), 2, "edge"), (5, 5))
    return windows.std((2, 3)) < 3


if __name__ == "__main__":
    for model in sys.argv[3:]:
        command, name = [sys.argv[1], "render", *shlex.split(model)], re.sub(r"\W+", "-", model.split("/")[-1])
        stem, plain = Path(sys.argv[2]) / name, ["--denoise", "none", "--seed", "9"]
        path = Path(f"{stem}.png")
        converged = read(path) if path.exists() else render(command, path, *plain, "--samples", "1024")
        errors, variances = [], []
        for how in ("builtin", "oidn"):
            pair = [render(command, Path(f"{stem}-{how}.png"), "--denoise", how, "--seed", seed) for seed in "12"]
            errors.append(round(float(np.mean((np.array(pair) - converged) ** 2)), 2))
            variances.append(round(float(np.mean((pair[0] - pair[1])[is_smooth(converged)] ** 2) / 2), 3))
        print(json.dumps({"model": name, "error": errors, "variance": variances}), flush=True)
