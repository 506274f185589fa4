"""Draw a 512x512 preview with F3D's software rasteriser (Debian: libosmesa6): peer_f3d.py MODEL OUT.png."""

import sys

import f3d

if __name__ == "__main__":
    engine = f3d.Engine.create_osmesa()
    engine.window.size = (512, 512)
    engine.options.update({"render.effect.ambient_occlusion": True, "render.effect.tone_mapping": True})
    engine.scene.add(sys.argv[1])
    engine.window.render_to_image().save(sys.argv[2])
