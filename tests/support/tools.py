import os
import shutil

import pytest


def unavailable(reason):
    """A user's machine may lack a system tool. CI may not."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def require_tool(name):
    return shutil.which(name) or unavailable(f"{name} is not installed")
