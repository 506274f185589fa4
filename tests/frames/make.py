"""Writes the trajectories in this folder with MDTraj: bench/peer science tests/frames/make.py"""

from pathlib import Path

import mdtraj
import numpy as np

# In nanometres. Ten clusters of three atoms, which XTC packs as runs, move along x by 1 Å a frame.
atom, frame = np.arange(30), np.arange(3)[:, None]
places = np.stack(np.broadcast_arrays(atom // 3 * 0.5 + frame * 0.1, atom % 3 * 0.1, atom // 3 % 2 * 0.3), axis=-1)
for name in "ramp.xtc", "ramp.dcd":
    own = mdtraj.Trajectory(places, None, unitcell_lengths=np.full((3, 3), 6.0), unitcell_angles=np.full((3, 3), 90.0))
    own.save(Path(__file__).with_name(name))
