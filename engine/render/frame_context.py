"""What all the views and passes of one frame share."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from engine.core.arrays import Floats
from engine.render.geometry.batch_table import BatchTable
from engine.render.materials.mesh_pass import MeshPass
from engine.render.render_list import RenderList
from engine.render.render_scene import RenderScene
from engine.render.settings import Settings
from engine.render.submit import Submitter
from engine.scene.scene import Scene
from engine.shading.features import Option


class Frame(NamedTuple):
    """Everything in a frame is in render space, which is the world less `origin`."""

    scene: Scene
    render_scene: RenderScene
    submitter: Submitter
    settings: Settings
    options: Option  # that follow from the scene's light
    time: float
    origin: Floats
    occlusion_culling: bool
    values: Mapping[str, Any]  # for the frame block

    @property
    def table(self) -> BatchTable:
        return self.render_scene.batch_table

    def with_values(self, values: Mapping[str, Any]) -> "Frame":
        return self._replace(values={**self.values, **values})

    def draw(self, render_list: RenderList, mesh_pass: MeshPass) -> None:
        self.submitter.draw(self.render_scene.drawables, render_list.draws, render_list.stream, mesh_pass)
