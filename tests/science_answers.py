"""Writes what PyMOL, MDTraj and gemmi find in the corpus, for `crates/formats/tests/science.rs` to compare with.

bench/peer science tests/science_answers.py CORPUS FOLDER
"""

import json
import sys
from pathlib import Path

import gemmi
import mdtraj
import numpy as np
from pymol import cmd

CORPUS, FOLDER = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
SELECTIONS = {
    "science/1bcu.pdb": [
        "polymer",
        "organic",
        "solvent",
        "hetatm and not solvent",
        "chain H+L",
        "resi 60-62",
        "resi 60A+60B+184",
        "chain L and resi 1A-3",
        "resn TRP+TYR and sidechain",
        "backbone",
        "name C*",
        "name CA+CB and resn ALA",
        "elem S",
        "b > 40",
        "b < 15 and not name N+O",
        "ss H",
        "ss S and name CA",
        "byres polymer within 5 of resn PRL",
        "resn PRL around 4",
        "resn PRL expand 6",
        "polymer beyond 20 of organic",
        "solvent near_to 3 of chain I",
        "not chain H or resn GLY and name CA",
        "neighbor elem S",
        "(resi 195 and name OG) extend 3",
        "bychain resn TYS",
        "bycalpha (chain H and resi 100-110)",
        "H/57/",
        "/m//H/HIS/NE2+ND1",
        "id 100-120+500",
    ],
    "science/1d66.pdb": [
        "polymer.nucleic",
        "polymer.nucleic and backbone",
        "polymer.protein within 3.5 of polymer.nucleic",
        "inorganic",
        "metals",
        "guide",
        "name C1'+O3'",
        "bymolecule (chain D and resi 3)",
    ],
    "molecule/4hhb.cif": [
        "byres polymer within 5 of resn HEM",
        "resn HEM and not elem C",
        "segi E",
        "q < 1 or elem Fe",
    ],
}
cases = []


def add(kind, file, keys, **answer):
    answer = {key: np.asarray(value).tolist() for key, value in answer.items()}
    cases.append({"kind": kind, "file": str(CORPUS / file), "keys": keys, **answer})


def filling(selection="all"):
    return {"draw": f"space-filling:{selection}", "cell": "false"}


def load(file):
    cmd.reinitialize()
    cmd.set("pdb_insure_orthogonal", 0)
    cmd.load(str(CORPUS / file), "m")


for file, selections in SELECTIONS.items():
    load(file)
    for selection in selections:
        add("selection", file, filling(selection), points=cmd.get_coords(selection))

# The areas of the triangles that PyMOL 3.1 exports for a polymer, with `surface_quality` 2. That takes minutes, so they
# are written here. At its default quality, PyMOL's triangles cut off 4% to 7% of this.
AREAS = {
    "science/1bcu.pdb": 12167,
    "science/1d66.pdb": 11771,
    "science/predicted.pdb": 5838,
    "molecule/4hhb.cif": 25870,
}
for file, area in AREAS.items():
    add("surface", file, {"draw": "surface:polymer"}, area=area)

# These copies have no records of helices and sheets.
for file in "science/1bcu.pdb", "science/1d66.pdb", "science/1RB8.pdb", "science/predicted.pdb", "science/md.gro":
    bare = FOLDER / Path(file).name
    lines = (CORPUS / file).read_text().splitlines(keepends=True)
    bare.write_text("".join(line for line in lines if not line.startswith(("HELIX", "SHEET"))))
    frame = mdtraj.load(bare)
    letters = mdtraj.compute_dssp(frame)[0]
    carbons = frame.top.select("protein and name CA")
    for ours, theirs in ("H", "H"), ("S", "E"), ("L", "C"):
        own = [at for at in carbons if letters[frame.top.atom(at).residue.index] == theirs]
        add("structure", bare, filling(f"protein and name CA and ss {ours}"), points=10 * frame.xyz[0, own])

for topology, file in ("ala3.pdb", "ala3.dcd"), ("md.gro", "md.xtc"), ("md.gro", "md.gro"):
    frames = mdtraj.load(CORPUS / "science" / file, top=CORPUS / "science" / topology)
    for at in sorted({0, len(frames) // 2, len(frames) - 1}):
        trajectory = str(CORPUS / "science" / file)
        add("frame", f"science/{topology}", filling(), trajectory=trajectory, frame=at + 1, points=10 * frames.xyz[at])

for file in "science/1544173.cif", "science/Fe2O3_mp-715572_conventional_standard.cif":
    crystal = gemmi.read_small_structure(str(CORPUS / file))
    sites = [site.orth(crystal.cell).tolist() for site in crystal.get_all_unit_cell_sites()]
    add("cell", file, filling(), points=sites, edges=np.array(crystal.cell.orth.mat.tolist()).T)

# A crystal of three sites in each of some space groups, which the file only names.
for name in "P 21/c", "C 2/m", "P n m a", "I 41/a m d:2", "R -3 c:H", "P 63/m m c", "F d -3 m:1", "I a -3 d":
    group, crystal = gemmi.SpaceGroup(name), FOLDER / f"{len(cases)}.cif"
    sides = {"monoclinic": (21, 23, 25), "orthorhombic": (21, 23, 25), "cubic": (41, 41, 41)}
    angles = {"monoclinic": (90, 104, 90), "trigonal": (90, 90, 120), "hexagonal": (90, 90, 120)}
    numbers = *sides.get(group.crystal_system_str(), (31, 31, 35)), *angles.get(group.crystal_system_str(), (90,) * 3)
    fields = "length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"
    crystal.write_text(
        f"data_a\n_symmetry_space_group_name_H-M '{name}'\n"
        + "".join(f"_cell_{field} {number}\n" for field, number in zip(fields, numbers, strict=True))
        + "loop_\n_atom_site_label\n_atom_site_fract_x\n_atom_site_fract_y\n_atom_site_fract_z\n"
        + "Mg1 0 0 0\nSi1 0.25 0.25 0.25\nO1 0.113 0.371 0.043\n"
    )
    own = gemmi.read_small_structure(str(crystal))
    sites = [site.orth(own.cell).tolist() for site in own.get_all_unit_cell_sites()]
    add("cell", crystal, filling(), points=sites, edges=np.array(own.cell.orth.mat.tolist()).T)

for file in "science/1RB8.pdb", "science/1d66.pdb", "molecule/4hhb.cif":
    whole = gemmi.read_structure(str(CORPUS / file))
    whole.setup_entities()
    model = gemmi.make_assembly(whole.assemblies[0], whole[0], gemmi.HowToNameCopiedChain.Dup)
    add("assembly", file, filling() | {"assembly": "1"}, points=[own.atom.pos.tolist() for own in model.all()])

(FOLDER / "answers.json").write_text(json.dumps(cases))
