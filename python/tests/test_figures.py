"""Atoms, fields and trajectories."""

import pickle
from pathlib import Path

import ase.build
import ase.io
import numpy as np
import pytest
import tsuya as ts
from support import run, same

WATER = ["O", "H", "H"], np.array([[0, 0, 0], [0.96, 0, 0], [-0.24, 0.93, 0]])
QUICK = {"size": 64, "method": "phong"}


def xyz(shift=0):
    lines = (f"{symbol} {x + shift} {y} {z} {x}\n" for symbol, (x, y, z) in zip(*WATER, strict=True))
    return "3\nProperties=species:S:1:pos:R:3:q:R:1\n" + "".join(lines)


def test_arrays_a_file_and_the_command_give_one_figure():
    Path("a.xyz").write_text(xyz())
    flags = "--draw sticks --draw surface,alpha=0.3:h. --color-by q --range=-1,1 --legend --width 6mm --method phong"
    run("render", "a.xyz", "-o", "a.png", *flags.split())
    keys = {"draw": ["sticks", "surface,alpha=0.3:h."], "color_by": "q", "range": (-1, 1), "legend": True}
    columns = {"q": WATER[1][:, 0]}
    for subject in "a.xyz", ts.Atoms(*WATER, columns=columns), ts.Atoms([8, 1, 1], WATER[1], columns=columns):
        frame = ts.render(pickle.loads(pickle.dumps(subject)), width="6mm", method="phong", **keys)
        assert frame.encode("png") == Path("a.png").read_bytes()
    assert same(ts.render(ts.load("a.xyz", **keys), width="6mm", method="phong"), frame)


def test_a_crystal_from_ase():
    salt = ase.build.bulk("NaCl", "rocksalt", a=5.64, cubic=True)
    ase.io.write("a.cif", salt)
    assert ts.check(salt, supercell=(2, 1, 1)).data["atoms"] == 16
    assert np.abs(ts.render(salt, **QUICK).linear - ts.render("a.cif", **QUICK).linear).max() < 0.01
    plain = ts.render(salt, **QUICK)
    salt.set_initial_charges([1, -1] * 4)
    assert not same(ts.render(salt, color_by="initial_charges", **QUICK), plain)


def test_atoms_keep_their_coordinates_in_a_scene():
    scene = ts.Scene()
    scene.add(ts.Atoms("Ar", [[10, 20, 30]]))
    assert np.allclose(scene.bounds.mean(axis=0), (10, 20, 30), atol=1e-3)


def test_a_volume_lies_where_its_spacing_and_origin_say():
    z, y, x = np.mgrid[:24, :20, :16]
    ball = 3 - np.sqrt((x - 8) ** 2 + (y - 9) ** 2 + (z / 2 - 6) ** 2)
    volume = ts.Volume(ball, spacing=(1, 1, 0.5), origin=(100, 0, 0))
    assert np.allclose(ts.load(volume, iso=0).bounds, [[105, 6, 3], [111, 12, 9]], atol=0.1)
    np.save("a.npy", ball.astype(np.float32))
    assert same(ts.render(ts.Volume(ball), iso=[0, 1], **QUICK), ts.render("a.npy", iso="0,1", **QUICK))


def test_frames_are_the_commands_and_make_its_movie():
    Path("a.xyz").write_text("".join(xyz(shift) for shift in range(5)))
    run("render", "a.xyz", "--frames", "1:5:2", "--size", 64, "--method", "phong", "--color-by", "q", "-o", "a.apng")
    with ts.Movie("b.apng") as movie:
        for frame in ts.render_frames("a.xyz", (1, None, 2), color_by="q", **QUICK):
            movie.add(frame)
    assert Path("a.apng").read_bytes() == Path("b.apng").read_bytes()
    with pytest.raises(ZeroDivisionError), ts.Movie("b.apng") as movie:
        movie.add(frame)
        raise ZeroDivisionError
    assert Path("a.apng").read_bytes() == Path("b.apng").read_bytes()


@pytest.mark.parametrize(
    "call, phrase",
    [
        (lambda: ts.Atoms(["O", "H"], WATER[1]), "`elements` has the shape"),
        (lambda: ts.Atoms("C\n1", WATER[1]), "`elements` has"),
        (lambda: ts.Atoms("C", [[0, 0, np.nan]]), "`positions` has NaN"),
        (lambda: ts.Atoms(*WATER, columns={"a:R:1": [1, 2, 3]}), "`columns` has the name"),
        (lambda: ts.Atoms(*WATER, lattice=(1, 0, 1)), "`lattice` spans no space"),
        (lambda: ts.Volume(np.zeros((4, 4))), "`values` has the shape"),
        (lambda: ts.render(ts.Atoms(*WATER), draw="sticks:chian A"), "`draw` can't be used: `chian`"),
        (lambda: ts.render(ts.Atoms(*WATER), width="3 miles"), "`width` is"),
    ],
)
def test_a_mistake_names_its_argument(call, phrase):
    with pytest.raises(ts.InvalidError, match=phrase):
        call()
