"""Render a pbrt scene with Mitsuba 3. It takes the arguments of the other peers, and needs --size and --samples."""

import tempfile
from pathlib import Path

import pbrt_for_mitsuba
import peer_mitsuba
import scenes

if __name__ == "__main__":
    args = scenes.arguments()
    with tempfile.TemporaryDirectory() as scratch:
        description = pbrt_for_mitsuba.describe(args.scene, Path(scratch))
        width, height = map(int, args.size.split("x"))
        description["sensor"] |= {
            "film": {"type": "hdrfilm", "width": width, "height": height, "filter": {"type": "box"}},
            "sampler": {"type": "ldsampler", "sample_count": args.samples},
        }
        scenes.report(args, peer_mitsuba.timed(description, args.seed))
