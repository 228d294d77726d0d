"""Our own CPU time for clips, for edits in place, and on plain OpenGL 3.3.

Run: python benchmarks/geometry.py [clips] [edits] [plain] [--quick]. The exit status is 1 when a target is missed.
Pictures are small, since only the time outside the driver counts.
"""

import dataclasses
import statistics
import sys
import time

import numpy as np
from comparison.figures import Figure

from engine import Camera, Material, Mesh, Renderer, Scene
from engine.bench.scenes import swaying
from engine.formats.models.model import Channel, Clip, Node, Skin
from engine.gpu.context import Device
from engine.scene.animation.motion import Motion
from engine.scene.animation.rig import Rig
from engine.scene.instances import InstanceGroup, Part
from engine.scene.transforms import placements

SIZE = (320, 180)
QUICK = "--quick" in sys.argv
FRAMES = 15 if QUICK else 60
JOINTS, KEYS = 24, 31


def tube(rings, sides, random, height=1.0, **attributes):
    """Upright, and each one different."""
    y, angle = np.meshgrid(np.linspace(0, height, rings), np.arange(sides) * 2 * np.pi / sides, indexing="ij")
    radius = random.uniform(0.2, 0.3, y.shape)
    here = np.arange((rings - 1) * sides)
    beside = here // sides * sides + (here + 1) % sides
    triangles = np.stack([here, here + sides, beside, beside, here + sides, beside + sides], axis=1).reshape(-1, 3)
    return Mesh(
        np.stack([radius * np.cos(angle), y, radius * np.sin(angle)], -1).reshape(-1, 3), triangles, **attributes
    )


def spots(count, spacing):
    side = int(np.ceil(count**0.5))
    x, z = np.divmod(np.arange(count), side)
    return np.stack([x - side / 2, 0 * x, z - side / 2], axis=1) * spacing


def level(width):
    scene = Scene()
    corners = np.array([(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1)]) * width
    scene.add(Mesh(corners, [(0, 1, 2), (0, 2, 3)]), Material())
    scene.camera = Camera(eye=(0, 0.4 * width, 0.7 * width), target=(0, 0, 0))
    return scene


def channels(node, at, random):
    """Translation, rotation and scale, as an exporter that samples every frame writes them."""
    times = np.linspace(0, random.uniform(1, 2), KEYS)
    turns = np.append(random.uniform(-0.05, 0.05, (KEYS, 3)), np.ones((KEYS, 1)), axis=1)
    values = {
        "translation": at + random.uniform(-0.01, 0.01, (KEYS, 3)),
        "rotation": turns / np.linalg.norm(turns, axis=1, keepdims=True),
        "scale": random.uniform(0.99, 1.01, (KEYS, 3)),
    }
    return [Channel(node, path, times, keys.astype(np.float32)) for path, keys in values.items()]


def node_at(at, parent=None):
    return Node("node", parent, placements(at)[0].astype(np.float64), translation=tuple(at))


def animated_nodes(random):
    """Each has its own mesh and its own clip."""
    scene, material, places = level(50), Material(), spots(1000, 1.5)
    clips = [Clip(str(n), tuple(channels(n, at, random))) for n, at in enumerate(places)]
    rig = Rig([node_at(at) for at in places], clips)
    for node in range(len(places)):
        scene.insert(InstanceGroup([[Part(tube(3, 6, random), material)]], motion=Motion(rig, [node], np.eye(4))))
    return scene


def characters(random):
    """One mesh. Each has its own skeleton, of four limbs, and its own clip."""
    scene, material, step = level(20), Material(), 2 / JOINTS
    lower = np.repeat(np.minimum(np.arange(JOINTS), JOINTS - 2), 8)
    joints, weights = lower[:, None] + (0, 1, 0, 0), np.tile((0.7, 0.3, 0, 0), (len(lower), 1))
    mesh = tube(JOINTS, 8, random, height=2.0, joints=joints, weights=weights)
    parents = [None, *(0 if joint % 6 == 0 else joint - 1 for joint in range(1, JOINTS))]
    offsets = [np.array([0, (joint - (parent or 0)) * step, 0]) for joint, parent in enumerate(parents)]
    binds = placements([(0, -joint * step, 0) for joint in range(JOINTS)]).astype(np.float64)
    for place in placements(spots(100, 1.5)):
        times = np.linspace(0, random.uniform(1, 2), KEYS)
        keyed = (dataclasses.replace(c, times=times) for n, at in enumerate(offsets) for c in channels(n, at, random))
        rig = Rig([node_at(*pair) for pair in zip(offsets, parents, strict=True)], [Clip("walk", tuple(keyed))])
        motion = Motion(rig, [0], place, Skin(tuple(range(JOINTS)), binds))
        scene.insert(InstanceGroup([[Part(mesh, material)]], motion=motion))
    return scene


