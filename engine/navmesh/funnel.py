"""The shortest way through a strip of triangles that has been laid flat. Points of the plane are complex numbers."""

from typing import NamedTuple

LEFT, RIGHT = 1, -1


class Waypoint(NamedTuple):
    at: complex
    distance: float  # from the start, by the shortest way
    previous: "Waypoint | None"
    vertex: int = -1  # of the mesh
    step: int = 0  # how many edges of the strip come before the first that ends here


class Funnel(NamedTuple):
    """The shortest ways to both ends of the last edge crossed. They run together as far as `apex`.

    It is immutable, so that the branches of a search can share it.
    """

    apex: Waypoint
    left: tuple[Waypoint, ...] = ()
    right: tuple[Waypoint, ...] = ()

    def extended(self, side: int, at: complex, vertex: int = -1, step: int = 0) -> "Funnel":
        """With a new end on one side."""
        apex = self.apex
        near, far = (self.left, self.right) if side == LEFT else (self.right, self.left)
        while near and not _bends((near[-2] if len(near) > 1 else apex).at, near[-1].at, at, side):
            near = near[:-1]
        while not near and far and _bends(apex.at, far[0].at, at, -side):
            apex, far = far[0], far[1:]
        previous = near[-1] if near else apex
        near = (*near, Waypoint(at, previous.distance + abs(at - previous.at), previous, vertex, step))
        return Funnel(apex, near, far) if side == LEFT else Funnel(apex, far, near)

    def reach(self, at: complex, step: int = 0) -> Waypoint:
        """The end of the shortest way to a point on the last edge, or in the triangle beyond it."""
        return self.extended(LEFT, at, step=step).left[-1]


def turn(a: complex, b: complex, c: complex) -> float:
    """Positive when the way from `a` through `b` to `c` bends left."""
    return ((b - a).conjugate() * (c - a)).imag


def _bends(a: complex, b: complex, c: complex, side: int) -> bool:
    """Rounding must not decide for points in line: `c` may lie between `a` and `b`, where going by `b` is a detour."""
    change = (b - a).conjugate() * (c - b)
    return side * change.imag > 1e-9 * abs(change.real)


def unwound(last: Waypoint) -> list[Waypoint]:
    waypoints = [last]
    while previous := waypoints[-1].previous:
        waypoints.append(previous)
    return waypoints[::-1]
