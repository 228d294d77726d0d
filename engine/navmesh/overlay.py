"""A navmesh as objects of a scene: its faces, a marker at each problem, and a route."""

import dataclasses
import itertools
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Floats, Vec3, normalized
from engine.core.diagnostics import InputError
from engine.core.paths import SHADERS
from engine.navmesh.build.floor import HEIGHT_ERROR, WalkableFloor
from engine.navmesh.materials import COLORS
from engine.navmesh.reader import is_navmesh, read_navmesh
from engine.navmesh.route import Route, Router
from engine.navmesh.rules import Problem, check
from engine.scene.instances import InstanceGroup, Part
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.scene import Scene
from engine.scene.transforms import Z_UP_TO_Y_UP
from engine.shading.features import Feature

__all__ = ["NavmeshOverlay", "Problem", "Route", "floor_overlay", "is_navmesh"]

UNKNOWN_COLOR = (0.55, 0.55, 0.55)
MARKER_COLORS = {"error": (1.0, 0.0, 1.0), "warning": (1.0, 0.55, 0.0)}
REACHABLE_COLOR, CUT_OFF_COLOR = (0.15, 0.8, 0.25), (0.95, 0.15, 0.12)
ROUTE_COLOR = (1.0, 1.0, 1.0)
OVERLAY_OPACITY = 0.5
_MARKERS_PER_RULE = 200  # more would hide the mesh
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


class NavmeshOverlay:
    """Reads and checks a file, raising `InputError` if it is no navmesh. All positions are in world space.

    It is opaque when `alone`, and translucent for laying over a level. To reload, detach it and make another.
    """

    def __init__(self, path: Path, *, alone: bool, up: str = "y") -> None:
        self.path = path
        mesh = read_navmesh(path)
        if up == "z":
            mesh = dataclasses.replace(mesh, positions=mesh.positions @ Z_UP_TO_Y_UP[:3, :3])
        self._mesh = mesh
        self.problems = check(mesh).problems
        self.route_failure: str | None = None  # why the last `show_route` found none
        self._scene: Scene | None = None
        self._visible = True
        self._route: list[InstanceGroup] = []

        colors = np.array([*COLORS, UNKNOWN_COLOR], np.float32)[mesh.guessed_kinds[mesh.triangle_faces]]
        faces = _faces(mesh.positions[mesh.triangles], colors, alone=alone)
        self._faces = faces.mesh
        self._fixed = [InstanceGroup([[faces]], name="navmesh"), *_problem_markers(self.problems)]

    @property
    def visible(self) -> bool:
        return self._visible

    @visible.setter
    def visible(self, value: bool) -> None:
        self._visible = bool(value)
        for objects in self._fixed + self._route:
            objects.visible = self._visible

    def attach(self, scene: Scene) -> None:
        """Show it in this scene, and in no other."""
        self.detach()
        self._scene = scene
        for objects in self._fixed + self._route:
            scene.insert(objects)

    def detach(self) -> None:
        if self._scene is not None:
            for objects in self._fixed + self._route:
                self._scene.remove(objects)
        self._scene = None

    def pick(self, origin: ArrayLike, direction: ArrayLike) -> Floats | None:
        """Where a ray first meets the navmesh."""
        hit = self._solid_copy.raycast(origin, direction)
        return hit.point if hit else None

    def show_route(self, start: ArrayLike, end: ArrayLike) -> Route | None:
        """Draw the way between two points. If there is none, both are marked and `route_failure` says why."""
        self.clear_route()
        try:
            router = self._router
        except InputError as error:
            self.route_failure = error.diagnostics[0].message
            return None
        places = router.locate(start), router.locate(end)
        route = router.route(*places)
        self.route_failure = None if route else router.why_no_route(*places)
        color = ROUTE_COLOR if route else MARKER_COLORS["error"]
        self._route = [_markers("navmesh route ends", [place.position for place in places], [color] * 2)]
        if route:
            self._route.append(_ribbon(route.points))
        for objects in self._route:
            objects.visible = self._visible
            if self._scene is not None:
                self._scene.insert(objects)
        return route

    def clear_route(self) -> None:
        if self._scene is not None:
            for objects in self._route:
                self._scene.remove(objects)
        self._route, self.route_failure = [], None

    @cached_property
    def _router(self) -> Router:
        return Router(self._mesh)

    @cached_property
    def _solid_copy(self) -> Scene:
        """The drawn faces let rays through, so that they never stop a walker or a click on the level."""
        scene = Scene()
        scene.add(self._faces, Material())
        return scene


