"""A full-screen effect of the user's own, or a bundled one."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal

from engine.core.diagnostics import InputError, did_you_mean
from engine.core.paths import EFFECT_SHADERS
from engine.formats.level.schema import EFFECT_STAGES
from engine.scene import values
from engine.scene.material import EditCounter
from engine.scene.shader import Uniforms
from engine.shading.effects import load_effect
from engine.shading.stage import UserStage


def bundled_effects() -> list[str]:
    return sorted(path.stem for path in EFFECT_SHADERS.glob("*.fs"))


def _source(name: str, value: Any) -> UserStage:
    if isinstance(value, UserStage):
        return value
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"{name} must be the path of a .fs file or the name of a bundled effect, not {value!r}")
    stem = os.fspath(value).removesuffix(".fs")
    if (path := Path(f"{stem}.fs")).exists():
        return load_effect(path)
    if stem not in (bundled := bundled_effects()):
        raise InputError(path, None, f"there is no such effect{did_you_mean(stem, bundled)}")
    return load_effect(EFFECT_SHADERS / path)


class PostEffect(values.Checked):
    """`shader` is a `.fs` file with `vec3 effect(vec2 uv)`, or `outline`, `vignette`, `grain` or `pixelate`.

    It runs on the finished picture, or at the `linear` stage on the exposed light before bloom and tone mapping.
    `uniforms` are as a material's.
    """

    shader: UserStage
    uniforms: Uniforms

    _checks = {  # noqa: RUF012
        "shader": _source,
        "stage": partial(values.choice, choices=EFFECT_STAGES),
        "uniforms": lambda _, given: given,
    }

    def __init__(
        self,
        shader: str | os.PathLike[str] | UserStage,
        uniforms: Mapping[str, Any] | None = None,
        stage: Literal["finished", "linear"] = "finished",
    ) -> None:
        self._edits = EditCounter()
        self.__setattr__("shader", shader)
        self.__setattr__("uniforms", uniforms or {})
        self.stage = stage

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "uniforms":
            value = Uniforms(value, self._edits.count)
        super().__setattr__(name, value)
        self._edits.count()

    @property
    def revision(self) -> int:
        """Rises with every edit."""
        return self._edits.value

    @property
    def is_animated(self) -> bool:
        return self.shader.mentions("u_time")

    def __repr__(self) -> str:
        return f"PostEffect({str(self.shader.path)!r}, {self.uniforms!r}, {self.stage!r})"
