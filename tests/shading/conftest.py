import moderngl
import pytest

from engine.shading.driver_log import explain
from engine.shading.source import assemble


@pytest.fixture(scope="module")
def driver():
    """Builds a variant on a real context, and gives the errors as a user would see them."""
    ctx = moderngl.create_context(standalone=True, backend="egl", require=330)

    def errors(variant):
        source = assemble(variant)
        try:
            ctx.program(vertex_shader=source.vertex, fragment_shader=source.fragment).release()
        except moderngl.Error as error:
            return explain(str(error), source)
        return []

    yield errors
    ctx.release()
