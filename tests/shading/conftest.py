import pytest

from engine.core.diagnostics import InputError
from tests.support.gl import headless


@pytest.fixture(scope="module")
def driver():
    """Builds a variant on a real context, and gives the errors as a user would see them."""
    with headless() as renderer:

        def errors(variant):
            try:
                renderer.shaders.get(variant)
            except InputError as error:
                return list(error.diagnostics)
            return []

        yield errors
