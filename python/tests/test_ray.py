"""The example for Ray, on a real cluster."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support import CHECKOUT, OBJ, STL

# Every Python that starts runs this. It notes which worker makes each folder.
WITNESS = """
import os, sys

def note(event, arguments):
    if event == "os.mkdir" and "views" in os.fsdecode(arguments[0]).split(os.sep)[-2:]:
        open(os.path.join(os.path.dirname(__file__), os.environ["WORKER"] + ".ran"), "w").close()

sys.addaudithook(note)
"""


def test_two_workers_share_the_models_and_a_second_run_tries_only_what_failed():
    models = {"a.obj": OBJ, "broken.glb": "glTF", "c.stl": STL, "d.obj": OBJ, "e.stl": STL, "f.obj": OBJ}
    for name, text in {**models, "sitecustomize.py": WITNESS}.items():
        Path(name).write_text(text)
    example = [sys.executable, CHECKOUT / "examples/ray_views.py", "views", *models, "--views=3", "--size=24"]
    command = [sys.executable, Path(__file__).with_name("cluster.py"), *example]
    subprocess.run(command, check=True, timeout=600, env={**os.environ, "PYTHONPATH": os.getcwd()})

    (status, first), (again, second) = json.loads(Path("runs.json").read_text())
    outcomes = dict(line.split("\t")[:2] for line in first.splitlines() if "\t" in line)
    assert (status, again) == (1, 1) and outcomes == dict.fromkeys(models, "done") | {"broken.glb": "damaged"}
    assert [line.split("\t")[0] for line in second.splitlines() if "\t" in line] == ["broken.glb"]
    assert sorted(path.name for path in Path().glob("*.ran")) == ["a.ran", "b.ran"]
    for folder in (Path("views", name) for name in models if name != "broken.glb"):
        frames = json.loads((folder / "transforms.json").read_text())["frames"]
        assert len(frames) == 3 and all((folder / frame["file_path"]).exists() for frame in frames)