def frame(renderer, scene, index, seconds=0.0):
    """The frame's statistics, and this thread's whole time in it, the driver's included."""
    started = time.thread_time()
    stats = renderer.render(scene, swaying(scene.camera, index), seconds)
    spent = 1000 * (time.thread_time() - started)
    renderer.read()
    return stats, spent


def clips(random):
    for label, make in (("1,000 animated nodes", animated_nodes), ("100 characters of 24 joints", characters)):
        scene = make(random)
        for light, sun in {"sun shadows": scene.sun, "no sun": None}.items():
            scene.sun = sun
            with Renderer.headless(*SIZE, quality="fast") as renderer:
                playing, paused = [], []
                for index in range(FRAMES):
                    playing.append(frame(renderer, scene, 2 * index, index / 60)[0])
                    paused.append(frame(renderer, scene, 2 * index + 1, index / 60)[0])
            whole, still = (statistics.median(stats.cpu_ms for stats in frames) for frames in (playing, paused))
            yield Figure(f"{label}, {light}: a whole frame", whole, "ms")
            yield Figure(f"{label}, {light}: over one with the time held", whole - still, "ms", at_most=3)
            yield Figure(f"{label}: objects drawn", playing[-1].objects_drawn, at_least=101, check=True)
            yield Figure(f"{label}: late compiles", playing[-1].late_compiles, at_most=0)


def edits(random):
    scene, materials = level(150), [Material(color=color) for color in random.random((16, 3))]
    places = placements(spots(10_000, 1.5))
    groups = [scene.add(tube(3, 6, random), materials[n % 16], place) for n, place in enumerate(places)]
    actions = {
        "adding": lambda n, mesh: scene.add(mesh, materials[n % 16], places[n] @ placements((0, 2, 0))),
        "removing": lambda n, _: scene.remove(groups[3 * n]),
        "first moving": lambda n, _: setattr(groups[3 * n + 1], "transforms", places[n] @ placements((0, 4, 0))),
    }
    with Renderer.headless(*SIZE, quality="fast") as renderer:
        renderer.prepare(scene)
        for label, action in actions.items():
            extra = []
            for index in range(FRAMES):
                mesh, usual = tube(3, 6, random), frame(renderer, scene, 2 * index)[0].cpu_ms
                started = time.thread_time()
                action(index, mesh)
                asking = 1000 * (time.thread_time() - started)
                extra.append(asking + frame(renderer, scene, 2 * index + 1)[0].cpu_ms - usual)
            name = f"{label} one of 10,000 meshes, over a usual frame"
            yield Figure(name, statistics.median(extra), "ms", at_most=5)
            yield Figure(f"{label}: the slowest of {FRAMES}", max(extra), "ms")


def plain(random):
    scene, material = level(120), Material()
    places = placements(random.permutation(spots(6000, 1.5)))
    for copies in places.reshape(300, -1, 4, 4):
        scene.add([tube(4, 8, random), tube(2, 4, random)], material, copies, radii=[80, 0])
    results = {}
    devices = {indirect: Device.headless() for indirect in (True, False)}
    if not devices[True].profile.indirect_draws:
        return
    devices[False].profile = dataclasses.replace(devices[False].profile, indirect_draws=False)
    sides = {}
    for indirect, device in devices.items():
        device.activate()
        sides[indirect] = Renderer(device, quality="fast"), device.ctx.simple_framebuffer(SIZE)
    for index in range(FRAMES):
        for indirect, (renderer, target) in sides.items():
            started = time.thread_time()
            stats = renderer.render(scene, swaying(scene.camera, index), target=target)
            results.setdefault(indirect, []).append(
                (stats.cpu_ms, 1000 * (time.thread_time() - started), stats.draw_calls)
            )
            renderer.read()
    (ours, whole, calls), (ours_plain, whole_plain, calls_plain) = (
        np.median(results[side], axis=0) for side in (True, False)
    )
    yield Figure(f"300 meshes of two LODs, indirect: {calls:,.0f} draws", ours, "ms")
    yield Figure(f"on plain 3.3: {calls_plain:,.0f} draws", ours_plain, "ms")
    yield Figure("plain over indirect", ours_plain / ours, "x", at_most=1.5)
    # The loop of plain draws is timed as the driver's, so this counts against us all that it adds, the driver's too.
    yield Figure(
        "the same, with all that the thread spends more counted as ours", 1 + (whole_plain - whole) / ours, "x"
    )
    for renderer, _ in sides.values():
        renderer.release()


def main():
    rows = [row for row in (clips, edits, plain) if row.__name__ in sys.argv] or (clips, edits, plain)
    missed = False
    for row in rows:
        print(row.__name__)
        for figure in row(np.random.default_rng(1)):
            print(figure, flush=True)
            missed |= figure.met is False
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
