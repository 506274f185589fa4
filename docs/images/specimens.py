"""The inputs of the pictures in figures.md."""

import itertools
import os
import shutil
from pathlib import Path
from typing import Any

import gemmi
import numpy as np
from pymol import cmd

DATA = Path(os.environ["PYMOL_DATA"])
RANDOM = np.random.default_rng(1)
PEROVSKITE = """data_CaTiO3
_cell_length_a 5.380 _cell_length_b 5.442 _cell_length_c 7.640
_cell_angle_alpha 90 _cell_angle_beta 90 _cell_angle_gamma 90
_symmetry_space_group_name_H-M 'P b n m'
loop_ _atom_site_label _atom_site_fract_x _atom_site_fract_y _atom_site_fract_z
Ca 0.993 0.036 0.25 Ti 0 0.5 0 O1 0.071 0.484 0.25 O2 0.711 0.289 0.037
"""


def prediction() -> None:
    """Its confidence falls with the distance from its middle."""
    cmd.load(DATA / "demo/il2.pdb", "own")
    places = cmd.get_coords("own and name CA")
    far = np.linalg.norm(places - places.mean(axis=0), axis=1)
    for atom, value in zip(cmd.get_model("own and name CA").atom, 99 - 75 * (far / far.max()) ** 5, strict=True):
        cmd.alter(f"own and resi {atom.resi}", f"b = {value}")
    cmd.save("predicted.pdb", "own")


def impact() -> None:
    """Two Lennard-Jones clusters, by leapfrog steps."""
    sites = np.array([own for own in itertools.product(range(-6, 7), repeat=3) if sum(own) % 2 == 0]) * 0.785
    large, small = (sites[np.linalg.norm(sites, axis=1) < radius] for radius in (4.4, 2.6))
    places = np.vstack([large, small + (-9, 1.5, 0)])
    speeds = np.vstack([0 * large - (0.9, 0, 0), 0 * small + (4.4, 0, 0)]) + RANDOM.normal(0, 0.2, places.shape)
    with open("impact.lammpstrj", "w") as file:
        for step in range(480):
            if step % 40 == 0:
                file.write(f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{len(places)}\nITEM: BOX BOUNDS ff ff ff\n")
                file.write("-20 20\n" * 3 + "ITEM: ATOMS x y z c_ke\n")
                np.savetxt(file, np.column_stack([places, (speeds**2).sum(axis=1) / 2]), "%.3f")
            offsets = places[:, None] - places
            inverse = 1 / ((offsets**2).sum(axis=2) + 1e9 * np.eye(len(places)))
            speeds += 0.004 * np.einsum("ij,ijk->ik", 24 * inverse**4 * (2 * inverse**3 - 1), offsets)
            places += 0.004 * speeds


def orbital() -> None:
    """Hückel's, of Slater's p orbitals. Lengths are in bohr."""
    turns = np.arange(6) * np.pi / 3
    ring = np.column_stack([np.cos(turns), 0 * turns, np.sin(turns)])
    offsets = (np.indices((61,) * 3).transpose(1, 2, 3, 0) * 0.25 - 7.5)[..., None, :] - 2.63 * ring
    values = (np.sin(turns) * offsets[..., 1] * np.exp(-1.6 * np.linalg.norm(offsets, axis=-1))).sum(axis=-1)
    atoms = [f"{kind} 0 {x} {y} {z}" for kind, radius in ((6, 2.63), (1, 4.69)) for x, y, z in radius * ring]
    head = ["benzene", "", "12 -7.5 -7.5 -7.5", "61 0.25 0 0", "61 0 0.25 0", "61 0 0 0.25", *atoms]
    np.savetxt("orbital.cube", values.reshape(-1, 61), "%.5e", header="\n".join(head), comments="")


def blurred(values: Any, width: float) -> Any:
    squares = sum(np.meshgrid(*[np.fft.fftfreq(side) ** 2 for side in values.shape], indexing="ij"))
    return np.fft.ifftn(np.fft.fftn(values) * np.exp(-2 * (np.pi * width) ** 2 * squares)).real


def density() -> None:
    cmd.load(DATA / "demo/1tii.pdb", "toxin")
    places = cmd.get_coords("toxin and polymer")
    counts, _ = np.histogramdd(places - places.mean(axis=0), 130, [(-65, 65)] * 3)
    own, values = gemmi.Ccp4Map(), blurred(counts + RANDOM.normal(0, 0.02, counts.shape), 1.7).astype(np.float32)
    own.grid = gemmi.FloatGrid(values, gemmi.UnitCell(130, 130, 130, 90, 90, 90), gemmi.SpaceGroup("P 1"))
    own.update_ccp4_header()
    own.write_ccp4_map("toxin.mrc")


def survey() -> None:
    heights = sum(blurred(RANDOM.normal(size=(240, 240)), width) * width**2 / 6 for width in (3, 8, 20))
    x, y = np.indices((240, 240)) + RANDOM.uniform(-0.3, 0.3, (2, 240, 240))
    rows = np.dstack([x, y, 7 * heights, 7 * (heights - np.min(heights))]).reshape(-1, 4)
    np.savetxt("survey.xyz", rows, "%.2f", header="x y z height", comments="")


def write() -> None:
    """Into the current folder."""
    shutil.copy(DATA / "tut/1hpv.pdb", ".")
    Path("perovskite.cif").write_text(PEROVSKITE)
    cmd.fragment("trp")
    cmd.edit("trp and name C")
    cmd.attach("O", 4, 2)
    cmd.h_add("trp")
    cmd.save("tryptophan.sdf", "trp")
    for make in prediction, impact, orbital, density, survey:
        make()
