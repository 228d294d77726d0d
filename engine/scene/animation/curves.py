"""Sampling many keyframed channels at once."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.formats.models.model import Channel

_BEFORE_AND_AFTER = np.array([[-1], [0]])


class Track(NamedTuple):
    """A channel, and the length of the clip with which it loops."""

    channel: Channel
    duration: float

    def extremes(self) -> tuple[Floats, Floats]:
        """Bounds on each component, at any time."""
        times, values = self.channel.times, self.channel.values
        if self.channel.interpolation != "cubic":
            return values.min(axis=0), values.max(axis=0)
        # Each of a Hermite segment's two tangents moves it by at most 4/27 of the tangent times the step.
        overshoot = 8 / 27 * np.diff(times).max(initial=0) * np.abs(values[:, ::2]).max(axis=(0, 1))
        return values[:, 1].min(axis=0) - overshoot, values[:, 1].max(axis=0) + overshoot


class _Timelines:
    """The key times of several tracks, end to end, so that one binary search serves them all."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        counts = np.array([len(track.channel.times) for track in tracks], np.intp)
        self._times = np.concatenate([np.zeros(0), *(track.channel.times for track in tracks)])
        self._last = np.cumsum(counts) - 1
        self._first = self._last - counts + 1
        self._earliest = self._times[self._first]
        self._periods = np.array([track.duration or 1.0 for track in tracks])
        self._shifts = np.arange(len(tracks)) * (2 * np.abs(self._times).max(initial=0) + 2)
        self._shifted = self._times + self._shifts.repeat(counts)

    def at(self, time: float) -> tuple[Ints, Floats, Floats]:
        """For each: the numbers of the keys before and after, the seconds between them, and the share that is past."""
        now = np.maximum(time % self._periods, self._earliest)
        keys = np.minimum(self._shifted.searchsorted(now + self._shifts, "right") + _BEFORE_AND_AFTER, self._last)
        start, end = self._times.take(keys)
        steps = end - start
        return keys - self._first, steps, (now - start) / np.where(steps, steps, np.inf)


class Curves:
    """Tracks of up to `width` components. The first `rotations` of them are interpolated on the sphere."""

    def __init__(self, tracks: Sequence[Track], width: int, rotations: int = 0) -> None:
        self._rotations = slice(rotations)
        # Most tracks of a clip share their times. Those are searched once, and each key's values lie side by side.
        sharing: dict[Hashable, list[int]] = {}
        for index, track in enumerate(tracks):
            sharing.setdefault((track.channel.times.tobytes(), track.duration), []).append(index)
        self._timelines = _Timelines([tracks[members[0]] for members in sharing.values()])
        self._timeline_of, self._starts = np.zeros((2, len(tracks)), np.intp)
        self._strides = np.zeros(len(sharing), np.intp)
        blocks, size = [np.zeros((0, width), np.float32)], 0
        for timeline, members in enumerate(sharing.values()):
            block, columns = _side_by_side([tracks[index].channel for index in members], width)
            self._timeline_of[members], self._starts[members] = timeline, size + columns
            self._strides[timeline] = block.shape[1]
            blocks.append(block.reshape(-1, width))
            size += len(blocks[-1])
        self._values = np.concatenate(blocks)
        self._cubic = np.flatnonzero([track.channel.interpolation == "cubic" for track in tracks])
        self._stepped = np.flatnonzero([track.channel.interpolation == "step" for track in tracks])

    def at(self, time: float) -> Floats:
        """(width, tracks), with rotations of any length. A track holds its first and last values beyond its keys."""
        keys, steps, shares = self._timelines.at(time)
        rows = (keys * self._strides).take(self._timeline_of, axis=1, mode="clip")
        rows += self._starts
        start, end = np.ascontiguousarray(self._values.take(rows, axis=0, mode="clip").swapaxes(1, 2))
        share = shares.astype(np.float32).take(self._timeline_of, mode="clip")
        share[self._stepped] = 0
        cubic = self._cubic
        if len(cubic):
            step = steps[self._timeline_of[cubic]]
            leaving, arriving = self._values[rows[0, cubic] + 1].T * step, self._values[rows[1, cubic] - 1].T * step
            smooth = _hermite(start[:, cubic], leaving, end[:, cubic], arriving, share[cubic])
        # In place, since fresh memory is what costs most here.
        turns = self._rotations
        share[turns], signs = _along_chords(start[:, turns], end[:, turns], share[turns])
        end[:, turns] *= signs
        end -= start
        end *= share
        start += end
        if len(cubic):
            start[:, cubic] = smooth
        return np.asarray(start)


def _side_by_side(channels: Sequence[Channel], width: int) -> tuple[Floats, Ints]:
    """(keys, columns, width), and the column of each channel. A cubic one has its tangents on either side."""
    values = {channel: channel.values.reshape(len(channel.times), -1, channel.values.shape[-1]) for channel in channels}
    block = np.zeros((len(channels[0].times), sum(each.shape[1] for each in values.values()), width), np.float32)
    column_of, column = {}, 0
    for channel, each in values.items():
        _, count, components = each.shape
        block[:, column : column + count, :components] = each
        column_of[channel], column = column + count // 2, column + count
    return block, np.array([column_of[channel] for channel in channels])


def _along_chords(start: Floats, end: Floats, share: Floats) -> tuple[Floats, Floats]:
    """The shares of the straight lines between quaternions that point where these shares of the arcs do.

    The second result is the sign that `end` needs for the short way round.
    """
    cosine = np.einsum("in,in->n", start, end)
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), np.float32(1e-3))
    turned = angle * share
    behind, ahead = np.sin(turned), np.sin(angle - turned)
    return behind / (behind + ahead), np.copysign(1, cosine)


def _hermite(start: Floats, leaving: Floats, end: Floats, arriving: Floats, share: Floats) -> Floats:
    rest = 1 - share
    result: Floats = (
        start + (end - start) * share**2 * (3 - 2 * share) + (leaving * rest - arriving * share) * share * rest
    )
    return result
