"""Applies a level file to a scene. A load calls `apply` once, and the window's preview calls it after each edit."""

import copy
import dataclasses
import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from engine.core.diagnostics import InputError
from engine.formats.color_tables import read_cube
from engine.formats.level.reader import Entry, LevelFile
from engine.formats.level.rows import FileName
from engine.formats.level.schema import ELEMENTS
from engine.loading.authored.effects import LevelEffects
from engine.loading.authored.lamp_changes import LampChange, lamp_or_change, with_changes
from engine.loading.authored.lamps import has_lamps, model_lamps, model_sun
from engine.loading.authored.rules import Rules
from engine.loading.authored.settings import Settings, model_settings, model_volumes, with_written
from engine.loading.authored.views import model_viewpoints
from engine.loading.context import Context
from engine.loading.dressing import check_counts, dressing_material
from engine.loading.materials.resolve import Materials
from engine.loading.origins import Origin
from engine.loading.placement.layout import Layout
from engine.loading.records import FLAGS, Applied, LevelOptions, Viewpoint
from engine.scene.camera import Camera
from engine.scene.dressing.decal import Decal
from engine.scene.dressing.particles import Particles
from engine.scene.environment import Fog, Lighting, PointLight, Sky, SkyImage, Sun, Volume
from engine.scene.scene import Scene

T = TypeVar("T")


class _Target(NamedTuple):
    """Where an element goes in a scene. An element that can be repeated goes into a list."""

    attribute: str
    make: Callable[..., Any]  # takes the element's attributes as keywords
    is_always_there: bool = False  # even where the file leaves it out
    defaults: Mapping[str, Any] = {}  # where a level's differ from those of `make`
    readers: Mapping[str, Callable[[Path], Any]] = {}  # of the files that its attributes name
    has_material: bool = False  # which its `image` or its `material` names


_TARGETS = {
    "lighting": _Target("lighting", Lighting, True, {"mode": "full"}, {"lut": read_cube}),
    "sun": _Target("sun", lambda inherit=False, **values: Sun(**values)),
    "sky": _Target("sky", Sky, True, readers={"image": SkyImage.read}),
    "fog": _Target("fog", Fog),
    "camera": _Target("camera", Camera),
    "light": _Target("lights", lamp_or_change),
    "decal": _Target("decals", Decal, has_material=True),
    "particles": _Target("particles", Particles, has_material=True),
    "volume": _Target("volumes", Volume),
}
_SETTINGS = {"ambient": None, "background": None, "lod_fade": 0.0, "auto_lod": 1.0, "expects_lights": False}
# A change to any other element needs a load.
_APPLIED = frozenset({"level", "viewpoint", "effect", *_TARGETS})


