"""The key of the shader cache."""

from dataclasses import dataclass

from engine.shading.features import CASTS_SHADOW, Feature, Option
from engine.shading.stage import UserStage

NO_FEATURES, NO_OPTIONS = Feature(0), Option(0)


@dataclass(frozen=True)
class Variant:
    """Everything that shapes a program's source, and nothing else. A stage of None is the built-in one."""

    features: Feature = NO_FEATURES
    options: Option = NO_OPTIONS
    vertex: UserStage | None = None
    fragment: UserStage | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", Feature(self.features) & ~CASTS_SHADOW)
        if Option.TRANSMISSION in self.options:
            object.__setattr__(self, "options", self.options | Option.BEHIND)

    @property
    def defines(self) -> tuple[str, ...]:
        return (*(str(feature.name) for feature in self.features), *(f"SW_{option.name}" for option in self.options))
