"""A change takes effect at the next render, with the bits of a scene that is built afresh."""

import numpy as np
import pytest
import tsuya as ts
from support import CAMERA, FACES, VERTICES, noise, same, scene_file, two_nodes, wave

POSE = np.array([[0, 0, 1, 0.3], [0, 1, 0, 0.1], [-1, 0, 0, 0], [0, 0, 0, 1]])


def built(*things, background=None):
    scene = ts.Scene(background)
    for thing in things:
        scene.add(thing[0], **thing[1]) if isinstance(thing, tuple) else scene.add(thing)
    return scene


def changes_to(scene, change, wanted, **options):
    options = {"samples": 2, **options}
    before = scene.render(CAMERA, **options)
    change()
    after = scene.render(CAMERA, **options)
    return not same(before, after) and same(after, wanted.render(CAMERA, **options))


@pytest.mark.parametrize("method", ["path", "phong"])
def test_poses_vertices_materials_and_removal(method):
    (vertices, faces), (moved, _) = wave(8), wave(8, phase=1)
    scene = built(ts.Sphere(radius=0.4), ts.Mesh(vertices, faces))
    ball, sheet = scene.objects

    def edit():
        ball.pose, sheet.vertices, sheet.material = POSE, moved, ts.Metal()
        ball.material.color = "#e2634d"

    red = (ts.Sphere(radius=0.4), {"pose": POSE, "material": ts.Principled("#e2634d", roughness=0.4)})
    metal = (ts.Mesh(moved, faces), {"material": ts.Metal()})
    assert changes_to(scene, edit, built(red, metal), method=method)
    assert changes_to(scene, lambda: scene.remove(ball), built(metal), method=method)
    assert changes_to(scene, lambda: scene.add(red[0], **red[1]), built(metal, red), method=method)
    assert [own.id for own in scene.objects] == [2, 3]


def test_writing_into_a_pose_or_into_vertices_counts_and_spares_other_objects():
    mesh = ts.Mesh(VERTICES, FACES)
    scene = built(mesh, (mesh, {"translate": (-1, 0, 0)}))
    first = scene.objects[0]
    vertices, pose = first.vertices, first.pose

    def edit():
        vertices[2, 1] += 0.25
        pose[0, 3] += 0.25

    for step in 0.25, 0.5:
        taller = ts.Mesh(VERTICES * (1, 1 + step, 1), FACES)
        assert changes_to(scene, edit, built((taller, {"translate": (step, 0, 0)}), (mesh, {"translate": (-1, 0, 0)})))


def test_a_shape_keeps_its_own_copy_of_an_array():
    vertices = VERTICES.copy()
    mesh = ts.Mesh(vertices, FACES)
    vertices += 1
    assert np.array_equal(mesh.vertices, VERTICES)
    with pytest.raises(ValueError, match="read-only"):
        mesh.vertices[0] = 1


def test_a_key_of_a_models_materials_changes_and_their_textures_stay():
    scene = built(ts.load(two_nodes(0.9)))
    [model] = scene.objects
    polished = built(ts.load(two_nodes(0.3, "polished.gltf")))
    assert changes_to(scene, lambda: setattr(model.material, "roughness", 0.3), polished)
    assert model.material.roughness == 0.3
    assert changes_to(scene, lambda: setattr(model, "material", None), built(ts.load("pair.gltf")))
    model.material.fuzz = 0.5
    with pytest.warns(ts.RenderWarning, match="`fuzz` does nothing to a `principled`"):
        scene.render(CAMERA, samples=1)


def test_a_models_lights_move_with_it_and_can_be_left_out():
    lamp = {"type": "point", "position": [0, 2, 1], "intensity": 4}
    file = scene_file(lights=[lamp], objects=[{"type": "sphere", "center": [0, 0, 0], "radius": 1}])
    for strength in 0, 2:
        model = ts.load(file, lights=strength).transformed(POSE)
        own = built((model, {"translate": (-0.3, -0.1, 0)}), background=ts.Background(0.1))
        ball = (ts.Sphere(), {"material": ts.Diffuse()})
        wanted = built(ball, ts.PointLight((1, 2, 0), 4 * strength), background=ts.Background(0.1))
        assert np.allclose(*(scene.render(CAMERA, method="phong").linear for scene in (own, wanted)), atol=1e-3)


def test_lights_backgrounds_shapes_and_textures_within_mixes_can_change():
    def parts(scale, position, rotation, radius):
        texture = ts.Texture(noise(4, 4, 3), scale=scale)
        mix = ts.Mix([ts.Diffuse(texture), ts.Metal()], 0.2)
        light, sky, ball = (
            ts.PointLight(position, 9),
            ts.Background(studio=True, rotation=rotation),
            ts.Sphere(radius=radius),
        )
        return built((ball, {"material": mix}), light, background=sky), [texture, light, sky, ball]

    values = [1, (0, 3, 2), 0, 1]
    scene, handles = parts(*values)
    for index, (key, value) in enumerate({"scale": 2, "position": (2, 2, 2), "rotation": 90, "radius": 0.5}.items()):
        values[index] = value
        assert changes_to(scene, lambda: setattr(handles[index], key, value), parts(*values)[0])  # noqa: B023
    scene.background = None
    assert changes_to(
        scene, lambda: scene.remove(handles[1]), built((handles[3], {"material": scene.objects[0].material}))
    )


def test_settings_change_between_renders_and_none_lingers():
    scene = built(ts.Mesh(*wave(8)))
    for options in (
        {"method": "phong"},
        {"size": 16, "threads": 1},
        {"up": "z", "material": "gold"},
        {"exposure": 1},
        {},
    ):
        assert same(scene.render(CAMERA, **options), built(ts.Mesh(*wave(8))).render(CAMERA, **options))


def test_a_scene_outlives_an_edit_that_is_refused():
    scene = built(ts.Sphere())
    before, material = scene.render(CAMERA), scene.objects[0].material
    material.roughness = 2
    with pytest.raises(ts.Error, match="`roughness`"):
        scene.render(CAMERA)
    material.roughness = 0.4
    assert same(scene.render(CAMERA), before)


def test_the_studio_lights_an_empty_scene_and_its_floor_hides_nothing():
    with pytest.warns(ts.RenderWarning, match="blank"):
        assert ts.Scene().render(CAMERA).rgba8[0, 0].tolist() == [0xF1, 0xF2, 0xF4, 255]
    below = CAMERA.replace(from_=(1, -3, 3))
    scene = built(ts.Sphere())
    assert same(scene.render(below), scene.render(below, no_floor=True))
    assert not same(scene.render(CAMERA), scene.render(CAMERA, no_floor=True))
    assert same(next(scene.render_views([CAMERA, below])), scene.render(CAMERA, no_floor=True))
    scene.add(ts.Plane((0, -2, 0)), ts.Diffuse((1, 0, 0)))
    assert scene.render(CAMERA).linear[-1, 0, 1] < 0.05


def test_views_are_rendered_one_at_a_time():
    scene = built(ts.Sphere())

    def cameras():
        for x in range(3):
            scene.objects[0].pose[0, 3] = x / 2
            yield CAMERA

    for frame in scene.render_views(cameras(), method="phong"):
        assert same(frame, scene.render(CAMERA, method="phong"))
