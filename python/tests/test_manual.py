"""The examples of python.md run as they stand."""

import json
import re
from pathlib import Path

import pytest
from support import CHECKOUT, OBJ, STL

EXAMPLES = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/python.md").read_text(), re.DOTALL)


def run_example(marker):
    """With smaller pictures."""
    [example] = [own for own in EXAMPLES if marker in own]
    names = {}
    exec(re.sub(r"size=(\d+|\(\d+, \d+\))", "size=48", example), names)
    return names


def test_the_first_example():
    Path("helmet.glb").write_text(OBJ)
    assert run_example("helmet.webp")["frame"].rgba8.shape == (48, 48, 4) and Path("helmet.webp").exists()


def test_the_notebook_loop():
    frames = run_example("# A notebook loop")["frames"]
    assert len({frame.rgba8.tobytes() for frame in frames}) == len(frames) > 1


def test_the_data_set(capsys):
    Path("models").mkdir()
    for name, text in {"a.obj": OBJ, "b.stl": STL, "broken.glb": "glTF"}.items():
        Path("models", name).write_text(text)
    run_example("# Eight views")
    assert "broken.glb" in capsys.readouterr().out
    for folder in Path("views/a.obj"), Path("views/b.stl"):
        frames = json.loads((folder / "transforms.json").read_text())["frames"]
        assert len(frames) == 8 and all((folder / frame["file_path"]).exists() for frame in frames)


def test_the_figures():
    Path("run.xyz").write_text("".join(f"1\n\nAr {x} 0 0\n" for x in range(3)))
    run_example("# Figures from arrays")
    assert all(Path(name).stat().st_size > 200 for name in ("water.png", "orbital.png", "run.gif"))


def test_the_cluttered_scene():
    run_example("# A cluttered scene")
    poses = json.loads(Path("bop/train/000000/scene_gt.json").read_text())
    assert [len(own) for own in poses.values()] == [12] * 4 and len(list(Path("bop").glob("**/mask_visib/*"))) == 48
    assert len(json.loads(Path("bop/coco.json").read_text())["images"]) == 4


@pytest.mark.parametrize("example", EXAMPLES)
def test_every_example_is_python(example):
    assert compile(example, "python.md", "exec").co_names
