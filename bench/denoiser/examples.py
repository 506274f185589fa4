"""Make random scenes, and render each with few samples and with many: examples.py TSUYA FOLDER COUNT

Every shape, texture and sky is made here, so the network learns from nobody else's work.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Array = NDArray[Any]
Table = dict[str, Any]

SIDE = 96
# Each seed's film is taken at these counts. The last is what the network should make of all the others.
SAMPLES = ((1, 4, 16, 48), (2, 6, 16), (176,))
# The planes of each layer, in the order that the network takes them after the colour.
LAYERS = {"backdrop": 4, "shadow": 1, "guides": 10}


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(own)}" for key, own in value.items()) + "}"
    if isinstance(value, list | np.ndarray):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value.item() if isinstance(value, np.generic) else value)


def read_film(path: Path) -> Array:
    """From a checkpoint: the colour and alpha, and then LAYERS, as (19, H, W)."""
    data = path.read_bytes()
    length = int.from_bytes(data[12:16], "little")
    layout = json.loads(data[16 : 16 + length])[1]
    across, down = (side // 16 for side in layout["size"])
    tiles = np.frombuffer(data[16 + length : -8], "<f4").reshape(down * across, -1)[:, 2:]
    planes = tiles.reshape(down, across, -1, 16, 16).transpose(2, 0, 3, 1, 4).reshape(-1, 16 * down, 16 * across)
    parts, first = [planes[:4]], 4
    for name, count in LAYERS.items():
        is_kept = name in layout["layers"]
        parts.append(planes[first : first + count] if is_kept else np.zeros_like(planes[:count]))
        first += count * is_kept
    return np.concatenate(parts)


class Maker:
    def __init__(self, seed: int, folder: Path) -> None:
        self.random, self.folder, self.files = np.random.default_rng(seed), folder, 0
        # Two in five are mostly small lumps of glass or wax in a studio, which are the hardest.
        self.is_hard = seed % 5 < 2

    def chance(self, share: float) -> bool:
        return bool(self.random.random() < share)

    def spread(self, low: float, high: float) -> float:
        """Evenly in its logarithm."""
        return float(low * (high / low) ** self.random.random())

    def name(self, extension: str) -> Path:
        self.files += 1
        return self.folder / f"{self.files}.{extension}"

    def color(self, least: float = 0.02) -> Array:
        tint = self.random.random(3) ** self.random.choice([0.05, 0.5, 2.5])
        return np.asarray(least + (0.95 - least) * tint / tint.max() * self.random.random() ** 0.6)

    def cloud(self, side: int, fall: float) -> Array:
        """Noise from 0 to 1 whose spectrum falls with this power."""
        frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(side), np.fft.fftfreq(side))) + 1 / side
        noise = np.fft.ifft2(np.fft.fft2(self.random.normal(size=(side, side))) / frequency**fall).real
        return np.asarray(np.clip((noise - noise.mean()) / noise.std() * 0.25 + 0.5, 0, 1))

    def picture(self, ends: list[Array] | None = None) -> Table:
        """A texture of grain, lines and letters. With `ends` it has only the colours between those."""
        first, second = ends or [self.color() ** 0.45, self.color() ** 0.45]
        share = self.cloud(256, self.random.uniform(0.6, 2))[..., None] * self.random.choice([0, 0.3, 1])
        image = Image.fromarray((255 * (first + (second - first) * share)).astype(np.uint8))
        draw = ImageDraw.Draw(image)
        for _ in range(self.random.choice([0, 6, 40])):
            box, ink = self.random.integers(0, 256, 4).tolist(), second if ends else self.color() ** 0.45
            fill = tuple((255 * ink).astype(int).tolist())
            if self.chance(0.5):
                draw.line(box, fill, int(self.spread(1, 24)))
            else:
                draw.text(box[:2], f"{self.random.integers(1 << 20):X}", fill, font_size=self.spread(10, 60))
        image.save(path := self.name("png"))
        return {"file": path.name, "scale": self.spread(0.7, 4)}

    def material(self) -> Table:
        random, grey = self.random, [np.full(3, self.random.random() ** 2), np.full(3, self.random.random())]
        kind = random.choice(
            ["plastic", "metal", "glass", "pane", "wax", "matte"],
            p=[0.2, 0.14, 0.4, 0.04, 0.2, 0.02] if self.is_hard else [0.27, 0.17, 0.24, 0.14, 0.1, 0.08],
        )
        color: Any = self.picture() if self.chance(0.4) else self.color(random.choice([0.02, 0.02, 0.6]))
        roughness: Any = self.picture(grey) if self.chance(0.15) else random.choice([0, 0.08, 0.2, 0.35, 0.5, 0.8])
        own: Table = {"type": "principled", "color": color, "roughness": roughness}
        if kind == "metal":
            own |= {"metallic": 1, "color": color if self.chance(0.3) else self.color(0.4)}
            own |= {"anisotropy": 0.8} if self.chance(0.15) else {"iridescence": 1} if self.chance(0.1) else {}
        elif kind in ("glass", "pane"):
            own |= {"transmission": 1, "thin": bool(kind == "pane"), "roughness": 0 if self.chance(0.7) else roughness}
            own["color"] = 1 if self.chance(0.5) else color if self.chance(0.2) else self.color(0.3) ** 0.4
            if kind == "pane" and self.chance(0.55):
                own = {"type": "principled", "color": color, "alpha": random.uniform(0.2, 0.8)}
        elif kind == "wax":
            own = {
                "type": "subsurface",
                "color": self.color(0.2),
                "mean_free_path": self.color(0.3) * self.spread(0.04, 0.3),
            }
            own["roughness"] = random.uniform(0.1, 0.5)
        elif kind == "matte":
            own |= {"roughness": 0.9, "diffuse_transmission": random.choice([0, 0.5]), "sheen_color": self.color() / 2}
        elif self.chance(0.3):
            own |= (
                {"clearcoat": 1}
                if self.chance(0.7)
                else {"emission": self.picture(), "emission_strength": self.spread(0.3, 8)}
            )
        if kind in ("glass", "plastic") and self.chance(0.4 if self.is_hard else 0.2):
            own |= {
                "iridescence": 1,
                "iridescence_ior": random.uniform(1.3, 2),
                "iridescence_thickness": random.uniform(200, 800),
            }
        if self.chance(0.25):
            own["bump"] = self.picture(grey) | {"strength": self.spread(0.002, 0.03)}
        return own

    def mesh(self, points: Array) -> Table:
        """From a grid of points."""
        rows, columns, _ = points.shape
        uvs = np.stack(np.meshgrid(np.linspace(0, 2, columns), np.linspace(0, 1, rows)), -1)
        corners = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
        faces = np.hstack([np.full_like(corners, 4), corners + np.array([0, 1, columns + 1, columns])])
        header = f"ply\nformat binary_little_endian 1.0\nelement vertex {rows * columns}\n"
        header += "".join(f"property float {name}\n" for name in "xyzuv")
        header += f"element face {len(faces)}\nproperty list int int vertex_indices\nend_header\n"
        body = np.dstack([points, uvs]).astype("<f4").tobytes() + faces.astype("<i4").tobytes()
        (path := self.name("ply")).write_bytes(header.encode() + body)
        return {"type": "mesh", "file": path.name, "smooth": self.chance(0.9)}

    def turned(self, radii: Array, heights: Array, lumps: float) -> Table:
        turns = np.arange(65) % 64 * np.pi / 32
        swelling = 1 + lumps * (
            self.cloud(64, self.random.uniform(1.8, 3))[np.arange(len(radii)) % 64][:, np.arange(65) % 64] - 0.5
        )
        radius = radii[:, None] * swelling
        return self.mesh(np.stack([radius * np.cos(turns), heights[:, None] + 0 * turns, -radius * np.sin(turns)], -1))

    def shapes(self) -> list[Table]:
        """They stand on the origin, and are about 1 across. Each of them gets its own material."""
        random, along = self.random, np.linspace(0, 1, 40)
        kind = random.choice(
            ["lump", "vessel", "stems", "box", "ball", "beads"],
            p=[0.62, 0.2, 0.03, 0.03, 0.04, 0.08] if self.is_hard else [0.27, 0.3, 0.13, 0.12, 0.08, 0.1],
        )
        if kind == "lump":
            return [
                self.turned(
                    0.5 * np.sin(along * np.pi).round(6), 0.5 - 0.5 * np.cos(along * np.pi), self.spread(0.1, 1)
                )
            ]
        if kind == "vessel":
            radii = 0.36 + 0.12 * np.sin(along * random.uniform(2, 14) + random.uniform(0, 6))
            inner = (radii * random.uniform(0.8, 0.96))[:3:-1]
            heights = np.concatenate([[0], along, along[:3:-1], along[4:5]]) * 1.3
            vessel = self.turned(np.concatenate([[0], radii, inner, [0]]), heights, random.choice([0, 0, 0.1]))
            filling = {
                "type": "cylinder",
                "from": [0, 0.15, 0],
                "to": [0, random.uniform(0.6, 1.5), 0],
                "radius": self.spread(0.03, 0.19),
            }
            glass = {"material": {"type": "glass", "color": self.color(0.4) ** 0.3}} if self.chance(0.4) else {}
            return [vessel | glass, filling]
        if kind == "stems":
            rod = {"type": "cylinder", "from": [0, 0, 0], "to": [0, 1.3, 0], "radius": self.spread(0.003, 0.04)}
            return [rod | {"instances": [{"rotate": random.normal(0, 22, 3)} for _ in range(14)]}]
        if kind == "beads":
            places = random.random((60, 3)) - np.array([0.5, -0.1, 0.5])
            bead = {"type": "sphere", "center": [0, 0, 0], "radius": self.spread(0.03, 0.16)}
            return [bead | {"instances": [{"translate": place} for place in places]}]
        if kind == "box":
            size = np.array([self.spread(0.05, 0.7), self.spread(0.2, 1.2), self.spread(0.2, 0.7)])
            return [{"type": "box", "min": size * [-1, 0, -1], "max": size}]
        return [{"type": "sphere", "center": [0, 0.5, 0], "radius": 0.5}]

    def placed(self) -> list[Table]:
        place, size = self.random.normal(0, 0.65, 3) * [1, 0, 1], self.spread(0.6, 1.4)
        turn = [0, self.random.uniform(0, 360), 0]
        objects: list[Table] = [
            {"material": self.material(), "scale": size, "rotate": turn} | own for own in self.shapes()
        ]
        for own in objects:
            for copy in own.get("instances", [own]):
                copy["translate"] = place + copy.get("translate", 0) + np.array([0, 0.002, 0])
        return objects

    def sky(self) -> Table:
        radiance = np.exp((self.cloud(256, 1.4)[:128, :, None] - 0.7) * 5) * (0.4 + self.color())
        radiance[self.random.integers(10, 55), self.random.integers(256)] += self.spread(100, 20_000)
        (path := self.name("pfm")).write_bytes(b"PF\n256 128\n-1.0\n" + radiance[::-1].astype("<f4").tobytes())
        return {"image": path.name}

    def scene(self) -> Table:
        random = self.random
        objects = [own for _ in range(random.integers(2, 7)) for own in self.placed()]
        azimuth, elevation = random.uniform(0, 2 * np.pi), random.uniform(0.05, 0.7)
        eye = 5 * np.array([np.sin(azimuth), np.tan(elevation), np.cos(azimuth)])
        target = objects[0].get("instances", objects)[0]["translate"] * [1, 0, 1] + random.normal([0, 0.45, 0], 0.25)
        camera = {
            "from": eye,
            "at": target,
            "fov": self.spread(9 if self.is_hard else 3.5, 36),
            "aperture": 0.15 * self.chance(0.06),
        }
        render: Table = {"denoise": "builtin", "max_depth": 24}
        lights: list[Table] = []
        setting = random.choice(
            ["studio", "sky", "ground", "room", "cast"],
            p=[0.92, 0.08, 0, 0, 0] if self.is_hard else [0.56, 0.14, 0.1, 0.13, 0.07],
        )
        if setting in ("ground", "room"):
            objects.append(
                {
                    "type": "plane",
                    "point": [0, 0, 0],
                    "normal": [0, 1, 0],
                    "material": {"type": "principled", "color": self.picture()},
                }
            )
            background = self.sky() if self.chance(0.5) else {"daylight": {"elevation": random.uniform(20, 70)}}
            if self.chance(0.3):
                smoke = {"type": "boundary", "medium": {"scattering": self.spread(0.3, 3)}}
                objects.append(
                    {"type": "sphere", "center": target + np.array([0.3, 0.7, 0]), "radius": 0.8, "material": smoke}
                )
        else:
            studio = {"studio": random.choice(["soft", "dramatic", "outdoor", "flat"], p=[0.76, 0.1, 0.1, 0.04])}
            background = self.sky() if setting == "sky" else studio | {"rotation": np.degrees(azimuth)}
            if setting != "sky" or self.chance(0.6):
                backdrop = 0.88 if self.chance(0.55) else self.color(0) * random.choice([0.02, 1])
                background |= {"transparent": True} if self.chance(0.1) else {"backdrop": backdrop}
                background["floor"] = {"reach": self.spread(0.8, 3)}
        if setting == "room":
            radius, background = self.spread(0.1, 0.8), {"color": 0}
            lamp = {"type": "emissive", "radiance": self.color(0.5) * 9 / radius**2}
            objects.append(
                {
                    "type": "sphere",
                    "center": random.normal([0, 3.5, 0], [2, 0.3, 2]),
                    "radius": radius,
                    "material": lamp,
                }
            )
            objects.append(
                {
                    "type": "box",
                    "min": [-6, -1, -6],
                    "max": [6, 6, 6],
                    "material": {"type": "diffuse", "color": self.color(0.3) * 0.7},
                }
            )
            render["max_depth"] = 8
        elif setting == "cast":
            render |= {"method": "phong", "occlusion": self.spread(0.3, 1), "outlines": self.chance(0.4)}
        elif self.chance(0.12):
            lights.append({"type": "point", "position": random.normal([0, 2, 0], 0.8), "intensity": self.color()})
        image = {"width": SIDE, "height": SIDE, "filter": "box" if setting == "cast" or self.chance(0.1) else "tent"}
        return {
            "version": 1,
            "image": image,
            "render": render,
            "camera": camera,
            "background": background,
            "lights": lights,
            "objects": objects,
        }


def example(tsuya: str, number: int, output: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, films = Path(name), []
        scene = Maker(number, folder).scene()
        (folder / "a.toml").write_text("".join(f"{key} = {toml(value)}\n" for key, value in scene.items()))
        for seed, samples in ((seed, samples) for seed, counts in enumerate(SAMPLES) for samples in counts):
            flags = ["--samples", str(samples), "--seed", str(seed), "--shard", "1/1", "--checkpoint", f"{seed}.ckpt"]
            if (
                failure := subprocess.run([tsuya, "render", "a.toml", *flags], cwd=folder, capture_output=True)
            ).returncode:
                raise SystemExit(failure.stderr.decode())
            films.append(read_film(folder / f"{seed}.ckpt"))
    # A pooled sample is worth two.
    samples_worth = np.concatenate(SAMPLES[:-1]) * (2 if scene["image"]["filter"] == "tent" else 1)
    np.savez(output, films=np.stack(films), samples=samples_worth, transparent="transparent" in scene["background"])


if __name__ == "__main__":
    for seed in range(int(sys.argv[3])):
        if not (output := Path(sys.argv[2]) / f"{seed}.npz").exists():
            example(str(Path(sys.argv[1]).resolve()), seed, output)
