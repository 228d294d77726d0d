"""Drawing some of a view's items again, into another target."""

import moderngl

from engine.gpu.context import Device
from engine.render.frame_context import Frame
from engine.render.materials.mesh_pass import MeshPass
from engine.render.render_list import RenderList
from engine.render.view import View
from engine.render.view_uniforms import ViewUniforms
from engine.render.visibility.cull import Items


class SidePass:
    """It has its own list and uniforms, so that the view's stay as they are."""

    def __init__(self, device: Device) -> None:
        self.list = RenderList(device)
        self.uniforms = ViewUniforms(device.ctx)

    def draw(
        self,
        frame: Frame,
        view: View,
        items: Items,
        mesh_pass: MeshPass,
        framebuffer: moderngl.Framebuffer,
        **uniforms: bytes,
    ) -> None:
        self.list.fill(frame.table, items)
        self.uniforms.write(view, frame.values)
        frame.submitter.begin(framebuffer, self.uniforms, **uniforms)
        frame.draw(self.list, mesh_pass)
        frame.submitter.end_pass()

    def release(self) -> None:
        self.list.release()
        self.uniforms.release()
