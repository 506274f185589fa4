"""Arrays of any type and stride are taken, and a wrong value raises an error that names its argument."""

import pickle
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tsuya as ts
from support import CAMERA, FACES, OBJ, VERTICES, noise, same, write_ppm


class Tensor:
    """As PyTorch's, it is no array while it needs a gradient."""

    def __init__(self, values, is_detached=False):
        self.values, self.is_detached = values, is_detached

    def detach(self):
        return Tensor(self.values, True)

    def __array__(self, dtype=None, copy=None):
        if not self.is_detached:
            raise RuntimeError("it needs a gradient")
        return self.values


def figure(subject, **options):
    return ts.render(subject, size=16, method="phong", **options)


@pytest.mark.parametrize(
    "form",
    [
        *(lambda values, kind=kind: values.astype(kind) for kind in ("f2", "f8", ">f4", "i1", "u2", ">i8", "u8")),
        np.asfortranarray,
        lambda values: np.repeat(values[::-1], 2, axis=1)[::-1, ::2],
        np.ndarray.tolist,
        Tensor,
    ],
)
def test_any_form_of_array_gives_the_same_mesh(form):
    assert same(figure(ts.Mesh(form(VERTICES), form(FACES))), figure(ts.Mesh(VERTICES, FACES)))


def test_bytes_are_srgb_and_floats_are_linear():
    def shown(colors):
        scene = ts.Scene(ts.Background())
        scene.add(ts.Points([[0, 0, 0]], colors=colors, radius=1), ts.Emissive(1))
        return scene.render(CAMERA, samples=1).rgba8[12, 16, :3].tolist()

    assert shown(np.array([[226, 99, 77]], np.uint8)) == shown([[226, 99, 77, 255]]) == [226, 99, 77]
    assert shown(np.array([[226, 99, 77]], np.uint16) * 257) == [226, 99, 77]
    assert shown([[0.5, 0, 1]]) == [188, 0, 255]
    assert shown([[1, 0, 0]]) == [255, 0, 0]


def test_a_texture_from_an_array_is_that_from_its_file():
    def textured(image):
        scene = ts.Scene()
        scene.add(ts.Quad((-1, -1, 0), (2, 0, 0), (0, 2, 0)), ts.Principled(image, roughness=image))
        return scene.render(CAMERA, samples=2)

    pixels = noise(3, 5, 3)
    wanted = textured(write_ppm("a.ppm", pixels))
    assert same(textured(pixels), wanted) and same(textured(pixels.astype(int)), wanted)
    assert np.allclose(textured(pixels.astype(np.uint16) * 257).linear, wanted.linear, atol=1e-3)
    assert np.allclose(textured(pixels / 255).linear, textured(ts.Texture(pixels, srgb=False)).linear, atol=1e-3)
    assert same(textured(pixels[..., 0]), textured(pixels[..., [0, 0, 0]]))


def test_points_get_the_radius_that_a_files_points_get():
    points = np.random.default_rng(0).integers(0, 99, (50, 3))
    header = "ply\nformat ascii 1.0\nelement vertex 50\n" + "".join(f"property float {axis}\n" for axis in "xyz")
    np.savetxt("a.ply", points, "%d", header=header + "end_header", comments="")
    own, wanted = (figure(subject, passes="z", view="front").passes["z"] for subject in (ts.Points(points), "a.ply"))
    assert np.isfinite(own).any() and np.array_equal(own, wanted)


def test_anything_with_vertices_and_faces_is_a_mesh_with_its_colours():
    colors = noise(4, 4)
    for kind, key in ("vertex", "colors"), ("face", "face_colors"):
        visual = SimpleNamespace(kind=kind, **{f"{kind}_colors": colors})
        foreign = SimpleNamespace(vertices=VERTICES, faces=FACES, visual=visual)
        assert same(figure(foreign), figure(ts.Mesh(VERTICES, FACES, **{key: colors})))
    assert not same(figure(foreign), figure(SimpleNamespace(vertices=VERTICES, faces=FACES)))


def added(*arguments, **keys):
    return ts.Scene().add(*arguments, **keys)


def drawn(material):
    scene = ts.Scene()
    scene.add(ts.Sphere(), material)
    return scene.render(CAMERA)


