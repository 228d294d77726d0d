"""The side panel's pages for the scene, the navmesh, statistics and warnings."""

import math
from typing import Any, get_args

import numpy as np
from slimgui import imgui

from engine.render.settings import Quality, Transparency
from engine.viewer import theme
from engine.viewer.panels.overlays import describe
from engine.viewer.panels.widgets import choice, em, figure, label, list_row, paragraph, rows_in_view, toggle_button
from engine.viewer.picture import Picture
from engine.viewer.session import DEBUG_VIEWS, Session

_CLAMP = imgui.SliderFlags.ALWAYS_CLAMP
_PROBLEM_ROWS = 12
_WARNINGS_SHOWN = 200


def scene_page(session: Session) -> None:
    _view_settings(session)
    _sun(session)
    imgui.separator_text("Time")
    if toggle_button("Pause", session.clock.paused, "Key: P"):
        session.clock.toggle()
    imgui.same_line()
    if imgui.button("Rewind"):
        session.clock.seek(0.0)
    imgui.same_line()
    imgui.set_next_item_width(-1)
    changed, seconds = imgui.drag_float("##time", session.clock.time, 0.02, 0, 1e9, "%.2f s", _CLAMP)
    imgui.set_item_tooltip("Drag to scrub." if session.live.is_animated else "Nothing in this level moves.")
    if changed and math.isfinite(seconds):
        session.clock.seek(seconds, pause=True)
    _camera(session)
    if session.live.viewpoints:
        imgui.separator_text("Viewpoints")
    for number, viewpoint in enumerate(session.live.viewpoints):
        key = (number + 1) % 10 if number < 10 else " "
        if list_row(number, f"{key}  {viewpoint.name}", viewpoint == session.controls.viewpoint):
            session.visit(number)


def _view_settings(session: Session) -> None:
    imgui.separator_text("View")
    settings: dict[str, tuple[Any, ...]] = {
        "debug": DEBUG_VIEWS,
        "quality": get_args(Quality),
        "transparency": (None, *get_args(Transparency)),
    }
    for name, options in settings.items():
        label(name.title())
        current = getattr(session.renderer, name)
        if (chosen := choice(name, current, options, "off" if name == "debug" else "automatic")) != current:
            session.configure(name, chosen)
    label("Unlit")
    if imgui.checkbox("##unlit", session.renderer.unlit)[0]:
        session.configure("unlit", not session.renderer.unlit)


def _sun(session: Session) -> None:
    if (sun := session.live.scene.sun) is None:
        return
    imgui.separator_text("Sun")
    x, y, z = sun.direction
    label("Bearing")
    turned, bearing = imgui.slider_float("##bearing", math.degrees(math.atan2(x, z)), -180, 180, "%.0f", _CLAMP)
    label("Height")
    raised, height = imgui.slider_float(
        "##height", math.degrees(math.atan2(y, math.hypot(x, z))), -20, 89, "%.0f", _CLAMP
    )
    if (turned or raised) and math.isfinite(bearing + height):
        bearing, height = math.radians(bearing), math.radians(height)
        sun.direction = (math.sin(bearing) * math.cos(height), math.sin(height), math.cos(bearing) * math.cos(height))
        session.live.touch()
    paragraph(f"--sun {_triple(sun.direction)}", theme.MUTED)


def _camera(session: Session) -> None:
    controls = session.controls
    imgui.separator_text("Camera")
    label("Speed")
    _, speed = imgui.slider_float("##speed", controls.speed, 0.01, 20, "%.2fx", _CLAMP | imgui.SliderFlags.LOGARITHMIC)
    label("Walker's height")
    size = controls.level_size
    changed, height = imgui.drag_float(
        "##walker", controls.height, controls.height / 100, size / 5000, size, "%.3g", _CLAMP
    )
    label("Walker floats")
    _, floating = imgui.checkbox("##floats", controls.walker.floating)
    controls.tune(speed, height if changed else controls.chosen_height, floating)
    paragraph(f"--eye {_triple(controls.camera.eye)} --target {_triple(controls.camera.target)}", theme.MUTED)


def _triple(values: tuple[float, ...]) -> str:
    return ",".join(f"{round(value, 2) + 0.0:g}" for value in values)


def navmesh_page(session: Session) -> None:
    navmesh = session.live.navmesh
    if navmesh.overlay is None:
        paragraph("There is no navmesh.", theme.MUTED)
        return
    if not navmesh.is_alone:
        if toggle_button("Show", navmesh.visible, "Key: N"):
            session.show_navmesh(not navmesh.visible)
        imgui.same_line()
        if toggle_button("Draw a route", navmesh.routing, "Key: R"):
            session.set_routing(not navmesh.routing)
    problems = navmesh.overlay.problems
    imgui.separator_text(f"Problems ({len(problems):,})" if problems else "No problems")
    if problems:
        imgui.begin_child(
            "problems", (0, min(len(problems), _PROBLEM_ROWS + 0.5) * imgui.get_text_line_height_with_spacing())
        )
        for number in rows_in_view(len(problems)):
            problem = problems[number]
            color = theme.ERROR if problem.severity == "error" else theme.WARNING
            if list_row(number, f"{problem.rule}, line {problem.line:,}", problem == navmesh.problem, color):
                session.visit_problem(problem)
        imgui.end_child()
        paragraph(
            navmesh.problem.message if navmesh.problem else "Click one to fly to it.",
            theme.TEXT if navmesh.problem else theme.MUTED,
        )
    if navmesh.route_report:
        imgui.separator_text("Route")
        paragraph(navmesh.route_report)


def statistics_page(session: Session, picture: Picture) -> None:
    if (stats := picture.stats) is None:
        paragraph("Nothing has been drawn.", theme.MUTED)
        return
    times = np.array(picture.frame_times, np.float32) * 1000
    usual = float(np.median(times[-30:]))
    figure("Frame", f"{usual:.1f} ms, {1000 / max(usual, 1e-3):,.0f} a second")
    imgui.plot_lines(
        "##frames", times, None, 0, float(times.max()) * 1.1, (imgui.get_content_region_avail()[0], em(3.5))
    )
    for name, value in {
        "Triangles": stats.triangles,
        "Objects drawn": stats.objects_drawn,
        "Objects occluded": stats.objects_occluded,
        "Draw calls": stats.draw_calls,
        "  for shadows": stats.shadow_draw_calls,
        "Variants compiled": stats.variants_compiled,
        "Late compiles": stats.late_compiles,
    }.items():
        figure(name, f"{value:,}")
    figure("Objects at each LOD", " / ".join(f"{count:,}" for count in stats.lod_counts))
    paragraph(session.renderer.name, theme.MUTED)


def warnings_page(session: Session) -> None:
    warnings = session.live.warnings
    for number, warning in enumerate(warnings[:_WARNINGS_SHOWN]):
        if number:
            imgui.separator()
        paragraph(describe(warning, session), theme.WARNING)
    if len(warnings) > _WARNINGS_SHOWN:
        paragraph(f"{len(warnings) - _WARNINGS_SHOWN:,} more are in the terminal.", theme.MUTED)
    elif not warnings:
        paragraph("There are no warnings.", theme.MUTED)
