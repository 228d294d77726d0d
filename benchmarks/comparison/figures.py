"""A measured figure, its target, and the settings of a run."""

from dataclasses import dataclass
from pathlib import Path

SIZE = (1280, 720)


@dataclass(frozen=True)
class Figure:
    """With neither bound it only informs. A `check` that fails means that the row's other figures are void."""

    name: str
    value: float
    unit: str = ""
    at_most: float | None = None
    at_least: float | None = None
    check: bool = False

    @property
    def met(self) -> bool | None:
        if self.at_most is None and self.at_least is None:
            return None
        under = self.at_most is None or self.value <= self.at_most
        return bool(under and (self.at_least is None or self.value >= self.at_least))

    def __str__(self) -> str:
        bounds = [("at least", self.at_least), ("at most", self.at_most)]
        target = ", ".join(f"{words} {bound:,g}" for words, bound in bounds if bound is not None)
        if self.at_least is not None and self.at_least == self.at_most:
            target = f"exactly {self.at_least:,g}"
        verdict = {None: "", True: "ok", False: "FAILED" if self.check else "MISSED"}[self.met]
        value = f"{self.value:,}" if isinstance(self.value, int) else f"{self.value:,.2f}"
        return f"  {self.name:68}{value:>11} {self.unit:4}{target:16}{verdict}".rstrip()


@dataclass(frozen=True)
class Run:
    folder: Path  # temporary
    pictures: Path | None
    peer_python: str
    quick: bool

    def count(self, usual: int) -> int:
        return max(1, usual // 5) if self.quick else usual


class Unavailable(Exception):
    """A row cannot run on this machine."""
