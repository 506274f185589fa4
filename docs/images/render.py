"""Renders the manual's pictures: bench/peer science docs/images/render.py TSUYA [GROUP...]

The groups are lessons, strips, models, figures and explain, which needs `rsvg-convert`. By default it renders them all.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import specimens
import strips
from PIL import Image, ImageDraw, ImageFont

IMAGES, TSUYA = Path(__file__).resolve().parent, Path(sys.argv[1]).resolve()
SCENES, FOLDER = IMAGES.parents[1] / "scenes", IMAGES.parents[1] / "target/pictures"
KNOT = f"{shlex.quote(str(SCENES / 'trefoil.ply'))} --smooth"
CAPTION_HEIGHT = 22


def tsuya(arguments: str) -> None:
    subprocess.run([TSUYA, *shlex.split(arguments)], check=True)


def render(arguments: str) -> Image.Image:
    tsuya(f"render {arguments} -o picture.png")
    return Image.open("picture.png").convert("RGB")


def captioned(caption: str, picture: Image.Image) -> Image.Image:
    whole = Image.new("RGB", (picture.width + 2, picture.height + CAPTION_HEIGHT), "white")
    whole.paste(picture, (1, 0))
    middle = (whole.width / 2, picture.height + CAPTION_HEIGHT / 2)
    ImageDraw.Draw(whole).text(middle, caption, "black", ImageFont.load_default(12), anchor="mm")
    return whole


def save(name: str, pictures: Iterable[Image.Image]) -> None:
    """Side by side."""
    row, left = list(pictures), 0
    whole = Image.new("RGB", (sum(picture.width for picture in row), row[0].height))
    for picture in row:
        whole.paste(picture, (left, 0))
        left += picture.width
    (IMAGES / name).parent.mkdir(exist_ok=True)
    whole.save(IMAGES / f"{name}.jpg", quality=85, optimize=True)


def lessons() -> None:
    for path in sorted(SCENES.glob("*.toml")):
        text = path.read_text()
        is_square = re.search(r"^width = (\d+)\nheight = \1$", text, re.MULTILINE)
        flags = "--size 320" if is_square else "--size 480x270"
        flags += "" if 'method = "phong"' in text else " --samples 128 --denoise builtin"
        save(f"lessons/{path.stem[3:]}", [render(f"{shlex.quote(str(path))} {flags}")])


def parameters() -> None:
    for name in strips.STRIPS:
        row = []
        for caption, scene in strips.cells(name):
            Path("strip.toml").write_text(scene)
            row.append(captioned(caption, render("strip.toml")))
        save(f"strips/{name}", row)


def models() -> None:
    def knots(size: int, *looks: str) -> list[Image.Image]:
        return [render(f"{KNOT} --size {size} --samples 48 {look}") for look in looks]

    studios = (f"--material gold --studio {name}" for name in ("soft", "dramatic", "outdoor", "flat"))
    save("studios", knots(240, *studios))
    colors, materials = ("white", "16181c", "b03030"), ("glass", "metal")
    save("backdrops", knots(170, *(f"--backdrop {color} --material {own}" for color in colors for own in materials)))
    save("inspecting", knots(320, "--wireframe", "--clip front --color e2634d") + knots(160, "--sheet"))
    names = "clay plastic ceramic metal gold glass wax jade marble".split()
    save("finishes", map(captioned, names, knots(110, *(f"--material {name}" for name in names))))
    tsuya(f"render {KNOT} --size 240 --passes normal,albedo -o picture.png -o pass-{{pass}}.png")
    passes = [Image.open(name).convert("RGB") for name in ("picture.png", "pass-normal.png", "pass-albedo.png")]
    save("passes", map(captioned, ("picture", "normal", "albedo"), passes))
    shutil.copy(specimens.DATA / "demo/1tii.pdb", ".")
    size = "--size 300 --samples 48"
    others = [
        render(f"1tii.pdb {size}"),
        render(f"{shlex.quote(str(SCENES / '27-iced-water.toml'))} --size 300 --denoise builtin"),
    ]
    save("gallery", knots(300, "--material gold", "--material glass --color 58b888") + others)


def figures() -> None:
    """By the commands of the page itself."""
    specimens.write()
    page = (IMAGES.parent / "figures.md").read_text().replace("\\\n", "")
    for line, name in re.findall(r"^tsuya (.* -o (\S+))\n```\n\n!", page, re.MULTILINE):
        tsuya(f"{line} --size {'320x240' if name.endswith('.gif') else '560x420'}")
        if name.endswith(".gif"):
            shutil.copy(name, IMAGES)
        else:
            save(Path(name).stem, [Image.open(name)])


def explain() -> None:
    tsuya(f"explain {shlex.quote(str(SCENES / '09-glass.toml'))} 87 127 --size 640x360 --svg rays.svg")
    subprocess.run(["rsvg-convert", "--width=720", "--output=rays.png", "rays.svg"], check=True)
    save("explain", [Image.open("rays.png")])


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    os.chdir(FOLDER)
    groups = {"lessons": lessons, "strips": parameters, "models": models, "figures": figures, "explain": explain}
    for group in sys.argv[2:] or groups:
        groups[group]()
