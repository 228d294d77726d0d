"""Sampling many keyframed channels at once."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, normalized
from engine.formats.models.model import Channel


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


class Curves:
    """Tracks of one width, with their keys end to end in one array. `rotations` are interpolated on the sphere."""

    def __init__(self, tracks: Sequence[Track], width: int, rotations: bool = False) -> None:
        self._rotations = rotations
        # Most tracks of a clip share their times, which are then searched once.
        timelines: dict[Hashable, tuple[int, Track]] = {}
        keys = (((track.channel.times.tobytes(), track.duration), track) for track in tracks)
        self._timeline_of = np.array([timelines.setdefault(key, (len(timelines), t))[0] for key, t in keys], np.intp)
        times = [track.channel.times for _, track in timelines.values()]
        counts = np.array([len(each) for each in times], np.intp)
        self._times = np.concatenate([np.zeros(0), *times])
        self._last = np.cumsum(counts) - 1
        self._first = self._last - counts + 1
        self._periods = np.array([track.duration or 1.0 for _, track in timelines.values()])
        # Each timeline is shifted past the one before it, so that one binary search serves them all.
        self._shifts = np.arange(len(times)) * (2 * np.abs(self._times).max(initial=0) + 2)
        self._shifted = self._times + self._shifts.repeat(counts)

        channels = list(dict.fromkeys(track.channel for track in tracks))
        sizes = [channel.values.size // width for channel in channels]
        start_of = dict(zip(channels, np.cumsum([0, *sizes]).tolist(), strict=False))
        self._values = np.concatenate(
            [np.zeros((0, width), np.float32), *(c.values.reshape(-1, width) for c in channels)]
        )
        is_cubic = np.array([track.channel.interpolation == "cubic" for track in tracks], bool)
        self._cubic = np.flatnonzero(is_cubic)
        self._strides = np.where(is_cubic, 3, 1)
        self._starts = np.array([start_of[track.channel] for track in tracks], np.intp) + is_cubic
        self._blends = np.array([track.channel.interpolation != "step" for track in tracks], np.float64)

    def at(self, time: float) -> Floats:
        """(tracks, width). A track holds its first value before its first key, and its last after its last."""
        now = np.maximum(time % self._periods, self._times[self._first])
        before = np.minimum(self._shifted.searchsorted(now + self._shifts, "right") - 1, self._last)
        has_next = before < self._last
        steps = self._times[before + has_next] - self._times[before]
        shares = (now - self._times[before]) * has_next / np.where(has_next, steps, 1)

        timelines = self._timeline_of
        rows = self._starts + self._strides * (before - self._first)[timelines]
        next_rows = rows + self._strides * has_next[timelines]
        start, end = self._values.take(rows, axis=0), self._values.take(next_rows, axis=0)
        share = (shares[timelines] * self._blends)[:, None]
        result = _slerp(start, end, share) if self._rotations else start + (end - start) * share
        if len(cubic := self._cubic):
            step = steps[timelines[cubic], None]
            leaving, arriving = self._values[rows[cubic] + 1] * step, self._values[next_rows[cubic] - 1] * step
            result[cubic] = _hermite(start[cubic], leaving, end[cubic], arriving, share[cubic])
        return normalized(result) if self._rotations else result


def _slerp(start: Floats, end: Floats, share: Floats) -> Floats:
    """The short way round. The result is not of length 1."""
    cosine = np.einsum("ij,ij->i", start, end)[:, None]
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), np.float32(1e-3))
    turned = angle * share.astype(np.float32)
    result: Floats = (start * np.sin(angle - turned) + end * np.copysign(np.sin(turned), cosine)).astype(np.float64)
    return result


def _hermite(start: Floats, leaving: Floats, end: Floats, arriving: Floats, share: Floats) -> Floats:
    rest = 1 - share
    result: Floats = (
        start + (end - start) * share**2 * (3 - 2 * share) + (leaving * rest - arriving * share) * share * rest
    )
    return result
