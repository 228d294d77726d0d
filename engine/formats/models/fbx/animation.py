"""FBX animation stacks as clips. Euler curves and pivots become keys of translation, rotation and scale."""

import itertools
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.formats.limits import MAX_SAMPLED_KEYS, is_placeable
from engine.formats.models.fbx.document import Document, FbxObject
from engine.formats.models.fbx.placement import ANIMATED_PROPERTIES, local_transforms
from engine.formats.models.geometry.transforms import decompose_all
from engine.formats.models.model import Channel, ChannelPath, Clip

_TICKS_PER_SECOND = 46_186_158_000
_LARGEST_TURN = 15.0  # degrees between two keys, so that a quaternion follows the Euler angles
_PATHS: tuple[ChannelPath, ...] = ("translation", "rotation", "scale")

Curves = dict[tuple[str, int], tuple[Floats, Floats]]  # times and values, by property and axis


class Mounting(NamedTuple):
    """A node's place in the model, where its transform is `before @ (FBX's own) @ after`."""

    place: int
    before: Floats
    after: Floats


def read_clips(document: Document, mountings: Mapping[FbxObject, Mounting]) -> tuple[Clip, ...]:
    """Raises ValueError for a corrupt curve. Curves are followed in straight lines from key to key."""
    clips: dict[str, Clip] = {}
    budget = MAX_SAMPLED_KEYS
    for number, stack in enumerate(_without_borrowed(document.each("AnimationStack"))):
        moved = {node: curves for node, curves in _curves(stack).items() if node in mountings}
        start = min((times[0] for curves in moved.values() for times, _ in curves.values()), default=0)
        channels, is_still = list[Channel](), True
        for node, curves in moved.items():
            times = _key_times(curves, budget)
            budget -= len(times)
            own, changes = _channels(node, curves, times, start, mountings[node])
            channels, is_still = channels + own, is_still and not changes
        if not is_still:
            name = stack.name if stack.name and stack.name not in clips else f"{stack.name or 'clip'}_{number}"
            clips[name] = Clip(name, tuple(channels))
    return tuple(clips.values())


def _without_borrowed(stacks: list[FbxObject]) -> list[FbxObject]:
    """Blender writes `Object|Action` for every pair that fits. An action that is named after an object is its alone."""
    pairs = [(re.sub(r"\.\d+$", "", stack.name.partition("|")[0]), stack.name.partition("|")[2]) for stack in stacks]
    owned = {action for owner, action in pairs if action.startswith(owner)}
    kept = (action.startswith(owner) or action not in owned for owner, action in pairs)
    return list(itertools.compress(stacks, kept))


def _curves(stack: FbxObject) -> dict[FbxObject, Curves]:
    """Those of the base layer."""
    found: dict[FbxObject, Curves] = {}
    for group in (
        group for layer in stack.connected("AnimationLayer")[:1] for group in layer.connected("AnimationCurveNode")
    ):
        name, node = next((pair for pair in group.outputs if pair[0] in ANIMATED_PROPERTIES), ("", group))
        for slot, curve in group.inputs if name else ():
            times, values = curve.record.child("KeyTime").array(), curve.record.child("KeyValueFloat").array()
            if slot in ("d|X", "d|Y", "d|Z") and len(times):
                if len(times) != len(values) or not is_placeable(values) or not np.abs(times).max() < 2**63:
                    raise ValueError(f"a curve of '{node.name[:80]}' has NaN keys, or more times than values")
                if (np.diff(times) < 0).any():
                    raise ValueError(f"the times of a curve of '{node.name[:80]}' run backwards")
                found.setdefault(node, {})[name, "XYZ".index(slot[2])] = times / _TICKS_PER_SECOND, values
    return found


def _key_times(curves: Curves, budget: int) -> Floats:
    times = np.unique(np.concatenate([times for times, _ in curves.values()]))
    steps = np.ones(len(times) - 1)
    for (name, _), curve in curves.items():
        if name == "Lcl Rotation":
            steps = np.maximum(steps, np.ceil(np.abs(np.diff(np.interp(times, *curve))) / _LARGEST_TURN))
    if steps.sum() >= budget:
        raise ValueError(f"its animation is over the limit of {MAX_SAMPLED_KEYS:,} keys")
    reached = np.append(0, np.cumsum(steps))
    return np.unique(np.interp(np.arange(reached[-1] + 1), reached, times))


def _channels(
    node: FbxObject, curves: Curves, times: Floats, start: float, mounting: Mounting
) -> tuple[list[Channel], bool]:
    """The node's channels that leave its saved pose, and whether any of them changes over time."""
    animated = {name: np.tile(node.vector(name, value), (len(times), 1)) for name, value in ANIMATED_PROPERTIES.items()}
    for (name, axis), curve in curves.items():
        animated[name][:, axis] = np.interp(times, *curve)
    own = np.concatenate([local_transforms(node, {}), local_transforms(node, animated)])
    if not is_placeable(matrices := mounting.before @ own @ mounting.after):
        raise ValueError(f"its animation takes '{node.name[:80]}' out of range")
    channels, changes = [], False
    for path, values in zip(_PATHS, decompose_all(matrices), strict=True):
        if path == "rotation":  # q and -q are one rotation, and neighbours should be near each other
            values[1:] *= np.cumprod(np.where((values[1:] * values[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
        if not np.allclose(values[1:], values[0], rtol=1e-5, atol=1e-5):
            changes |= not np.allclose(values[1:], values[1], rtol=1e-5, atol=1e-5)
            keys, rows = np.unique(times - start, return_index=True)
            channels.append(Channel(mounting.place, path, keys, values[1:][rows].astype(np.float32)))
    return channels, changes
