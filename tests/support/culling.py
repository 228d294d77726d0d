"""The cull on its own, with no GL."""

import numpy as np

from engine.render.drawing.draw_lists import objects_by_lod
from engine.render.geometry.frustum import plane_weights
from engine.render.geometry.item_table import ItemTable
from engine.render.geometry.merge import MergeCache
from engine.render.materials.flags import flags_of
from engine.render.settings import Settings
from engine.render.visibility.cull import Frusta, Viewer, cull

EVERYWHERE = np.zeros((1, 4))


def item_table(groups, material, lod_fade=False):
    flags = {material: flags_of(material, Settings("fast", "sorted", False, None))}
    return ItemTable(groups, flags, MergeCache(), lod_fade, np.zeros(3))


def frusta(eye, planes=EVERYWHERE, among=None, **options):
    return Frusta(plane_weights(planes[None]), np.array([Viewer(*eye, **options)], np.float32), among)


def seen_from(table, eye, planes=EVERYWHERE, lod_fade=0.0, **options):
    return cull(table, [frusta(eye, planes, **options)], lod_fade)[0]


def lod_counts(table, visible):
    return objects_by_lod(table, visible.items, np.array([batch.lod for batch in table.batches])[visible.batches])