def floor_overlay(floor: WalkableFloor, start: ArrayLike | None = None) -> InstanceGroup:
    """Built floor to lay over its level: green where `start` reaches, else red. With no start, the largest island."""
    colors = np.where(floor.reachable(floor.foothold(start))[:, None], REACHABLE_COLOR, CUT_OFF_COLOR)
    # The triangles only come near the ground, so they are lifted clear of it.
    corners = floor.positions[floor.triangles] + (0, HEIGHT_ERROR * floor.agent.height, 0)
    return InstanceGroup([[_faces(corners, colors, alone=False)]], name="walkable floor")


def _faces(triangles: Floats, colors: Floats, *, alone: bool) -> Part:
    """Each triangle has corners of its own, so that the shader can tell from their UVs how near an edge is."""
    corners = triangles.reshape(-1, 3)
    normals = normalized(np.cross(corners[1::3] - corners[0::3], corners[2::3] - corners[0::3]))
    uvs = np.tile(np.eye(3, 2, dtype=np.float32), (len(colors), 1))
    material = _material("navmesh", "faces", 1)
    material.uniforms["fill"] = 1.0 if alone else OVERLAY_OPACITY
    material.alpha, material.depth_offset = ("opaque", 0) if alone else ("blend", 2)
    mesh = Mesh(corners, np.arange(len(corners)), normals.repeat(3, axis=0), uvs, colors.repeat(3, axis=0))
    return Part(mesh, material)


def _material(name: str, shader: str, sort_order: int) -> Material:
    material = Material(Feature(0), name=name, shader=SHADERS / "navmesh" / shader, alpha="blend", two_sided=True)
    material.collide, material.sort_order = False, 1000 + sort_order  # over the level's own water and glass
    return material


def _problem_markers(problems: tuple[Problem, ...]) -> list[InstanceGroup]:
    marked: list[Problem] = []
    for rule, group in itertools.groupby(problems, lambda problem: problem.rule):
        if rule != "layout":  # that is about the text, and has no place
            found = list(group)
            marked += found[:: -(-len(found) // _MARKERS_PER_RULE)]
    marked.reverse()  # errors are drawn last, on top
    colors = [MARKER_COLORS[problem.severity] for problem in marked]
    return [_markers("navmesh problems", [problem.position for problem in marked], colors)] if marked else []


def _markers(name: str, points: list[Vec3], colors: list[Vec3]) -> InstanceGroup:
    corners = np.repeat(points, 4, axis=0)
    return _squares(name, "marker", 3, corners, np.zeros_like(corners), np.repeat(colors, 4, axis=0))


def _ribbon(points: Floats) -> InstanceGroup:
    starts, ends = points[:-1], points[1:]
    corners = np.stack([starts, ends, ends, starts], axis=1).reshape(-1, 3)
    headings = normalized(ends - starts).repeat(4, axis=0)
    return _squares("navmesh route", "ribbon", 2, corners, headings, np.tile(ROUTE_COLOR, (len(corners), 1)))


def _squares(
    name: str, shader: str, sort_order: int, corners: Floats, normals: Floats, colors: Floats
) -> InstanceGroup:
    """Squares with no area, which their vertex shader opens to a fixed size on screen."""
    count = len(corners) // 4
    triangles = (4 * np.arange(count)[:, None] + (0, 1, 2, 0, 2, 3)).ravel()
    mesh = Mesh(corners, triangles, normals, np.tile(_SQUARE, (count, 1)), colors)
    return InstanceGroup([[Part(mesh, _material(name, shader, sort_order))]], name=name)
