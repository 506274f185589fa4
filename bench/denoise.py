"""Measure the built-in denoiser: denoise.py TSUYA MODEL...

Each model is rendered in the default look at 512x512. Errors are the relative MSE against 1,024 samples with
no clamp.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import images
from images import Array


def render(tsuya: str, model: str, samples: int, denoiser: str, *more: str) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--size", "512x512", "--samples", str(samples), "--denoise", denoiser, *more]
        subprocess.run([tsuya, "render", model, *flags, "-o", f"{folder}/a.exr"], check=True, capture_output=True)
        return images.read_exr(f"{folder}/a.exr")


def error(image: Array, converged: Array) -> float:
    return float(np.mean((image - converged) ** 2 / (converged**2 + 0.01)))


if __name__ == "__main__":
    tsuya = sys.argv[1]
    for model in sys.argv[2:]:
        converged = render(tsuya, model, 1024, "none", "--seed", "1", "--clamp", "1e9")
        runs = [(16, "none"), (64, "none"), (16, "builtin")]
        errors = {f"{n} {how}": round(error(render(tsuya, model, n, how), converged), 6) for n, how in runs}
        print(json.dumps({"model": Path(model).stem, **errors}))
