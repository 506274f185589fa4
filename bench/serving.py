"""Run 200 good and bad inputs as one batch, as a preview service would: serving.py TSUYA [FLAG...]

It prints the number of lines, the longest time between two of them, and the most memory that all of tsuya's processes
held together, which it reads from Linux's /proc. It exits with 1 if any of those misses its target.
"""

import gzip
import json
import math
import random
import struct
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from collections import Counter
from pathlib import Path

INPUTS, SECONDS, MEGABYTES = 200, 6.0, 600.0
FLAGS = ["--deadline", "5", "--max-memory", "512M", "--json-errors", "--size", "256", "-o", "out/{stem}.png"]
TRIANGLE = b"v 0 0 0\nv 1 0 0\nv 0 0 1\nvt 0 0\n"
SCENE = b"version = 1\ncamera = { from = [0, 0, 0.5], at = [0.3, 0.1, 0] }\n"
BALL = b"[[objects]]\ntype = 'sphere'\ncenter = [0, 0, 0]\nradius = 1\n"


def terrain(side: int, kind: str) -> bytes:
    """A wavy sheet of 2 (side - 1)² triangles."""
    points = [
        (x, math.sin(9 * x / side) * math.cos(7 * z / side) * side / 6, z) for z in range(side) for x in range(side)
    ]
    corners = [z * side + x for z in range(side - 1) for x in range(side - 1)]
    faces = [face for at in corners for face in ((at, at + side, at + 1), (at + 1, at + side, at + side + 1))]
    if kind == "obj":
        lines = [f"v {x} {y:.4f} {z}" for x, y, z in points] + [f"f {a + 1} {b + 1} {c + 1}" for a, b, c in faces]
        return "\n".join(lines).encode()
    if kind == "stl":
        facets = [struct.pack("<12x9f2x", *points[a], *points[b], *points[c]) for a, b, c in faces]
        return struct.pack("<80xI", len(faces)) + b"".join(facets)
    vertices = b"".join(struct.pack("<3f", *point) for point in points)
    if kind == "ply":
        return (
            ply_header(len(points), len(faces)) + vertices + b"".join(struct.pack("<B3i", 3, *face) for face in faces)
        )
    return glb(vertices, b"".join(struct.pack("<3I", *face) for face in faces))


def ply_header(points: int, faces: int) -> bytes:
    lines = ["ply", "format binary_little_endian 1.0", f"element vertex {points}"]
    lines += [f"property float {axis}" for axis in "xyz"]
    lines += [f"element face {faces}", "property list uchar int vertex_indices", "end_header\n"]
    return "\n".join(lines).encode()


def glb(vertices: bytes, indices: bytes) -> bytes:
    root = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "type": "VEC3", "componentType": 5126, "count": len(vertices) // 12},
            {"bufferView": 1, "type": "SCALAR", "componentType": 5125, "count": len(indices) // 4},
        ],
        "bufferViews": [{"byteLength": len(vertices)}, {"byteOffset": len(vertices), "byteLength": len(indices)}],
        "buffers": [{"byteLength": len(vertices + indices)}],
    }
    text = json.dumps(root).encode()
    chunks = [(text + b" " * (-len(text) % 4), b"JSON"), (vertices + indices, b"BIN\0")]
    body = b"".join(struct.pack("<I", len(data)) + name + data for data, name in chunks)
    return b"glTF" + struct.pack("<2I", 2, 12 + len(body)) + body


def png(side: int) -> bytes:
    packer, row = zlib.compressobj(1), bytes(1 + 3 * side)
    pixels = b"".join(packer.compress(row) for _ in range(side)) + packer.flush()
    chunks = [b"IHDR" + struct.pack(">2I5B", side, side, 8, 2, 0, 0, 0), b"IDAT" + pixels, b"IEND"]
    framed = [struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def make_inputs(folder: Path) -> list[str]:
    names: list[str] = []
    chance = random.Random(1)

    def add(sort: str, extension: str, data: bytes, size: int = 0) -> None:
        """A file with a `size` has a hole after its data, which takes no room on the disk."""
        names.append(f"{sort}-{len(names)}{extension}")
        with open(folder / names[-1], "wb") as file:
            file.write(data)
            file.truncate(size or len(data))

    (folder / "wide.png").write_bytes(png(14_000))
    (folder / "wide.mtl").write_text("newmtl wide\nmap_Kd wide.png\n")
    bomb = gzip.compress(b"\n" * (80 << 20))
    for _ in range(3):
        add("huge", ".obj", b"mtllib wide.mtl\nusemtl wide\n" + TRIANGLE + b"f 1/1 2/1 3/1\n")
        add("huge", ".obj.gz", bomb)
        add("huge", ".stl", struct.pack("<80xI", 40_000_000), 84 + 50 * 40_000_000)
        add("huge", ".ply", ply_header(30_000_000, 0), len(ply_header(30_000_000, 0)) + 12 * 30_000_000)
        add("huge", ".toml", SCENE + BALL + b"instances = [" + b"{}," * 7_000_000 + b"]")
    add("huge", ".obj", TRIANGLE + b"f 1 2 3\n" * 12_000_000)
    add("slow", ".obj", TRIANGLE + b"f 1 2 3\n" * 1_000_000)
    add("slow", ".obj", TRIANGLE + b"f 1 2 3\n" * 20_000)
    add("slow", ".toml", SCENE + b"render.samples = 1000000\nbackground.color = 1\n" + BALL)
    add("slow", ".toml", SCENE + b"render.max_depth = 400\n" + BALL + b"material = { type = 'metal', color = 1 }")
    kinds = ["obj", "stl", "ply", "glb"]
    while len(names) < INPUTS:
        kind, other = chance.sample(kinds, 2)
        data = terrain(chance.randrange(4, 100), kind)
        match len(names) % 6:
            case 0 | 1:
                add("cut", f".{kind}", data[: chance.randrange(len(data))])
            case 2:
                add("misnamed", chance.choice(["", ".bin", f".{other}"]), data)
            case _:
                add("good", f".{kind}", data)
    chance.shuffle(names)
    return names


def resident(process: int) -> float:
    """In megabytes, with its children."""
    try:
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
        own = Path(f"/proc/{process}/status").read_text().partition("VmRSS:")[2].split()[0]
    except (OSError, IndexError):
        return 0.0
    return int(own) * 1024e-6 + sum(resident(int(child)) for child in children)


def run(command: list[str], folder: Path) -> bool:
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    memory = [0.0]

    def measure() -> None:
        while process.poll() is None:
            memory.append(resident(process.pid))
            time.sleep(0.005)

    threading.Thread(target=measure).start()
    times: list[tuple[float, str]] = []
    outcomes: Counter[str] = Counter()
    last = time.perf_counter()
    for line in process.stdout or []:
        report, now = json.loads(line), time.perf_counter()
        times.append((now - last, report["input"]))
        outcomes[f"{report['input'].split('-')[0]}: {report.get('error', {}).get('kind', 'done')}"] += 1
        last = now
    process.wait()
    longest, slowest = max(times)
    figures = {"lines": len(times), "longest seconds": round(longest, 2), "peak MB": round(max(memory))}
    print(json.dumps({**figures, "slowest": slowest, "outcomes": dict(sorted(outcomes.items()))}, indent=1))
    return len(times) == INPUTS and longest <= SECONDS and max(memory) < MEGABYTES


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        inputs = make_inputs(Path(scratch))
        has_passed = run([str(Path(sys.argv[1]).resolve()), "render", *inputs, *FLAGS, *sys.argv[2:]], Path(scratch))
    sys.exit(0 if has_passed else 1)
