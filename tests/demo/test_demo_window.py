import os
import subprocess
import sys
import time

import numpy as np
from PIL import ImageGrab

from tests.support.tools import require_tool
from tools.desktop import PATIENCE, x_server


def test_the_window_shows_the_harbour_flies_to_the_yard_and_closes():
    require_tool("Xvfb")
    require_tool("xdotool")
    with x_server((480, 270)) as display:
        environment = {name: value for name, value in os.environ.items() if name != "XDG_SESSION_TYPE"}
        environment["DISPLAY"] = display

        def wait_for_foreground(wanted):
            """The last rows alone, since captions cover those above."""
            deadline = time.monotonic() + PATIENCE
            while wanted(*np.asarray(ImageGrab.grab(xdisplay=display), int)[-8:].T[:3]).mean() < 0.4:
                assert demo.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)

        def press(key):
            subprocess.run(["xdotool", "mousemove", "240", "135", "key", key], env=environment, check=True)

        with subprocess.Popen([sys.executable, "-m", "engine.demo", "--size", "480x270"], env=environment) as demo:
            try:
                wait_for_foreground(lambda r, g, b: (b > r + 60) & (g > r + 30))
                press("6")
                wait_for_foreground(lambda r, g, b: (g > 1.4 * r) & (g > 1.4 * b))
                press("ctrl+q")
                assert demo.wait(PATIENCE) == 0
            finally:
                demo.kill()
