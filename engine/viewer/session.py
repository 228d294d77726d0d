"""What the person at the window can do. Keys and panels both act through a `Session`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from engine.core.arrays import Floats, Vec3
from engine.core.diagnostics import InputError
from engine.core.user_cache import cache_folder
from engine.editing.contents import Item
from engine.editing.recovery import Recovery
from engine.formats.level.looks import NO_LOOK
from engine.navmesh.build.agent import Agent
from engine.navmesh.build.level import start_of
from engine.navmesh.overlay import Problem
from engine.render.renderer import Renderer
from engine.render.settings import DebugView
from engine.scene.camera import Camera
from engine.scene.collision.collider import Pick
from engine.scene.collision.walker import step_for
from engine.scene.material import Material
from engine.scene.scene import Scene
from engine.viewer.adding import Adder
from engine.viewer.controls import Controls, Mode
from engine.viewer.editor import Editor
from engine.viewer.lens import Lens
from engine.viewer.live.exporting import LiveExport
from engine.viewer.live.floor import LiveFloor
from engine.viewer.live.level import LiveLevel
from engine.viewer.options import ViewerOptions
from engine.viewer.state import Clock, Messages, OpenPanels, Selection, Spot

Request = Literal["screenshot", "close"]
DEBUG_VIEWS: tuple[DebugView | None, ...] = (None, *get_args(DebugView))


class Session:
    """Holds the parts of the window's state, and the actions that involve more than one of them."""

    def __init__(
        self, path: Path, options: ViewerOptions, renderer: Renderer, wake: Callable[[], None] = lambda: None
    ) -> None:
        self.renderer = renderer
        self.live = LiveLevel(path, options, renderer, wake)
        self.live.navmesh.show(options.show_navmesh)
        self.floor = LiveFloor(wake)
        self.controls = Controls(Camera())
        self.clock, self.messages, self.selection = Clock(), Messages(), Selection()
        self.panels = OpenPanels(options.panels)
        self.editor = Editor(self.live, self.selection, self.controls, self.clock, self.messages)
        self.add = Adder(self.live, self.editor, self.selection, self.controls)
        self.lens = Lens(self.live, self.editor, self.controls)
        self.export = LiveExport(self.live, self.messages, wake)
        self.recovery = Recovery(self.live.workspace, cache_folder("unsaved"))
        self._requests: set[Request] = set()
        self._staging = options.staging
        self._visited: int | None = None
        self._home_sun: Vec3 | None = None
        self._own_look = options.level.look  # which a viewpoint that names none shows
        self._has_look_flag = options.level.look is not None

    @property
    def progress(self) -> tuple[str, float] | None:
        """What is going on in the background, and how far it is."""
        building = ("Finding the walkable floor", 0) if self.floor.is_building else None
        return self.live.progress or self.export.progress or building or self.renderer.refining

    @property
    def has_view(self) -> bool:
        """There is something to draw, and the first load has aimed the camera."""
        return not self.live.is_empty and (self.controls.home is not None or not self.live.progress)

    def request(self, what: Request) -> None:
        """Ask the window's loop for something that only it can do."""
        self._requests.add(what)

    def take_request(self, what: Request) -> bool:
        requested, self._requests = what in self._requests, self._requests - {what}
        return requested

    def update(self, patience: float | None = 0) -> None:
        """Catch up with the edits and the files. It waits `patience` seconds for a load, or with None to its end."""
        live, before = self.live, self.live.level
        live.update(patience)
        if live.level is not before and live.loaded:
            self.controls.fit(live.loaded.bounds, live.loaded.walker_height, step_for(live.scene))
            if not before:
                self.floor.agent = Agent.of(live.scene.player)
            self.editor.apply_isolation()
            if before:
                self.selection.follow(before, live.loaded.level)
        if self.controls.home is None and not live.progress:
            self._start()
        self.lens.follow()
        self.export.update()
        is_settled = not (live.workspace.history.is_held or self.editor.isolated)
        if self.floor.update(live.scene, live.workspace.revision, may_build=is_settled, patience=patience and 0):
            live.touch()
        self.messages.overrule(live.path, live.take_overruled())
        self._update_recovery()

    def _update_recovery(self) -> None:
        try:
            self.recovery.update()
        except InputError as error:
            self.messages.say(f"Unsaved edits would not survive a crash: {error}", 8)

    def close(self) -> None:
        self.live.close()
        self.floor.close()
        self.export.cancel()
        self.recovery.close()

    def starting_camera(self) -> Camera:
        live, scene = self.live, self.live.scene
        scene.camera = scene.camera or (live.level.start if live.level else None)
        return self._staging.camera(scene, self.controls.aspect, live.viewpoints)

    def _start(self) -> None:
        """Aim the camera, once there is something to see."""
        live, scene = self.live, self.live.scene
        if (bounds := live.loaded.bounds if live.loaded else scene.bounds()) is None:
            return
        if live.navmesh.is_alone:
            self.controls.fit(bounds, 1.8)
            self.panels.open("Navmesh")
        self.controls.start_at(self.starting_camera())
        staged = Scene()  # shows which sun the flags ask for, and leaves the level's own alone
        staged.sun = None
        self._staging.apply_surroundings(staged, live.viewpoints)
        self._home_sun = staged.sun.direction if staged.sun else None
        self._show_sun(self._home_sun)
        self._show_look_of(self._staging.viewpoint)

    def click(self, x: float, y: float, *, extend: bool = False) -> None:
        """At a point of the picture, from (0, 0) to (1, 1). With `extend`, what is selected stays so."""
        navmesh, ray = self.live.navmesh, self.controls.ray(x, y)
        if "focus" in self.panels.shown:
            self.focus(self.spot_at(x, y))
        elif navmesh.overlay and (navmesh.routing or navmesh.is_alone):
            if (point := navmesh.overlay.pick(*ray)) is not None:
                navmesh.add_end(point)
                self.live.touch()
                self.messages.say(navmesh.route_report or "Now click where the route ends.", 8)
        elif "panels" in self.panels.shown:
            pick, contents = self._pick(ray), self.live.contents
            if pick and contents:
                item = contents.item_at(pick.shape.group, pick.instance)
                self.select(item, pick.hit.material, Spot.of(pick), extend=extend)
            elif not extend:
                self.selection.choose()

    def select(
        self, item: Item | None, material: Material | None = None, spot: Spot | None = None, *, extend: bool = False
    ) -> None:
        """With no `material`, the inspector shows the item's first."""
        rows = self.editor.rows([item]) if item and not material else []
        material = material or next((part.material for group, _ in rows for part in group.all_lods[0]), None)
        self.selection.toggle(item, material, spot) if extend and item else self.selection.choose(item, material, spot)
        self.panels.open("Inspector")

    def spot_at(self, x: float, y: float) -> Spot | None:
        pick = self._pick(self.controls.ray(x, y))
        return Spot.of(pick) if pick else None

    def add_lamp(self, x: float, y: float) -> None:
        self.add.lamp(self.spot_at(x, y))
        self.panels.open("Inspector")

    def drop(self, path: Path, x: float, y: float) -> None:
        pick = self._pick(self.controls.ray(x, y))
        self.add.drop(path, Spot.of(pick) if pick else None, pick.hit.material if pick else None)

    def focus(self, spot: Spot | None) -> None:
        self.panels.show("focus", False)
        if spot:
            self.lens.focus_on(spot.point)
        self.messages.say(
            f"Focused at {self.controls.camera.focus:g}." if spot else "There is nothing there to focus on."
        )

    def choose_look(self, look: str | None) -> None:
        self._own_look, self._has_look_flag = look, False
        self.live.show_look(look)

    def next_look(self, step: int = 1) -> None:
        looks = (None, *(self.live.level.looks if self.live.level else ()))
        if len(looks) == 1:
            self.messages.say("This level has no looks. The toolbar's Look menu adds one.")
        self.choose_look(looks[((looks.index(self.live.look) if self.live.look in looks else 0) + step) % len(looks)])

    def add_look(self, name: str) -> None:
        with self.editor.attempt():
            node = self.editor.edits.add_look(name, (NO_LOOK, *(self.live.level.looks if self.live.level else ())))
            self.choose_look(node.get("name"))

    def _show_look_of(self, viewpoint: str | None) -> None:
        """As in `render`, the flag wins over a viewpoint's look."""
        look = next((each.look for each in self.live.viewpoints if each.name == viewpoint), None)
        if look and not self._has_look_flag:
            self.live.show_look(look if self.live.level and look in self.live.level.looks else None)
        else:
            self.live.show_look(self._own_look)

    def orbit_round(self, x: float, y: float) -> None:
        ray, navmesh = self.controls.ray(x, y), self.live.navmesh
        pick = self._pick(ray)
        point = pick.hit.point if pick else navmesh.overlay.pick(*ray) if navmesh.overlay else None
        if self.controls.slide and self.selection.spot:  # the first click has moved the picture under the pointer
            point = self.selection.spot.point
        if point is not None:
            self.controls.look_at(point)

    def _pick(self, ray: tuple[Floats, Floats]) -> Pick | None:
        own = self.live.level.provenance if self.live.level else {}
        return self.live.scene.collider.nearest(
            *ray, lambda shape: shape.material in own, as_drawn=True, time=self.clock.time
        )

    def set_mode(self, mode: Mode) -> None:
        if not self.controls.set_mode(mode, self.live.scene):
            self.messages.say("There is no ground here to stand on.")

    def visit(self, number: int) -> None:
        if number < len(self.live.viewpoints):
            self.controls.visit(viewpoint := self.live.viewpoints[number])
            self._visited = number
            self._show_sun(viewpoint.sun)
            self._show_look_of(viewpoint.name)

    def visit_next(self, step: int) -> None:
        if count := len(self.live.viewpoints):
            self.visit((((-1 if step > 0 else 0) if self._visited is None else self._visited) + step) % count)

    def go_home(self) -> None:
        self.controls.go_home()
        self._show_look_of(self._staging.viewpoint)
        self._show_sun(self._home_sun)

    def _show_sun(self, direction: Vec3 | None) -> None:
        if direction != self.live.view_sun.direction:
            self.live.view_sun.show(self.live.scene, direction)
            self.live.touch()

    def visit_problem(self, problem: Problem) -> None:
        self.live.navmesh.choose(problem)
        self.show_navmesh(True)
        size = self.controls.level_size
        self.controls.look_at(np.array(problem.position), min(size / 3, max(size / 60, 15)))

    def show_navmesh(self, visible: bool) -> None:
        if self.live.navmesh.overlay is None:
            self.messages.say("This level has no navmesh; name one with --navmesh.")
        self.live.navmesh.show(visible)
        self.live.touch()

    def toggle_floor(self) -> None:
        """It starts from the level's start marker, or else from under the camera."""
        floor = self.floor
        start = floor.start or (start_of(self.live.level) if self.live.level else None) or self.controls.camera.eye
        floor.configure(not floor.is_shown and self.live.level is not None, floor.agent, start)

    def set_routing(self, on: bool) -> None:
        self.show_navmesh(on or self.live.navmesh.visible)
        self.live.navmesh.set_routing(on)
        if self.live.navmesh.routing:
            self.messages.say("Click where the route starts.", 8)

    def configure(self, name: str, value: Any) -> None:
        """Set one of the renderer's options."""
        setattr(self.renderer, name, value)
        self.live.touch()

    def next_debug_view(self) -> None:
        self.configure("debug", DEBUG_VIEWS[(DEBUG_VIEWS.index(self.renderer.debug) + 1) % len(DEBUG_VIEWS)])

    def dismiss(self) -> None:
        """Close the dialogs, or where none is open the side panel, and deselect."""
        if self.panels.close_dialogs() | self.messages.dismiss():
            return
        self.panels.open(None)
        self.selection.choose()
        self.controls.visit(None)
        self.messages.say("")
        self.live.navmesh.choose(None)
        if self.live.navmesh.routing or self.live.navmesh.ends:
            self.set_routing(False)

    def save(self) -> bool:
        """Returns whether every edit is now in the files: none was refused, and none overruled on the way."""
        messages, known = self.messages, self.messages.overruled
        messages.failures = ()
        self.live.workspace.history.hold(False)
        self.update(None)  # a new entry of material.xml is complete only after a load
        try:
            self.live.follow_for_saving()
            messages.overrule(self.live.path, self.live.take_overruled())  # before the crash copy drops those edits
            paths = self.live.workspace.save(self._update_recovery)
        except InputError as error:
            messages.fail(error)
            return False
        messages.say(f"Saved {' and '.join(map(str, paths))}" if paths else "There are no edits to save.")
        self.update()
        return messages.overruled is known

    def restore(self) -> None:
        """Take the unsaved edits of a window that crashed."""
        self.live.workspace.history.hold(False)
        self.update(None)  # a load under way would follow the files as they were before
        try:
            self.messages.overrule(self.live.path, self.recovery.restore())
        except InputError as error:
            self.messages.fail(error)
        self.live.reload()

    def quit(self) -> None:
        """With unsaved edits it asks first, and a second request is the answer."""
        if "quit" in self.panels.shown or not self.live.workspace.edited:
            self.request("close")
        self.panels.show("quit", True)
