"""Write the benchmark scenes into a folder."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

import images
from images import Array
from scenes import Table

SKY = "[background]\ngradient = { bottom = [1.0, 1.0, 1.0], top = [0.5, 0.7, 1.0] }\n"


def value(v: Any) -> str:
    if isinstance(v, str):
        return f'"{v}"'
    if isinstance(v, bool):
        return str(v).lower()
    if isinstance(v, (list, tuple, np.ndarray)):
        return "[" + ", ".join(value(x) for x in v) + "]"
    if isinstance(v, dict):
        return "{ " + ", ".join(f"{k} = {value(x)}" for k, x in v.items()) + " }"
    return str(v) if isinstance(v, int) else repr(round(float(v), 5))


def table(header: str, **keys: Any) -> str:
    return header + "\n" + "".join(f"{k.rstrip('_')} = {value(v)}\n" for k, v in keys.items())


def head(width: int, height: int, camera: Table, **render: Any) -> list[str]:
    return [
        "version = 1\n",
        table("[image]", width=width, height=height, filter="box"),
        table("[render]", **render),
        table("[camera]", **camera),
    ]


def cover(rng: np.random.Generator) -> list[str]:
    """The random field of spheres that closes Ray Tracing in One Weekend."""
    camera = dict(from_=[13, 2, 3], at=[0, 0, 0], fov=20, aperture=0.1, focus=10)
    parts = head(1200, 675, camera, method="path", samples=16, max_depth=50) + [SKY]
    glass = dict(type="glass", ior=1.5, fresnel="schlick")
    spheres: list[tuple[Any, float, Table]] = [
        ([0, -1000, 0], 1000, dict(type="diffuse", color=[0.5, 0.5, 0.5])),
        ([0, 1, 0], 1, glass),
        ([-4, 1, 0], 1, dict(type="diffuse", color=[0.4, 0.2, 0.1])),
        ([4, 1, 0], 1, dict(type="metal", color=[0.7, 0.6, 0.5], fuzz=0.0)),
    ]
    for a in range(-11, 11):
        for b in range(-11, 11):
            center = np.array([a + 0.9 * rng.random(), 0.2, b + 0.9 * rng.random()])
            if np.linalg.norm(center - [4, 0.2, 0]) <= 0.9:
                continue
            kind = rng.random()
            if kind < 0.8:
                material: Table = dict(type="diffuse", color=rng.random(3) * rng.random(3))
            elif kind < 0.95:
                material = dict(type="metal", color=rng.uniform(0.5, 1, 3), fuzz=rng.uniform(0, 0.5))
            else:
                material = glass
            spheres.append((center, 0.2, material))
    return parts + [table("[[objects]]", type="sphere", center=c, radius=r, material=m) for c, r, m in spheres]


def cornell() -> list[str]:
    """A closed room under one small lamp, with a glass and a rough metal sphere."""
    camera = dict(from_=[0, 1, 3.8], at=[0, 1, 0], fov=39)
    parts = head(512, 512, camera, method="path", samples=64, max_depth=12)
    parts += [
        table("[materials.white]", type="diffuse", color=[0.73, 0.73, 0.73]),
        table("[materials.red]", type="diffuse", color=[0.63, 0.065, 0.05]),
        table("[materials.green]", type="diffuse", color=[0.14, 0.45, 0.09]),
        table("[materials.lamp]", type="emissive", radiance=[17, 12, 4]),
        table("[materials.glass]", type="glass", ior=1.5),
        table("[materials.steel]", type="conductor", color=[1.0, 1.0, 1.0], roughness=0.3, compensate=False),
    ]
    quads = [
        ([-1, 0, 1], [2, 0, 0], [0, 0, -2], "white"),
        ([-1, 2, -1], [2, 0, 0], [0, 0, 2], "white"),
        ([-1, 0, -1], [2, 0, 0], [0, 2, 0], "white"),
        ([-1, 0, 1], [0, 0, -2], [0, 2, 0], "red"),
        ([1, 0, -1], [0, 0, 2], [0, 2, 0], "green"),
        ([-0.25, 1.99, -0.2], [0.5, 0, 0], [0, 0, 0.4], "lamp"),
    ]
    parts += [table("[[objects]]", type="quad", corner=c, u=u, v=v, material=m) for c, u, v, m in quads]
    spheres = [([0.45, 0.35, 0.35], 0.35, "glass"), ([-0.42, 0.4, -0.3], 0.4, "steel")]
    return parts + [table("[[objects]]", type="sphere", center=c, radius=r, material=m) for c, r, m in spheres]


def write_ply(path: Path, columns: dict[str, Array], triangles: Array | None = None) -> None:
    count = len(next(iter(columns.values())))
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n"
    header += "".join(f"property float {name}\n" for name in columns)
    body = np.stack(list(columns.values()), axis=1).astype("<f4").tobytes()
    if triangles is not None:
        header += f"element face {len(triangles)}\nproperty list uchar int vertex_indices\n"
        faces = np.zeros(len(triangles), dtype=[("n", "u1"), ("v", "<i4", 3)])
        faces["n"], faces["v"] = 3, triangles
        body += faces.tobytes()
    path.write_bytes((header + "end_header\n").encode() + body)


def knot_mesh(p: int, q: int, center: list[float], phase: float, rings: int, sides: int) -> tuple[Array, Array]:
    def unit(v: Array) -> Array:
        return v / np.linalg.norm(v, axis=-1, keepdims=True)

    t = np.linspace(0, 2 * np.pi, rings, endpoint=False)
    swing = 0.7 + 0.3 * np.cos(q * t)
    curve = np.stack([swing * np.cos(p * t + phase), swing * np.sin(p * t + phase), 0.35 * np.sin(q * t)], 1)
    tangent = unit(np.roll(curve, -1, 0) - np.roll(curve, 1, 0))
    side = unit(np.cross(tangent, [0, 0, 1]))
    s = np.linspace(0, 2 * np.pi, sides, endpoint=False)[None, :, None]
    radius = 0.11 + 0.012 * np.sin(120 * t)[:, None, None] * np.sin(7 * s)
    points = curve[:, None] + radius * (np.cos(s) * side[:, None] + np.sin(s) * np.cross(tangent, side)[:, None])
    a = np.arange(rings * sides).reshape(rings, sides)
    b, c, d = np.roll(a, -1, 1), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 0)
    triangles = np.concatenate([np.stack([a, b, c], -1), np.stack([a, c, d], -1)]).reshape(-1, 3)
    return points.reshape(-1, 3) + center, triangles


def sunny_sky() -> Array:
    """An equirectangular sky whose small sun gives most of the light."""
    theta = (np.arange(256) + 0.5)[:, None] / 256 * np.pi
    phi = ((np.arange(512) + 0.5)[None, :] / 512 - 0.5) * 2 * np.pi
    x, y, z = np.broadcast_arrays(np.sin(theta) * np.sin(phi), np.cos(theta), -np.sin(theta) * np.cos(phi))
    up = np.clip(y, 0, 1)[..., None]
    sky = 0.45 * ((1 - up) * [0.9, 0.9, 0.9] + up * [0.35, 0.55, 1.0])
    sun = np.array([0.5, 0.65, 0.572])
    cosine = (x * sun[0] + y * sun[1] + z * sun[2]) / np.linalg.norm(sun)
    return sky + np.exp((cosine - 1) * 1500)[..., None] * [620, 560, 470]


def knots(rng: np.random.Generator, folder: Path, rings: int, sides: int = 84) -> list[str]:
    """A million flat-shaded triangles under an environment map with a sun."""
    images.write_exr(folder / "sky.exr", sunny_sky())
    camera = dict(from_=[0.6, 2.3, 7.2], at=[0, 1.05, 0], fov=31)
    parts = head(960, 540, camera, method="path", samples=16, max_depth=8) + [table("[background]", image="sky.exr")]
    floor = dict(type="diffuse", color=[0.5, 0.5, 0.5])
    parts.append(table("[[objects]]", type="quad", corner=[-30, 0, 30], u=[60, 0, 0], v=[0, 0, -60], material=floor))
    materials = [
        dict(type="diffuse", color=[0.75, 0.25, 0.15]),
        dict(type="conductor", color=[1.0, 1.0, 1.0], roughness=0.3, compensate=False),
        dict(type="diffuse", color=[0.2, 0.45, 0.75]),
    ]
    for i, ((p, q), material) in enumerate(zip([(2, 5), (3, 7), (3, 4)], materials, strict=True)):
        points, triangles = knot_mesh(p, q, [2.3 * (i - 1), 1.14, 0], rng.uniform(0, 6), rings, sides)
        write_ply(folder / f"knot{i}.ply", dict(zip("xyz", points.T, strict=True)), triangles)
        parts.append(table("[[objects]]", type="mesh", file=f"knot{i}.ply", smooth=False, material=material))
    return parts


def particles(rng: np.random.Generator, folder: Path, count: int) -> list[str]:
    """A million spheres in a porous ball, Phong shaded with shadows."""
    points = rng.uniform(-1, 1, (count * 6, 3))
    porous = np.sum(np.sin(7 * points) * np.cos(7 * np.roll(points, 1, 1)), 1) > 0.15
    points = points[porous & (np.linalg.norm(points, axis=1) < 1)][:count]
    radii = rng.uniform(0.003, 0.006, len(points)) * (1e6 / count) ** (1 / 3)
    write_ply(folder / "particles.ply", {**dict(zip("xyz", points.T, strict=True)), "radius": radii})
    material = dict(type="phong", color=[0.85, 0.5, 0.2], specular=0.4, shininess=30)
    camera = dict(from_=[1.2, 0.9, 2.2], at=[0, 0, 0], fov=36)
    return head(1920, 1080, camera, method="phong", samples=1) + [
        table("[background]", color=[0.05, 0.06, 0.08]),
        table("[[lights]]", type="ambient", intensity=[0.2, 0.2, 0.2]),
        table("[[lights]]", type="directional", direction=[-0.2, -0.7, -0.7], intensity=[0.9, 0.9, 0.9]),
        table("[[objects]]", type="particles", file="particles.ply", material=material),
    ]


def crowd(rng: np.random.Generator, count: int) -> list[str]:
    """Instances of the first knot, on a grid that always fills the view."""
    side = int(np.ceil(np.sqrt(count)))
    places = [[2.5 * (i % side - (side - 1) / 2), 0, 2.5 * (i // side - (side - 1) / 2)] for i in range(count)]
    instances = [dict(translate=place, rotate=[0, rng.uniform(0, 360), 0]) for place in places]
    camera = dict(from_=[0, 2 * side, 3 * side + 2], at=[0, 1, 0], fov=31)
    return head(960, 540, camera, method="path", samples=16, max_depth=8) + [
        table("[background]", image="sky.exr"),
        table("[[objects]]", type="mesh", file="knot0.ply", smooth=False, translate=[2.3, 0, 0], instances=instances),
    ]


def lamps(rng: np.random.Generator, count: int) -> list[str]:
    """Balls on a floor, under small lamps that together always give the same light."""
    camera = dict(from_=[0, 3, 12], at=[0, 0, 0], fov=25)
    parts = head(960, 540, camera, method="path", samples=16, max_depth=4)
    parts.append(table("[[objects]]", type="plane", point=[0, 0, 0], normal=[0, 1, 0]))
    parts += [table("[[objects]]", type="sphere", center=[2 * x, 0.8, 0], radius=0.8) for x in range(-2, 3)]
    for _ in range(count):
        lamp = dict(type="emissive", radiance=rng.uniform(0.2, 1, 3) * 3e5 / count)
        center = rng.uniform([-12, 3.5, -12], [12, 5, 12])
        parts.append(table("[[objects]]", type="sphere", center=center, radius=0.02, material=lamp))
    return parts


def save(path: Path, parts: list[str]) -> None:
    path.write_text("\n".join(parts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seed", type=int, nargs="?", default=1)
    parser.add_argument("--scale", type=int, default=1, help="multiplies the triangles and the particles")
    args = parser.parse_args()
    folder = args.folder
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(args.seed)
    save(folder / "cover.toml", cover(rng))
    save(folder / "cornell.toml", cornell())
    save(folder / "knots.toml", knots(rng, folder, 2000 * args.scale))
    save(folder / "particles.toml", particles(rng, folder, 1_000_000 * args.scale))
    for count in (1, 10_000):
        save(folder / f"crowd-{count}.toml", crowd(rng, count))
    for count in (10, 10_000):
        save(folder / f"lamps-{count}.toml", lamps(rng, count))
