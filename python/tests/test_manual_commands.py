"""The manual's commands run as they stand, on small stand-ins for the files that they name."""

import json
import re
import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support import CHECKOUT, COMMAND, OBJ, two_nodes, write_ppm

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
# Pictures are tiny, nothing is downloaded or submitted, and the window's flags are only parsed.
SHELL = f"""
set -euo pipefail
tsuya() {{
  local real={shlex.quote(str(COMMAND))}
  case $1 in
    render) "$real" "$@" $([[ $* == *--cameras* ]] || echo --size 32) --samples 2 ;;
    farm) "$real" farm --print "${{@:2}}" ;;
    view) "$real" "$@" --help ;;
    *) "$real" "$@" ;;
  esac
}}
curl() {{ cat chair.zip; }}
"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(page):
    """Those that build or install are run by CI itself, and the example for Ray has a test of its own."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if not line.startswith(("cargo ", "pip ", "RAY_"))]


def write_models():
    gltf = json.loads(Path(two_nodes()).read_text())
    Path("keys.bin").write_bytes(np.array([0, 2, -1.5, 0, 0, -1.5, 1, 0], "<f4").tobytes())
    gltf["buffers"].append({"uri": "keys.bin", "byteLength": 32})
    gltf["bufferViews"].append({"buffer": 1, "byteLength": 32})
    keys = {"bufferView": 1, "componentType": 5126, "count": 2}
    gltf["accessors"] += [{**keys, "type": "SCALAR", "min": [0], "max": [2]}, {**keys, "type": "VEC3", "byteOffset": 8}]
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    gltf["animations"] = [{"name": "Run", "samplers": [{"input": 2, "output": 3}], "channels": [channel]}]
    for name in "model chair vase engine fox".split():
        Path(f"{name}.glb").write_text(json.dumps(gltf))
    for name in "models/a.glb models/b.glb parts/a.stl part.stl uploads/a upload scan.ply".split():
        Path(name).parent.mkdir(exist_ok=True)
        if name.endswith(".glb"):
            shutil.copy("model.glb", name)
            for own in "keys.bin", "square.bin", "noise.ppm":
                shutil.copy(own, "models")
        else:
            shutil.copy(CHECKOUT / "scenes/prism.ply", name)
    with zipfile.ZipFile("chair.zip", "w") as archive:
        archive.writestr("chair.obj", OBJ)
    shutil.copy(CHECKOUT / "tests/exchange/ramp.laz", "survey.laz")
    shutil.copy(CHECKOUT / "scenes/spiral.ply", "capture.spz")
    shutil.copy(CHECKOUT / "scenes/07-diffuse.toml", "city.toml")
    Path("sparse/0").mkdir(parents=True)
    Path("sparse/0/cameras.txt").write_text("1 SIMPLE_PINHOLE 32 32 30 16 16\n")
    Path("sparse/0/images.txt").write_text("1 1 0 0 0 0 0 9 1 a.png\n\n")
    for name in "mine.ppm", "reference.ppm":
        write_ppm(name, np.full((8, 8, 3), 90, np.uint8))


def write_science():
    backbone = [(name, at // 3 + 1, 1.25 * at, 0.8 * (at % 2)) for at, name in enumerate(["N", "CA", "C"] * 10)]
    line = "{:6}{:5}  {:3} {} A{:4}    {:8.3f}{:8.3f}{:8.3f}  1.00 80.00           {}\n".format
    atoms = [line("ATOM", at, name, "GLY", own, x, y, 0, name[0]) for at, (name, own, x, y) in enumerate(backbone)]
    ligand = [line("HETATM", 40 + at, f"C{at}", "LIG", 99, 9 + 1.5 * at, 4, 0, "C") for at in range(8)]
    for name in "protein.cif", "1hpv.pdb", "predicted.pdb":
        Path(name).write_text("".join(atoms + ligand) + "END\n")
    rows = (
        f"{own:5}GLY  {name:>5}{at:5}{x / 10:8.3f}{y / 10:8.3f}   0.000\n"
        for at, (name, own, x, y) in enumerate(backbone)
    )
    Path("start.gro").write_text(f"chain\n30\n{''.join(rows)}6 6 6\n")
    shutil.copy(CHECKOUT / "tests/frames/ramp.xtc", "run.xtc")
    places = "0 0 0\n.5 .5 .5\n0 .5 .5\n.5 0 .5\n.5 .5 0\n"
    Path("POSCAR").write_text(f"CaTiO3\n3.8\n1 0 0\n0 1 0\n0 0 1\nCa Ti O\n1 1 3\nDirect\n{places}")
    shutil.copy("POSCAR", "perovskite.cif")
    head = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS ff ff ff\n" + "-9 9\n" * 3
    Path("impact.lammpstrj").write_text(f"{head}ITEM: ATOMS x y z c_ke\n0 0 0 1\n" * 2)
    offsets = np.indices((12, 12, 12)) - 5.5
    values = offsets[0] * np.exp(-0.5 * (offsets**2).sum(axis=0))
    head = "p\n\n0 0 0 0\n12 1 0 0\n12 0 1 0\n12 0 0 1"
    for name in "orbital.cube", "toxin.mrc":
        np.savetxt(name, values.reshape(-1, 6), "%.5e", header=head, comments="")
    np.savetxt("survey.xyz", np.random.default_rng(0).random((30, 4)) * 9, "%.2f", header="x y z height", comments="")
    Path("tryptophan.sdf").write_text("2\n\nN 0 0 0\nO 1.2 0 0\n")


@pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_of_a_page(page):
    write_models()
    write_science()
    for name in "scenes", "examples":
        shutil.copytree(CHECKOUT / name, name)
    before = set(Path().rglob("*"))
    done = subprocess.run(["bash", "-xc", SHELL + "\n".join(commands(page))], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-1500:]
    assert set(Path().rglob("*")) > before
    # Those of python.md run in test_manual.py, and the others read what their page's commands wrote.
    for example in blocks(page, "python"):
        names = {}
        exec(example, names)
        assert len(names.get("points", names.get("masks", []))) > 0
