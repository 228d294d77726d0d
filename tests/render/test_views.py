"""Several views of one scene."""

import numpy as np

from engine import CASTS_SHADOW, SHADOWED, Camera, Feature, Material
from engine.render.visibility.depth_range import camera_view
from engine.scene.transforms import placements
from tests.support.gl import assert_color, cube, live_gl_objects, pixel_of, scene_of

CAMERA = Camera(eye=(0, 1, 6), target=(0, 0, 0), near=0.5, far=50)
WATER = np.array([0.0, 1, 0, 0])


def test_a_camera_and_its_clipped_mirror_image_are_drawn_in_turn_at_no_cost(renderer, tmp_path):
    (tmp_path / "sides.fs").write_text("void surface(inout Surface s) { s.color.g = gl_FrontFacing ? 0.0 : 1.0; }")
    red = Material(SHADOWED | CASTS_SHADOW, color=(1, 0, 0), shader=tmp_path / "sides")
    blue = Material(Feature(0), color=(0, 0, 1))
    # Five copies each, so that they are instanced. The blue ones are under the water.
    above, below = (placements([(x, y, -z) for z in range(0, 15, 3)]) for x, y in ((1.5, 1), (-1.5, -1)))
    scene = scene_of((cube(), red, above), (cube(), blue, below))
    mirror = camera_view(CAMERA, (48, 48), None, True).mirrored(WATER).clipped(WATER)
    small = renderer.ctx.simple_framebuffer((48, 48))

    def both():
        direct = renderer.render(scene, CAMERA), renderer.read()[..., :3]
        return direct, (renderer.render(scene, mirror, target=small), renderer.read()[:, ::-1, :3])

    both()
    objects, targets = live_gl_objects(renderer), [state.targets for state in renderer._states.values()]
    (direct_stats, direct), (mirror_stats, mirrored) = both()

    assert_color(direct[pixel_of((1.5, 1, 0.5), CAMERA)], (255, 0, 0))
    assert_color(direct[pixel_of((-1.5, -1, 0.5), CAMERA)], (0, 0, 255))
    assert_color(mirrored[pixel_of((1.5, -1, 0.5), CAMERA, (48, 48))], (255, 0, 0))
    assert not mirrored[..., 1:].any()  # neither a back face nor anything from under the water
    for stats in (direct_stats, mirror_stats):
        assert (stats.instance_uploads, stats.texture_uploads, stats.shadow_draw_calls) == (0, 0, 0)
    assert live_gl_objects(renderer) == objects
    assert [state.targets for state in renderer._states.values()] == targets


def test_a_clip_plane_cuts_through_a_mesh(renderer):
    scene = scene_of((cube(), Material(Feature(0)), placements((0, 0, 0), scales=(2, 2, 0.01))))
    renderer.render(scene, camera_view(CAMERA, (64, 64), None, True).clipped(-WATER))
    picture = renderer.read()[..., 0]
    assert (picture[pixel_of((0, 0.2, 0), CAMERA)], picture[pixel_of((0, -0.2, 0), CAMERA)]) == (0, 255)
