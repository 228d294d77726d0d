"""Sorting what every view sees into draw lists."""

from engine.render.drawing.draw_lists import DrawLists
from engine.render.frame import Frame, Pass
from engine.render.passes.mirror_views import MirrorViews
from engine.render.passes.occlusion_culling import OcclusionCulling


class Sort(Pass[DrawLists]):
    name = "sort"

    def run(self, frame: Frame) -> DrawLists:
        lists, buckets = self.submitter.lists, frame.render_scene.buckets
        if frame.rehearsed is not None:
            lists.rehearse(buckets, frame.rehearsed, frame.view_count)
        elif visible := frame.of(OcclusionCulling).visible:
            blending = {0: frame.camera} | {mirror.draw_list: mirror.view for mirror in frame.of(MirrorViews)}
            lists.build(frame.table, buckets, visible, blending, by_polygon=frame.settings.transparency == "sorted")
        return lists
