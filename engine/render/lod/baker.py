"""The thread on which levels of detail are made."""

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary, WeakSet, ref

from engine.baking.lod.simplify import Advance
from engine.scene.mesh import Mesh

T = TypeVar("T")


class Bake(Generic[T]):
    """One piece of work, queued, running or done."""

    def __init__(self, executor: ThreadPoolExecutor, work: Callable[[Advance], T]) -> None:
        self.customers: WeakSet[object] = WeakSet()
        self.share_done = 0.0
        self._cancelled = False
        self.future = executor.submit(work, self._advance)

    def cancel(self) -> None:
        """A running bake stops at its next step."""
        self._cancelled = True
        self.future.cancel()

    def _advance(self, share: float) -> None:
        if self._cancelled:
            raise CancelledError
        self.share_done = share


class LodBaker:
    """One for each renderer. It keeps a result while its meshes live, so a level that is reloaded has it at once.

    With `background`, a frame does not wait for a bake.
    """

    def __init__(self, background: bool = False) -> None:
        self.background = background
        self._executor = ThreadPoolExecutor(1, "shadewright-lod")  # its thread starts with the first bake
        self._bakes: WeakKeyDictionary[Mesh, dict[Hashable, dict[Hashable, Bake[Any]]]] = WeakKeyDictionary()

    def request(
        self,
        customer: object,
        kind: str,
        meshes: Sequence[Mesh],
        work: Callable[[Advance], T],
        options: Hashable = None,
    ) -> Bake[T]:
        """The bake of that kind for those meshes. Its result must not refer to them, or they would never be freed."""
        versions = self._bakes.setdefault(meshes[0], {}).setdefault((kind, *map(ref, meshes)), {})
        if options not in versions:
            # Dragging a colour asks for a new impostor in every frame.
            for unwanted in [key for key, bake in versions.items() if not bake.customers]:
                versions.pop(unwanted).cancel()
            versions[options] = Bake(self._executor, work)
        versions[options].customers.add(customer)
        return versions[options]

    def release(self) -> None:
        for kinds in list(self._bakes.values()):
            for bake in (bake for versions in kinds.values() for bake in versions.values()):
                bake.cancel()
        self._executor.shutdown(cancel_futures=True)
        self._bakes.clear()
