"""Write the binary files beside this one with other programs' libraries: usd-core, laspy with lazrs, and pye57."""

import laspy
import numpy as np
import pye57
from pxr import Sdf

Sdf.Layer.FindOrOpen("stage.usda").Export("stage.usdc")

# A ramp of 12 by 12 points at map coordinates. Its west half is red, and its east half green.
column, row = np.indices((12, 12)).reshape(2, -1)
x, y, z = column * 0.25 + 500_000, row * 0.25 + 5_000_000, row * 0.125 + 100
red, green = np.where(column < 6, 255, 0), np.where(column < 6, 0, 255)

for name, version, point_format, white in (
    ("ramp.las", "1.2", 2, 1),
    ("ramp.laz", "1.4", 7, 257),
    ("bare.laz", "1.2", 1, 0),
):
    header = laspy.LasHeader(version=version, point_format=point_format)
    header.scales, header.offsets = [0.001] * 3, [500_000, 5_000_000, 0]
    file = laspy.LasData(header)
    file.x, file.y, file.z, file.intensity = x, y, z, 1000 - 80 * column
    if white:
        file.red, file.green = red * white, green * white
    file.write(name)

with pye57.E57("ramp.e57", mode="w") as file:
    for half in column < 6, column >= 6:
        origin = np.array([x[half][0], y[0], z[0]])
        # Each scan is turned half way around.
        own = dict(
            cartesianX=origin[0] - x, cartesianY=origin[1] - y, cartesianZ=z - origin[2], intensity=1 - column / 12
        )
        own |= dict(colorRed=red, colorGreen=green, colorBlue=0 * red)
        file.write_scan_raw(
            {key: values[half] for key, values in own.items()}, rotation=np.array([0.0, 0, 0, 1]), translation=origin
        )
