"""The rows that set our frames beside another renderer's."""

from collections.abc import Iterator

from comparison.exchange import write_world
from comparison.figures import Figure, Run, Unavailable
from comparison.remote import Remote, peer_version
from comparison.sides import Ours, same_picture, save_picture, take_turns
from engine.bench import scenes

# Wider chunks are fewer draws, but so wide that nothing near the camera gets its most detailed level.
_CELL, _COARSE_CELL = 32, 64


def panda(run: Run) -> Iterator[Figure]:
    name, path = f"Panda3D {peer_version(run.peer_python, 'panda3d')}", run.folder / "world.npz"
    for objects, frames, wanted in ((10_000, 40, 1.5), (100_000, 15, 3)):
        layout, label = scenes.grid(objects), f"{objects:,} objects"
        write_world(path, layout, frames)
        with (
            Remote(run.peer_python, "peer_panda", run.folder, path, "objects", _CELL) as nodes,
            Remote(run.peer_python, "peer_panda", run.folder, path, "chunks", _CELL) as chunks,
            Remote(run.peer_python, "peer_panda", run.folder, path, "chunks", _COARSE_CELL) as coarse,
            Ours(layout.scene()) as ours,
        ):
            _require_same_driver(ours, nodes)
            picture = ours.picture()
            yield same_picture(run, f"{label}, LODNodes", {"ours": picture, "panda": nodes.picture()}, 0.5)
            # A chunk changes level as a whole, so some of its objects have another outline.
            yield same_picture(run, f"{label}, chunks", {"ours": picture, "panda": chunks.picture()}, 4, block=16)
            save_picture(run, f"{label} coarse chunks panda", coarse.picture())
            results = take_turns([ours, nodes, chunks, coarse], run.count(frames))
        we, each, merged, rough = (result["ms"] for result in results)
        yield Figure(f"{label}: ours", we, "ms")
        yield Figure(f"{label}: faster than {name}, a LODNode each", each / we, "x", at_least=wanted)
        yield Figure(f"{label}: faster than {name}, hand-merged chunks", merged / we, "x", at_least=1)
        yield Figure(f"{label}: faster than {name}, wider, coarser chunks", rough / we, "x")


def pyrender(run: Run) -> Iterator[Figure]:
    name, path = f"pyrender {peer_version(run.peer_python, 'pyrender')}", run.folder / "world.npz"
    layout, frames = scenes.grid(10_000), 7
    write_world(path, layout, frames)
    with Ours(layout.scene()) as ours:
        for way, label, wanted in (("nodes", "a node each", 50), ("instances", "instanced", None)):
            with Remote(run.peer_python, "peer_pyrender", run.folder, path, way) as peer:
                _require_same_driver(ours, peer)
                # It always multisamples, so edges differ.
                yield same_picture(run, label, {"ours": ours.picture(), "pyrender": peer.picture()}, 1, block=8)
                we, they = (result["ms"] for result in take_turns([ours, peer], run.count(frames)))
            yield Figure(f"10,000 objects: {name}, {label}", they, "ms")
            yield Figure(f"10,000 objects: faster than {name}, {label}", they / we, "x", at_least=wanted)


def _require_same_driver(ours: Ours, peer: Remote) -> None:
    if (driver := peer.ask("driver")) != ours.renderer.name:
        raise Unavailable(f"the peer draws with {driver}, and we with {ours.renderer.name}")
