"""Writes sky.bin, sun.bin and mitsuba.txt into the current folder. Run it with `bench/peer python`.

The first two are Hosek and Wilkie's coefficients for linear sRGB, as little-endian floats, in Mitsuba's units. The last
has what Mitsuba's `sunsky` emitter gives, for the tests.
"""

import itertools
import struct
from pathlib import Path

import mitsuba as mi
import numpy as np

mi.set_variant("scalar_rgb")
DATA = (Path(mi.__path__[0]) / "data/sunsky/sunsky_datasets.bin").read_bytes()
# Mitsuba divides by the integral of the CIE's Y curve, and stores its sun over a constant.
SKY_UNIT = mi.MI_CIE_Y_NORMALIZATION
SUN_UNIT = SKY_UNIT * 467.069280386
SUN_RADIUS = np.radians(0.5358 / 2)
SUN_SOLID_ANGLE = 2 * np.pi * (1 - np.cos(SUN_RADIUS))


def field(name: bytes) -> np.ndarray:
    at = DATA.index(name) + len(name)
    axes, _, offset = struct.unpack_from("<HBQ", DATA, at)
    shape = struct.unpack_from(f"<{axes}Q", DATA, at + 11)
    return np.frombuffer(DATA, "<f8", np.prod(shape), offset).reshape(shape)


sky = np.concatenate([field(b"sky_params_rgb"), field(b"sky_rad_rgb")[..., None] * SKY_UNIT], -1)
sky.transpose(3, 0, 1, 2, 4).astype("<f4").tofile("sky.bin")
# Limb darkening is a polynomial in a cosine, whose nth power has the mean 2 / (n + 2) over the disk.
sun = field(b"sun_rad_rgb") @ (2 / (np.arange(6) + 2)) * SUN_UNIT * SUN_SOLID_ANGLE
sun.transpose(2, 0, 1, 3).astype("<f4").tofile("sun.bin")


def toward(elevation: float, azimuth: float) -> np.ndarray:
    elevation, azimuth = np.radians([elevation, azimuth])
    return np.array([np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)])


def radiance(emitter: mi.Emitter, direction: np.ndarray) -> np.ndarray:
    hit = mi.SurfaceInteraction3f()
    hit.wi = mi.Vector3f(*(-direction).tolist())
    return np.array(emitter.eval(hit))


def spiral(count: int, radius: float) -> list[np.ndarray]:
    """Directions about z, up to the angle `radius`, spread in proportion to their cosine."""
    turns = np.arange(count) + 0.5
    return [toward(np.degrees(np.arccos(np.sin(radius) * np.sqrt(n / count))), n * 137.50776405) for n in turns]


with open("mitsuba.txt", "w") as out:
    print(
        "# Elevation, turbidity, the sun's irradiance and the sky's on the ground. Then the sky's radiance at", file=out
    )
    print(
        "# (elevation, azimuth from the sun) = (3, 10), (30, 90), (50, 5), (10, 180). Albedo 0.1, 0.3, 0.8.", file=out
    )
    for elevation, turbidity in itertools.product([1, 3.5, 10, 27, 45, 88], [1, 2.4, 3, 6.5, 10]):
        keys = {"type": "sunsky", "sun_direction": toward(elevation, 0).tolist(), "turbidity": float(turbidity)}
        keys["albedo"] = {"type": "rgb", "value": [0.1, 0.3, 0.8]}
        # Unless it is `complex`, Mitsuba's sun comes from a table with a row every 3 degrees.
        disk, dome = (
            mi.load_dict(keys | {"sky_scale": 0.0, "complex_sun": True}),
            mi.load_dict(keys | {"sun_scale": 0.0}),
        )
        frame = np.array([toward(elevation + 90, 0), toward(0, 90), toward(elevation, 0)])
        colors = [
            np.mean([radiance(disk, own @ frame) for own in spiral(2000, SUN_RADIUS * 0.999)], 0) * SUN_SOLID_ANGLE,
            np.mean([radiance(dome, own).clip(0) for own in spiral(5000, np.pi / 2)], 0) * np.pi,
            *(radiance(dome, toward(*angles)) for angles in [(3, 10), (30, 90), (50, 5), (10, 180)]),
        ]
        print(elevation, turbidity, *(f"{value:.5g}" for value in np.concatenate(colors)), file=out)
