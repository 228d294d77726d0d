"""Freeing GL objects."""

from typing import Protocol


class Owner(Protocol):
    def release(self) -> None: ...


def release_all(*owners: Owner | None) -> None:
    for owner in filter(None, owners):
        owner.release()
