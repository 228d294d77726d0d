from types import SimpleNamespace

import numpy as np
import pytest

from engine import Material
from engine.render.geometry.batch_table import BatchTable
from engine.render.geometry.merge import MergeCache
from engine.render.geometry.render_groups import render_groups
from engine.render.materials.flags import flags_of
from engine.render.settings import Settings
from engine.render.visibility.cull import cull, lod_counts
from engine.render.visibility.grid import Grid
from engine.scene.instances import InstanceGroup, Part
from engine.scene.transforms import placements
from tests.support.gl import quad

EVERYWHERE = np.zeros((0, 4))


def table_of(transforms, centres=(0,), fade=0.0):
    """Each piece reaches 5 from its centre, and its coarser LODs err by 0.1 and 0.5."""
    material = Material()
    lods = [tuple((Part(quad((x - 3, x + 3), (-4, 4)), material),) for _ in range(3)) for x in centres]
    chains = [SimpleNamespace(levels=each, errors=(0.0, 0.1, 0.5), fade=fade, hierarchy=None) for each in lods]
    flags = {material: flags_of(material, Settings("fast", "sorted", False, None))}
    return BatchTable(render_groups(InstanceGroup(lods[0][:1], transforms), chains), flags, MergeCache(), False)


def counts(table, eye, **options):
    selection = cull(table, EVERYWHERE, np.array(eye, float), **options)
    return lod_counts(table, selection, selection.items)


@pytest.mark.parametrize("copies", [1, 9], ids=["merged", "instanced"])
@pytest.mark.parametrize(
    ("scale", "per_error", "switches"), [(1, 100, (15, 55)), (3, 100, (45, 165)), (1, 20, (7, 15))]
)
def test_a_lod_is_chosen_by_its_error_on_screen(copies, scale, per_error, switches):
    table = table_of(placements([(0, 0, 0)] * copies, scales=(1, scale, 1)))
    for lod, switch in enumerate(switches):
        for distance, expected in ((switch - 0.01, lod), (switch + 0.01, lod + 1)):
            assert counts(table, (0, 0, distance), per_error=per_error) == [copies * (n == expected) for n in range(3)]
    assert counts(table, (0, 0, 1e6)) == [copies, 0, 0]


def test_a_fixed_error_chooses_the_same_lods_from_anywhere():
    table = table_of(placements([(0, 0, 0)] * 6, scales=np.array([[0.1, 0.1, 0.1, 1, 1, 3]]).T))
    assert counts(table, (0, 0, 1), error=0.2) == counts(table, (0, 0, 1e4), error=0.2, per_error=9) == [1, 2, 3]
    assert not table.lods.has_authored_switches


def test_an_object_in_pieces_counts_once_at_its_finest():
    assert counts(table_of(np.eye(4), centres=(0, 20, 90)), (20, 0, 20), per_error=100) == [0, 1, 0]


def test_a_chain_fades_on_its_own_but_not_where_nothing_may():
    table, eye = table_of(np.eye(4), fade=0.2), np.array([0, 0, 14.25])
    assert cull(table, EVERYWHERE, eye, 0.0, 100).items.fades == pytest.approx([0.25, -0.75])
    assert cull(table, EVERYWHERE, eye, None, 100).items.fades is None


@pytest.mark.parametrize("per_error", [30, 200, np.inf])
def test_a_grid_chooses_what_testing_each_object_does(per_error):
    random = np.random.default_rng(0)
    table = table_of(placements(random.uniform(-300, 300, (5000, 3)), scales=random.uniform(0.2, 3, (5000, 1))))
    expected = counts(table, (10, 0, 0), per_error=per_error)
    table.grid = Grid(table.instances, table.lods, np.arange(5000) % 7 > 0)
    assert counts(table, (10, 0, 0), per_error=per_error) == expected
