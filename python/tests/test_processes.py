"""Threads, signals, pickles and forks."""

import copy
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
import tsuya as ts
from support import CAMERA, OBJ, noise, same, two_nodes, wave

ENDLESS = {"size": 256, "samples": 2**20}


def varied_scene():
    scene = ts.Scene(ts.Background(image=noise(4, 8, 3)))
    scene.remove(scene.add(ts.Sphere()))
    scene.add(ts.load(two_nodes()).normalized(), name="pair").material.roughness = 0.2
    scene.add(ts.load(OBJ.encode()), ts.Diffuse("noise.ppm"), translate=(-1, 0, 0))
    scene.add(ts.Mesh(*wave(6)), ts.Mix([ts.Glass(), ts.Metal()]))
    scene.add(ts.PointLight((0, 3, 2), 5))
    return scene


def test_scenes_cameras_and_frames_pickle(monkeypatch):
    scene = varied_scene()
    frame = scene.render(CAMERA, samples=2, passes="z,id", tone_mapping="agx", backdrop="transparent")
    pickled = pickle.dumps((scene, scene.objects[0], CAMERA, frame))
    monkeypatch.chdir("..")
    twin, pair, camera, restored = pickle.loads(pickled)
    assert same(twin.render(camera, samples=2, tone_mapping="agx", backdrop="transparent"), frame)
    assert pair is twin.objects[0] and (pair.id, pair.name) == (2, "pair")
    assert same(restored, frame) and restored.camera == CAMERA
    assert np.array_equal(restored.passes["z"], frame.passes["z"])
    assert [restored.encode(kind) for kind in ("png", "npy")] == [frame.encode(kind) for kind in ("png", "npy")]
    assert same(copy.deepcopy(scene).render(CAMERA, samples=1), scene.render(CAMERA, samples=1))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_loads_edits_renders_and_encodes():
    scene = varied_scene()

    def work():
        scene.objects[0].pose[1, 3] = 0.5
        frames = scene.render(CAMERA, samples=2, denoise="builtin"), ts.render("pair.gltf", size=24)
        return [frame.encode("png") for frame in frames], scene.check(CAMERA).text, scene.explain(3, 3, CAMERA).text

    wanted, context = work(), multiprocessing.get_context("fork")
    scene.objects[0].pose[1, 3] = 0
    results = context.Queue()
    child = context.Process(target=lambda: results.put(work()), daemon=True)
    child.start()
    assert results.get(timeout=120) == wanted
    child.join()
    assert child.exitcode == 0


def test_threads_share_a_scene():
    scene = varied_scene()
    with ThreadPoolExecutor(3) as threads:
        frames = list(threads.map(lambda seed: scene.render(CAMERA, samples=2, seed=seed), range(6)))
    assert all(same(frame, scene.render(CAMERA, samples=2, seed=seed)) for seed, frame in enumerate(frames))


def test_another_thread_runs_during_a_render_and_ctrl_c_ends_that():
    # A shell starts its background jobs with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    scene, has_begun = varied_scene(), Event()
    before = scene.render(CAMERA, samples=1)
    with ThreadPoolExecutor(1) as threads, pytest.raises(KeyboardInterrupt):
        threads.submit(lambda: has_begun.wait(120) and os.kill(os.getpid(), signal.SIGINT))
        scene.render(CAMERA, progress=lambda _: has_begun.set(), **ENDLESS)
    assert same(scene.render(CAMERA, samples=1), before)


def test_progress_rises_and_is_drawn_only_where_it_is_wanted(capsys):
    shares = []
    frame = ts.render(ts.Sphere(), size=16, time_limit=0.3, progress=shares.append)
    assert shares == sorted(shares) and shares[0] >= 0 and shares[-1] == 1 and frame.samples >= 1
    ts.render(ts.Sphere(), size=16, time_limit=0.3)
    assert capsys.readouterr().err == ""
    ts.render(ts.Sphere(), size=16, time_limit=0.5, progress=True)
    assert "%" in capsys.readouterr().err


def test_a_render_goes_on_from_its_checkpoint():
    ts.render(ts.Sphere(), size=16, samples=2, checkpoint="a.ckpt")
    with pytest.warns(ts.RenderWarning, match="2 samples already"):
        ts.render(ts.Sphere(), size=16, samples=1, checkpoint="a.ckpt")
    assert same(
        ts.render(ts.Sphere(), size=16, samples=4, checkpoint="a.ckpt"), ts.render(ts.Sphere(), size=16, samples=4)
    )


def test_numpy_is_the_only_dependency():
    script = "import sys, numpy; old = {*sys.modules}; import tsuya; print(*{*sys.modules} - old)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, text=True).stdout.split()
    assert {name.split(".")[0] for name in modules} - {"numpy", *sys.stdlib_module_names} == {"tsuya"}
