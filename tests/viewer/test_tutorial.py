import numpy as np
from PIL import Image

from tools.make_tutorial import follow


def test_the_tutorial_works_as_it_is_written(display, folder):
    follow(display, folder.path)
    with Image.open(folder / "pond.png") as picture:
        red, green, blue = np.asarray(picture.convert("RGB"), int).transpose(2, 0, 1)
    assert np.count_nonzero((green > red + 50) & (blue > red + 50)) > 3000  # the pond is turquoise