class Stage:
    """A scene with its models in place, ready for the rest of a level file.

    Only the first `apply` reads files or does slow work. A later one reuses the results, and where it would need
    another it does without, and says that it is not exact.
    """

    def __init__(self, scene: Scene, layout: Layout, rules: Rules, materials: Materials, context: Context) -> None:
        self._scene, self._layout, self._rules = scene, layout, rules
        self._materials = materials
        self._context: Context | None = context
        self._loaded: LevelFile | None = None
        self._results: dict[Hashable, Any] = {}
        self._made: dict[Entry, Any] = {}  # of the repeated elements, which can be thousands
        self._is_exact, self._effects = True, LevelEffects()
        self._brought: Settings = model_settings(layout.models, context)

    def apply(self, file: LevelFile, options: LevelOptions) -> Applied:
        """The defaults first, then what the models bring, then the file, then the options."""
        loaded = self._loaded = self._loaded or file
        self._is_exact = all(file.all(tag) == loaded.all(tag) for tag in file.entries.keys() - _APPLIED)
        self._is_exact &= self._layout.move(file.models)

        settings = self._values("level", file.values("level"), options)
        wanted: dict[str, Any] = {name: settings.get(name, default) for name, default in _SETTINGS.items()}
        wanted |= self._elements(file, options)
        check_counts(file, wanted["particles"])
        made = {tag: copy.copy(wanted[target.attribute]) for tag, target in _TARGETS.items()}
        if options.sky:
            wanted["background"] = None
        wanted["sun"] = self._sun(wanted["sun"], wanted["sky"], file)
        lamps = self._lamps(file, wanted["lights"])
        wanted["lights"] = [lamp for lamp, _ in lamps]
        wanted["volumes"] += model_volumes(self._layout.models, self._rules)
        viewpoints, first_camera = self._viewpoints(file)
        wanted["camera"] = wanted["camera"] or first_camera
        wanted["viewpoints"] = {viewpoint.name: viewpoint.camera for viewpoint in viewpoints}
        made["effect"], are_exact = self._effects.of(file, self._context)
        wanted["effects"] = list(filter(None, made["effect"]))
        self._is_exact &= are_exact
        for name, value in wanted.items():
            if getattr(self._scene, name) != value:
                setattr(self._scene, name, value)
        self._context = None
        return Applied(file, viewpoints, tuple(origin for _, origin in lamps), self._is_exact, made)

    def _elements(self, file: LevelFile, options: LevelOptions) -> dict[str, Any]:
        """Returns the scene's attribute for each row of `_TARGETS`."""
        found: dict[str, Any] = {}
        before, self._made = self._made, {}
        for tag, target in _TARGETS.items():
            entries = file.all(tag)
            if ELEMENTS[tag].is_single:
                is_there = entries or target.is_always_there or tag in self._brought
                values = self._values(tag, file.values(tag), options)
                found[target.attribute] = self._make(target, values, file) if is_there else None
            else:
                self._made |= {
                    each: before.get(each) or self._make(target, each.values, file, each.line) for each in entries
                }
                found[target.attribute] = [self._made[each] for each in entries]
        return found

    def _values(self, tag: str, written: Mapping[str, Any], options: LevelOptions) -> dict[str, Any]:
        given = {name: getattr(options, flag) for (owner, name), flag in FLAGS.items() if owner == tag}
        written = {**written, **{name: value for name, value in given.items() if value is not None}}
        return with_written(tag, self._brought.get(tag, {}), written)

    def _make(self, target: _Target, values: Mapping[str, Any], file: LevelFile, line: int | None = None) -> Any:
        named = {name: value for name in target.readers if isinstance(value := values.get(name), FileName | Path)}
        files = {name: self._read(value, target.readers[name], file) for name, value in named.items()}
        if target.has_material and values.keys() & {"image", "material"}:
            image, name = values.get("image"), values.get("material", "")
            make = partial(dressing_material, self._materials, image, name, file.path, line)
            files |= {"image": None, "material": self._result(("material", image and image.name, name), make)}
        return target.make(**{**target.defaults, **values, **files})

    def _read(self, named: FileName | Path, read: Callable[[Path], T], file: LevelFile) -> T | None:
        """`named` is a Path where a flag gave it."""

        def contents(context: Context) -> T | None:
            with context.tolerating():
                if path := named if isinstance(named, Path) else _find(named, file.path, context):
                    return context.cache.read(read, path, context.report, lambda *_: read(path))
            return None

        return self._result((read, named if isinstance(named, Path) else named.name), contents)

    def _sun(self, written: Sun | None, sky: Sky, file: LevelFile) -> Sun | None:
        """The level's <sun> replaces a model's or the sky's as a whole, or with `inherit` only in what it gives."""
        values = dict(file.values("sun"))
        if not written or values.pop("inherit", False):
            models = self._layout.models
            own = self._result("sun", lambda context: model_sun(models, self._rules, context.report))
            if not (own or written):
                return None if sky.sun or self._has_model_light() else Sun()
            own = own or sky.sun
            written = dataclasses.replace(own, **values) if own else written
        return written if written and written.intensity else None

    def _has_model_light(self) -> bool:
        return "sky" in self._brought or bool(self._result("has lamps", lambda _: has_lamps(self._layout.models)))

    def _lamps(self, file: LevelFile, own: list[PointLight | LampChange]) -> list[tuple[PointLight, Origin]]:
        """The level file's, then the models'."""
        models, rules = self._layout.models, self._rules
        lamps = [
            (lamp, Origin(lamp.name, line=entry.line, index=index))
            for index, (entry, lamp) in enumerate(zip(file.all("light"), own, strict=True))
            if isinstance(lamp, PointLight) and (not lamp.name or rules.settings(lamp.name).visible is not False)
        ]
        lamps += self._result("lamps", lambda context: list(model_lamps(models, rules, context.report))) or ()
        return with_changes(lamps, [each for each in own if isinstance(each, LampChange)])

    def _viewpoints(self, file: LevelFile) -> tuple[tuple[Viewpoint, ...], Camera | None]:
        """Returns the level file's viewpoints and then the models' cameras, and the first model's first camera."""
        found = {entry.values["name"]: _viewpoint(**entry.values) for entry in file.all("viewpoint")}
        own, first_camera = set(found), None
        for is_of_first_model, viewpoint in self._result("cameras", lambda _: list(self._model_cameras())) or ():
            name = viewpoint.name
            if name not in own:
                copies = (f"{name}.{number:03}" for number in itertools.count(len(found)))
                name = next(copy for copy in copies if copy not in found) if name in found else name
                found[name] = dataclasses.replace(viewpoint, name=name)
            if is_of_first_model:
                first_camera = first_camera or found[name].camera
            self._is_exact &= not self._layout.has_moved  # a camera's target follows the level's bounds
        return tuple(found.values()), first_camera

    def _model_cameras(self) -> Iterator[tuple[bool, Viewpoint]]:
        models = self._layout.models
        bounds = self._scene.bounds() if any(node.camera for placed in models for node in placed.model.nodes) else None
        return ((model is models[0], viewpoint) for model in models for viewpoint in model_viewpoints(model, bounds))

    def _result(self, key: Hashable, work: Callable[[Context], T]) -> T | None:
        """What `work` gave during the load. None, and a scene that is not exact, if the load had no need of it."""
        if key not in self._results and self._context:
            self._results[key] = work(self._context)
        self._is_exact &= key in self._results
        return self._results.get(key)


def _viewpoint(name: str, caption: str = "", sun: Any = None, look: str | None = None, **camera: Any) -> Viewpoint:
    return Viewpoint(name, " ".join(caption.split()), Camera(**camera), sun=sun, look=look)


def _find(named: FileName, level: Path, context: Context) -> Path | None:
    if named.name.lower().endswith(".cube"):
        return context.named_file(named, level)
    try:
        return context.search.image(named.name, level) or context.named_file(named, level)
    except InputError as error:  # like a missing texture, it must not keep the level from drawing
        context.report.extend(dataclasses.replace(each, severity="warning") for each in error.diagnostics)
        return None
