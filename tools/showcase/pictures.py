"""Draws the manual's pictures of the showcase: `python -m tools.showcase.pictures`."""

from PIL import Image

from engine import Renderer
from engine.demo import LEVEL
from engine.loading.level import LevelLoader, LevelOptions

from .catalog import ROOT

_FOLDER = ROOT / "docs" / "images"
_FRONT_PAGE, _TILE = (1600, 900), (480, 270)
_OVERSAMPLING = 2  # multisampling smooths edges, and this smooths what shaders draw too


def main() -> None:
    level = LevelLoader(LEVEL, LevelOptions()).load()

    def pictures(size: tuple[int, int], count: int) -> list[Image.Image]:
        with Renderer.headless(*(side * _OVERSAMPLING for side in size), quality="high") as renderer:
            found = []
            for viewpoint in level.viewpoints[:count]:
                renderer.render(level.scene, viewpoint.camera)
                found.append(Image.fromarray(renderer.read()).convert("RGB").resize(size, Image.Resampling.LANCZOS))
            return found

    sheet = Image.new("RGB", (3 * _TILE[0], 3 * _TILE[1]))
    for number, tile in enumerate(pictures(_TILE, 9)):
        sheet.paste(tile, (number % 3 * _TILE[0], number // 3 * _TILE[1]))
    _FOLDER.mkdir(parents=True, exist_ok=True)
    for name, picture, quality in (("showcase", pictures(_FRONT_PAGE, 1)[0], 86), ("showcase_viewpoints", sheet, 76)):
        picture.save(_FOLDER / f"{name}.jpg", quality=quality, subsampling="4:4:4", optimize=True)
        print(f"Wrote {_FOLDER / name}.jpg")


if __name__ == "__main__":
    main()
