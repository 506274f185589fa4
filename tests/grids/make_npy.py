"""Writes arrays.zip with NumPy itself. Each array that is a grid holds 12 z + 4 y + x, or whether that is odd."""

import io
import zipfile

import numpy as np

ramp = np.arange(24).reshape(2, 3, 4)
with zipfile.ZipFile("arrays.zip", "w", zipfile.ZIP_DEFLATED) as archive:

    def write(name: str, array: np.ndarray, version: tuple[int, int] | None = None) -> None:
        file = io.BytesIO()
        np.lib.format.write_array(file, array, version)
        archive.writestr(zipfile.ZipInfo(name), file.getvalue(), zipfile.ZIP_DEFLATED)

    for kind in "u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8".split():
        write(f"good/{kind}", ramp.astype("<" + kind))
        write(f"good/{kind}-big-fortran", np.asfortranarray(ramp.astype(">" + kind)))
    write("good/f4-version-2", ramp.astype("<f4"), (2, 0))
    write("good/f4-version-3", ramp.astype("<f4"), (3, 0))
    write("good/f4-channel", np.asfortranarray(ramp.astype("<f4")[..., None]))
    write("good/f4-batch", ramp.astype("<f4")[None, None])
    write("bool", ramp % 2 == 1)
    write("flat", ramp[0])
    write("colors", np.zeros((2, 2, 2, 3)))
    write("scalar", np.array(1.0))
    write("nothing", ramp[:0])
    write("complex", ramp.astype("<c8"))
    write("objects", ramp.astype(object))
    write("fields", np.zeros((2, 2, 2), [("density", "<f4")]))
    write("negative", np.where(ramp == 23, -2, ramp))
    write("nan", np.where(ramp == 6, np.nan, ramp).astype("<f2"))
