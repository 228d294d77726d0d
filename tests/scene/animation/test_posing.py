import numpy as np
import pytest

from engine import Material, Scene
from engine.formats.models.model import Clip, Node
from engine.scene.animation.affine import to_matrices
from engine.scene.animation.motion import Motion
from engine.scene.animation.poser import Poser
from engine.scene.animation.rig import Rig
from engine.scene.instances import InstanceGroup, Part
from tests.support.gl import quad
from tests.support.rigs import about_z, arm, channel, morphing, moved, node, rig_of, slide

DOWN = (0, 0, -1)


def x_at(rig, *times, number=0):
    return [rig.matrices(time)[number, 3, 0] for time in times]


def along_x(*values):
    return np.multiply.outer(values, (1, 0, 0))


@pytest.mark.parametrize(
    ("interpolation", "values", "expected"),
    [
        ("step", along_x(2, 6, 0), [2, 2, 2, 6, 6]),
        ("linear", along_x(2, 6, 0), [2, 2, 3, 6, 3]),
        # A quarter of the way: 2 + 4 * 5/32, and the tangent of 1 over two seconds adds 2 * 9/64.
        ("cubic", along_x((9, 2, 1), (0, 6, 0), (0, 0, 9)), [2, 2, 2.625 + 9 / 32, 6, 3]),
    ],
)
def test_interpolations(interpolation, values, expected):
    rig = rig_of([node()], channel(0, "translation", [1, 3, 4], values, interpolation))
    assert x_at(rig, 0, 1, 1.5, 3, 3.5) == pytest.approx(expected)


def test_each_clip_loops_on_its_own_length_and_a_short_channel_holds_its_end():
    short, long = channel(0, "translation", [0, 1], along_x(0, 1)), channel(1, "translation", [0, 4], along_x(0, 4))
    together, apart = (
        rig_of([node(), node()], short, long),
        Rig([node(), node()], [Clip("a", (short,)), Clip("b", (long,))]),
    )
    assert x_at(together, 2.5, 4.5, -3.5, 4e6 + 0.25) == pytest.approx([1, 0.5, 0.5, 0.25])
    assert x_at(apart, 2.5) + x_at(apart, 2.5, number=1) == pytest.approx([0.5, 2.5])


def test_a_clip_of_one_key_is_a_pose():
    assert x_at(rig_of([node()], channel(0, "translation", [0], along_x(7))), 0, 5, None) == [7, 7, 0]


def test_a_rotation_turns_evenly_and_the_short_way():
    rig = rig_of([node()], channel(0, "rotation", [0, 1], [about_z(0), -np.array(about_z(120))]))
    assert rig.matrices(0.25)[0, 0, :3] == pytest.approx([3**0.5 / 2, 0.5, 0], abs=1e-6)


@pytest.mark.parametrize("length", [3, 200], ids=["by generation", "by doubling"])
def test_children_follow_and_keep_what_no_channel_drives(length):
    nodes = [node(at=(0, 0, 5)), node(0, (0, 3, 0)), *(node(parent, (1, 0, 0)) for parent in range(1, length + 1))]
    rig = rig_of(
        nodes, channel(1, "rotation", [0, 2], [about_z(0), about_z(180)]), channel(1, "scale", [0], [(2, 2, 2)])
    )
    assert rig.matrices(1, [length + 1])[0, 3, :3] == pytest.approx([0, 3 + 2 * length, 5], abs=1e-3)
    assert [rig.moves(number) for number in (0, 1, length + 1)] == [False, True, True]


def test_saved_weights_and_poses_are_baked_when_nothing_plays():
    group = morphing(Material(), saved=(0.5, 1.0), plays=False)
    assert group.motion is None
    assert group.world_bounds(3.0)[1] == pytest.approx([0.5, 0.5, 0])


def test_a_skinned_mesh_stands_where_its_joints_are():
    group = arm(Material(), moved(z=2), at=(500_000, 0, 0))
    assert group.world_bounds().ravel() == pytest.approx([500_000, -0.125, 2, 500_001, 0.125, 2], rel=0, abs=1e-5)
    assert group.world_bounds(1.0)[1] == pytest.approx([500_000.625, 0.5, 2], rel=0, abs=1e-5)


def test_the_poser_agrees_with_each_group_and_its_boxes_hold_the_meshes():
    rig = rig_of([Node("root"), node(0, (1, 0, 0))], channel(1, "rotation", [0, 2], [about_z(0), about_z(90)]))
    copies = Motion(rig, [1, 1], [moved(9), moved(y=9)], offsets=np.array([moved(1), moved(2)]))
    groups = [slide(quad(), Material()), arm(Material(), [moved(3), moved(4)]), morphing(Material()), arm(Material())]
    groups.append(InstanceGroup([[Part(quad(), Material())]], motion=copies))
    poser = Poser(groups)
    for time in (0.3, 1.0, 1.9):
        pose = poser.at(time)
        for group, (low, high) in zip(groups, pose.bounds.transpose(2, 0, 1), strict=True):
            assert to_matrices(pose.transforms)[poser.rows[group]] == pytest.approx(group.transforms_at(time))
            points = group.motion.deformed(group.bind_lods[0][0].mesh, time).positions
            assert ((low - 1e-6 <= points) & (points <= high + 1e-6)).all()
    assert pose.bounds[..., 1].ravel() == pytest.approx([0, -0.125, 0, 0.625, 0.5, 0], abs=1e-6)
    assert poser.deformation_of.tolist() == [0, 1, 1, 2, 3, 0, 0, 0, 0]


def test_assigning_transforms_carries_the_clip_along():
    group = slide(quad(), Material())
    group.transforms = [moved(y=2), moved(y=3)]
    assert group.transforms_at(0.5)[:, 3, :3].tolist() == [[0.5, 2, 0], [0.5, 3, 0]]


def test_rays_and_picks_follow_clips():
    scene = Scene()
    scene.insert(slide(quad(), Material(), (10, 0, 0), moved(y=20), name="door"))
    scene.insert(arm(Material()))
    for query in (scene.collider.raycast, scene.collider.pick):
        for point, times in {
            (10, 20, 1): (False, False, True),
            (0.5, 0.4, 1): (False, False, True),
            (0.9, 0, 1): (True, True, False),
        }.items():
            assert tuple(query(point, DOWN, time=time) is not None for time in (None, 0.0, 1.0)) == times


@pytest.mark.parametrize(
    ("material", "options", "hit", "picked"),
    [
        (True, {"collide": False}, False, True),
        (False, {"collide": True}, True, True),
        (False, {"collide_only": True}, True, False),
    ],
)
def test_a_group_overrides_its_materials_collision(material, options, hit, picked):
    scene = Scene()
    scene.insert(InstanceGroup([[Part(quad(), Material(collide=material))]], **options))
    assert (bool(scene.raycast((0, 0, 1), DOWN)), bool(scene.collider.pick((0, 0, 1), DOWN))) == (hit, picked)


def test_a_misspelt_attribute_warns():
    with pytest.warns(UserWarning, match="transforms"):
        Scene().add(quad(), Material()).transform = np.eye(4)
