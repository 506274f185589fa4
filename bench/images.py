"""Compare two linear images: images.py IMAGE.exr REFERENCE.exr."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
from numpy.typing import NDArray

Array = NDArray[Any]


def write_exr(path: Path | str, rgb: Array) -> None:
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    OpenEXR.File(header, {"RGB": np.ascontiguousarray(rgb[..., :3], dtype=np.float32)}).write(str(path))


def read_exr(path: Path | str) -> Array:
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    return np.stack([channels[name].pixels for name in "RGB"], -1).astype(np.float64)


def relative_mse(image: Array, reference: Array) -> float:
    return float(np.mean((image - reference) ** 2 / (reference**2 + 0.01)))


def block_error(image: Array, reference: Array, size: int = 8) -> float:
    """Relative RMS error of block means: noise averages out, bias stays."""

    def blocks(a: Array) -> Array:
        rows, columns = a.shape[0] // size, a.shape[1] // size
        return a[: rows * size, : columns * size].reshape(rows, size, columns, size, 3).mean((1, 3))

    return float(np.sqrt(relative_mse(blocks(image), blocks(reference))))


if __name__ == "__main__":
    image, reference = map(read_exr, sys.argv[1:3])
    print(
        f"mean ratio {image.mean() / reference.mean():.4f}  block error {block_error(image, reference):.4f}  "
        f"relative MSE {relative_mse(image, reference):.6f}"
    )