MISTAKES = [
    ("vertices", lambda: ts.Mesh(VERTICES.T, FACES)),
    ("vertices", lambda: ts.Mesh(VERTICES * np.nan, FACES)),
    ("vertices", lambda: ts.Mesh([[0, 0, 0], [1, 1]], FACES)),
    ("vertices", lambda: ts.Mesh(VERTICES.astype(complex), FACES)),
    ("vertices", lambda: ts.Mesh(VERTICES.astype(float) * 1e300, FACES)),
    ("vertices", lambda: setattr(added(ts.Mesh(VERTICES, FACES)), "vertices", VERTICES[:3])),
    ("vertices", lambda: added(ts.Sphere()).vertices),
    ("faces", lambda: ts.Mesh(VERTICES, FACES + 1)),
    ("faces", lambda: ts.Mesh(VERTICES, FACES - 1)),
    ("faces", lambda: ts.Mesh(VERTICES, FACES + 2**32)),
    ("faces", lambda: ts.Mesh(VERTICES, FACES / 2)),
    ("colors", lambda: ts.Mesh(VERTICES, FACES, colors=np.ones((3, 3)))),
    ("colors", lambda: ts.Points(VERTICES, colors=np.full((4, 3), 255.0))),
    ("uvs", lambda: ts.Mesh(VERTICES, FACES, uvs=VERTICES)),
    ("radius", lambda: ts.Points(VERTICES, radius=[1, 2])),
    ("radius", lambda: ts.Points(VERTICES, radius=-1)),
    ("radius", lambda: ts.render(ts.Sphere(radius=0))),
    ("center", lambda: ts.Sphere((0, np.inf, 0))),
    ("pose", lambda: setattr(added(ts.Sphere()), "pose", np.eye(3))),
    ("pose", lambda: added(ts.Sphere(), pose=np.eye(4) + np.eye(4, k=-3))),
    ("pose", lambda: added(ts.Sphere(), pose=np.eye(4), scale=2)),
    ("scale", lambda: added(ts.Sphere(), scale=0)),
    ("material", lambda: added(ts.Sphere(), "gold")),
    ("thing", lambda: added(VERTICES)),
    ("thing", lambda: ts.Scene().remove(added(ts.Sphere()))),
    ("color", lambda: ts.Diffuse("reddish")),
    ("color", lambda: ts.Diffuse(np.zeros((3, 8, 8)))),
    ("color", lambda: drawn(ts.Diffuse((255, 0, 0)))),
    ("roughness", lambda: ts.Glass(roughness=(1, 2, 3))),
    ("fresnel", lambda: drawn(ts.Glass(fresnel="fast"))),
    ("eta", lambda: drawn(ts.Conductor(k=2))),
    ("fov", lambda: ts.Camera.look_at((0, 0, 1), fov=200)),
    ("at", lambda: ts.Camera.look_at((0, 0, 0))),
    ("K", lambda: ts.Camera.from_opencv(np.ones((3, 3)), np.eye(3), (0, 0, 1), size=8)),
    ("R", lambda: ts.Camera.from_opencv(np.eye(3), np.ones((3, 3)), (0, 0, 1), size=8)),
    ("convention", lambda: CAMERA.world_to_camera("mine")),
    ("camera", lambda: ts.Scene().render(np.eye(4))),
    ("size", lambda: ts.render(ts.Sphere(), size=(0, 8))),
    ("samples", lambda: ts.render(ts.Sphere(), samples=1.5)),
    ("samples", lambda: ts.render(ts.Sphere(), samples=0)),
    ("threads", lambda: ts.render(ts.Sphere(), threads=10**6)),
    ("passes", lambda: ts.render(ts.Sphere(), passes=["depth"])),
    ("view", lambda: ts.render(ts.Sphere(), view="behind")),
    ("zoom", lambda: ts.render(ts.Sphere(), CAMERA, zoom=2)),
    ("time", lambda: ts.render(ts.Sphere(), time=1)),
    ("over", lambda: ts.render(ts.Sphere(), over=noise(4, 4, 3), size=8)),
    ("lights", lambda: ts.Scene(ts.Background(1)).render(CAMERA, lights="studio")),
    ("max_memory", lambda: ts.load(OBJ.encode(), max_memory=512)),
    ("deadline", lambda: ts.render(ts.Sphere(), deadline="soon")),
    ("format", lambda: figure(ts.Sphere()).encode("gif")),
]


@pytest.mark.parametrize("name, mistake", MISTAKES)
def test_an_error_names_the_argument(name, mistake):
    with pytest.raises(ts.Error, match=f"`{name}`") as raised:
        mistake()
    assert raised.value.kind == "invalid" and isinstance(raised.value, ValueError)
    assert "toml" not in str(raised.value)


def test_a_misspelt_key_gets_the_nearest_one():
    with pytest.raises(TypeError, match="did you mean `samples`"):
        ts.render(ts.Sphere(), sample=4)
    with pytest.raises(AttributeError, match="did you mean `roughness`"):
        ts.Glass().roughnes = 0.5


@pytest.mark.parametrize(
    "kind, failure",
    [
        ("io", lambda: ts.load("missing.glb")),
        ("io", lambda: figure(ts.Sphere()).save("missing/a.png")),
        ("damaged", lambda: ts.load(b"glTF\x02\x00\x00\x00")),
        ("unsupported", lambda: ts.render(bytes(range(256)))),
        ("too-large", lambda: ts.render(ts.load(OBJ.encode(), max_memory="8M"), size=4000)),
        ("timeout", lambda: ts.render(OBJ.encode(), deadline=1e-6)),
    ],
)
def test_an_error_has_the_kind_that_the_command_gives(kind, failure):
    with pytest.raises(ts.Error) as raised:
        failure()
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (copy.kind, str(copy)) == (kind, str(raised.value))


def test_a_warning_points_at_the_callers_line():
    Path("a.obj").write_text(f"mtllib gone.mtl\nusemtl red\n{OBJ}")
    with pytest.warns(ts.RenderWarning) as caught:
        figure(ts.load("a.obj"))
    assert sum("gone.mtl" in str(own.message) for own in caught) == 1 and caught[0].filename == __file__
    with pytest.warns(ts.RenderWarning, match="`xyz` lie so far"):
        ts.Points(VERTICES.astype(float) + 5e6)
