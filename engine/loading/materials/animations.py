"""The texture animations that a level's materials can play."""

from collections.abc import Sequence
from pathlib import Path

from engine.core.diagnostics import InputError, Suggestions
from engine.formats.models.model import ImageReference, ModelMaterial
from engine.formats.settings.groups import AnimationFrame, AnimationGroup, read_animation_groups
from engine.formats.text.xml_document import shortened
from engine.loading.assets.images import Images
from engine.loading.assets.names import by_name
from engine.loading.context import Context
from engine.scene.animation.flipbook import Animation
from engine.scene.textures.texture import Image


class Animations:
    """Of two animations with one name, the earlier file's is used. Frames are read only for those that play."""

    def __init__(self, paths: Sequence[Path], images: Images, context: Context) -> None:
        self._images, self._context = images, context
        self._groups: dict[str, AnimationGroup] = {}
        self._asked: set[str] = set()
        self._loaded: dict[str, Animation | None] = {}
        for path in dict.fromkeys(paths):
            with context.tolerating():
                for group in self._read(path):
                    self._groups.setdefault(group.name, group)
        self._lookup, self._suggest = by_name(self._groups), Suggestions(self._groups)

    @property
    def unplayed(self) -> list[AnimationGroup]:
        return [group for name, group in self._groups.items() if name not in self._asked]

    def get(self, name: str) -> Animation | None:
        if (group := self._lookup(name)) is None:
            return None
        self._asked.add(group.name)
        if group.name not in self._loaded:
            self._loaded[group.name] = self._load(group)
        return self._loaded[group.name]

    def of_model(self, material: ModelMaterial) -> Animation | None:
        """The flipbook that a model gives a material itself."""
        frames, delay = tuple(filter(None, map(self._images.load, material.flipbook))), material.flipbook_ms
        key = ("animation", material.name, frames, delay)
        return self._context.cache.derive(key, lambda: Animation(frames, delay, material.name)) if frames else None

    def warn_if_unknown(self, name: str, path: Path, line: int) -> None:
        if self._lookup(name) is None:
            hint = self._suggest(name) or "; add it to data/animations.ini, or name a file with --animations"
            self._context.report.warn(path, line, f"there is no animation '{shortened(name)}'{hint}")

    def _read(self, path: Path) -> tuple[AnimationGroup, ...]:
        context = self._context
        return context.cache.read("animations", path, context.report, lambda r, _: read_animation_groups(path, r))

    def _load(self, group: AnimationGroup) -> Animation | None:
        frames = tuple(filter(None, [self._frame(group, frame) for frame in group.frames]))
        if len(frames) < len(group.frames):
            return None
        delays = tuple(frame.delay_ms for frame in group.frames)
        try:
            return self._context.cache.derive(
                ("animation", group.name, frames, delays), lambda: Animation(frames, delays, group.name)
            )
        except ValueError as error:
            raise InputError(group.path, group.line, f"[{shortened(group.name)}]: {error}") from None

    def _frame(self, group: AnimationGroup, frame: AnimationFrame) -> Image | None:
        reference = ImageReference(frame.image, group.path, frame.line)
        place = "" if frame.offset is None else f" at byte {frame.offset}"
        outcome = f"the frame of [{shortened(group.name)}]{place} shows default.rgb"
        return self._images.load(reference, outcome) or self._images.fallback(reference)
