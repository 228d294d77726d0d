"""`navmesh check`, `navmesh fix` and `navmesh path`."""

import itertools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from engine.cli.output import json_text, print_diagnostics
from engine.core.diagnostics import Diagnostic, did_you_mean, printable
from engine.core.files import replacing, write_bytes
from engine.formats.text.decoding import parse_numbers
from engine.navmesh.materials import KINDS, LIBRARY_NAME, UNKNOWN, library_bytes
from engine.navmesh.mesh import DECIMALS, Navmesh
from engine.navmesh.reader import MAX_COORDINATE, read_navmesh
from engine.navmesh.repair import repair
from engine.navmesh.route import Place, Router
from engine.navmesh.rules import Findings, Problem, check, counted

_REPEATS_SHOWN = 5
_FAR_FROM_MESH = 3.0  # well above a soldier's eyes

File = Annotated[Path, typer.Argument(metavar="OBJ", help="The navmesh, such as Infantry.obj.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
    group.command("check")(check_command)
    group.command("fix")(fix_command)
    group.command("path")(path_command)
    app.add_typer(group, name="navmesh", help="Check, repair and route on Battlefield 2 navmeshes.")


def check_command(file: File, as_json: AsJson = False) -> None:
    """Find what would crash the game, and where."""
    mesh = read_navmesh(file)
    findings = check(mesh)
    if as_json:
        print(json_text(_findings_json(mesh, findings)), end="")
    else:
        print_diagnostics(_grouped(file, findings.problems))
        print("\n".join(_summary(mesh, findings)))
    raise typer.Exit(1 if findings.error_count else 0)


def fix_command(
    file: File,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OBJ", help="Where to write. It may be the input.")],
    drop_islands: Annotated[bool, typer.Option("--drop-islands", help="Keep only the largest island.")] = False,
) -> None:
    """Rewrite an exported navmesh in the editor's layout."""
    repaired = repair(read_navmesh(file), drop_islands=drop_islands)
    with replacing(output) as stream:
        stream.writelines(repaired.pieces())
    for change in repaired.changes or ["nothing needed changing"]:
        print(printable(change[0].upper() + change[1:]))
    print(printable(f"Wrote {output}"))
    library = output.with_name(LIBRARY_NAME)
    if not library.exists():
        write_bytes(library, library_bytes())
        print(printable(f"Wrote {library}"))
    # Reading it back gives the lines that the user will find in the new file.
    findings = check(read_navmesh(output))
    print_diagnostics(_grouped(output, findings.problems))
    print(f"Remaining: {_tally(findings)}")
    raise typer.Exit(1 if findings.error_count else 0)


def path_command(
    file: File,
    start: Annotated[str, typer.Option("--from", metavar="X,Y,Z", help="Where the route starts.")],
    end: Annotated[str, typer.Option("--to", metavar="X,Y,Z", help="Where it ends.")],
    avoid: Annotated[
        list[str] | None, typer.Option(metavar="MATERIALS", help="Materials to keep off, such as water,deepwater.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find a bot's route between two points."""
    wanted, avoided = [_point(start, "--from"), _point(end, "--to")], _avoided(avoid or [])
    router = Router(read_navmesh(file), avoided)
    places = [router.locate(point) for point in wanted]
    for flag, place in zip(("--from", "--to"), places, strict=True):
        if place.distance > _FAR_FROM_MESH:
            message = f"{flag} is {place.distance:,.2f} off the navmesh, so {_xyz(place.position)} is used; Y is up"
            print_diagnostics([Diagnostic("warning", file, None, message)])
    route = router.route(*places)
    reason = None if route else router.why_no_route(*places)
    if as_json:
        found = {"points": route.points.tolist() if route else [], "length": route.length if route else None}
        ends = {"from": _place_json(places[0]), "to": _place_json(places[1])}
        print(json_text(found | ends | {"reason": reason}), end="")
    elif route:
        print(f"Length {route.length:,.3f} through {len(route.points)} points:", *map(_xyz, route.points), sep="\n  ")
    if not route:
        print_diagnostics([Diagnostic("error", file, None, f"no route: {reason}")])
        raise typer.Exit(1)


def _point(text: str, flag: str) -> tuple[float, ...]:
    point = parse_numbers(text, 3)
    if point is None or math.hypot(*point) > 2 * MAX_COORDINATE:
        raise typer.BadParameter(f"'{printable(text)}' is not a point; write X,Y,Z such as 10,0,-2.5", param_hint=flag)
    return point


def _avoided(values: list[str]) -> list[str]:
    names = " ".join(values).replace(",", " ").lower().split()
    for name in names:
        if name not in KINDS:
            message = f"'{printable(name)}' is none of {', '.join(KINDS)}{did_you_mean(name, KINDS)}"
            raise typer.BadParameter(message, param_hint="--avoid")
    return names


def _xyz(point: Sequence[float]) -> str:
    """In the form that --from, --eye and --target take."""
    return ",".join(f"{round(value, 3) + 0.0:.3f}".rstrip("0").rstrip(".") for value in point)


def _grouped(path: Path, problems: Sequence[Problem]) -> Iterator[Diagnostic]:
    for rule, group in itertools.groupby(problems, lambda problem: problem.rule):
        found = list(group)
        shown = len(found) if rule == "layout" or len(found) == _REPEATS_SHOWN + 1 else _REPEATS_SHOWN
        for problem in found[:shown]:
            where = "" if rule == "layout" else f" at {_xyz(problem.position)}"
            yield Diagnostic(problem.severity, path, problem.line, f"{rule}{where}: {problem.message}")
        if rest := found[shown:]:
            message = f"{rule}: {len(rest):,} more; `navmesh check --json` lists them all"
            yield Diagnostic(rest[0].severity, path, rest[0].line, message)


def _tally(findings: Findings) -> str:
    errors = findings.error_count
    return f"{counted(errors, 'error')}, {counted(len(findings.problems) - errors, 'warning')}"


def _by_material(mesh: Navmesh) -> tuple[list[int], list[float]]:
    """Faces and area for each of the four materials, and then for all others."""
    areas = np.bincount(mesh.kinds, mesh.face_areas, UNKNOWN + 1)
    return np.bincount(mesh.kinds, minlength=UNKNOWN + 1).tolist(), areas.round(DECIMALS).tolist()


def _summary(mesh: Navmesh, findings: Findings) -> Iterator[str]:
    def row(name: str, faces: int, area: float) -> str:
        return f"{name:<14}{faces:>11,}{area:>16,.2f}"

    yield f"{'':<14}{'faces':>11}{'area':>16}"
    for name, faces, area in zip((*KINDS, "other"), *_by_material(mesh), strict=True):
        if faces or name in KINDS:
            yield row(name, faces, area)
    counts, areas = findings.islands.face_counts, findings.islands.areas
    for n in range(min(len(counts), _REPEATS_SHOWN)):
        yield row(f"island {n + 1}", counts[n], areas[n])
    if len(counts) > _REPEATS_SHOWN:
        yield row(f"{len(counts) - _REPEATS_SHOWN:,} more", counts[_REPEATS_SHOWN:].sum(), areas[_REPEATS_SHOWN:].sum())
    yield f"{counted(len(mesh.positions), 'vertex', 'vertices')}, {counted(len(counts), 'island')}: {_tally(findings)}"


def _findings_json(mesh: Navmesh, findings: Findings) -> dict[str, object]:
    faces, areas = _by_material(mesh)
    islands = findings.islands
    columns = islands.face_counts, islands.areas.round(DECIMALS), mesh.face_lines[islands.first_faces]
    return {
        "vertices": len(mesh.positions),
        "faces": dict(zip(KINDS, faces, strict=False)),
        "area": dict(zip(KINDS, areas, strict=False)),
        "islands": [
            {"faces": count, "area": area, "line": line}
            for count, area, line in zip(*(column.tolist() for column in columns), strict=True)
        ],
        "problems": [
            {"rule": p.rule, "severity": p.severity, "line": p.line, "position": p.position, "message": p.message}
            for p in findings.problems
        ],
    }


def _place_json(place: Place) -> dict[str, object]:
    position = [round(value, DECIMALS) + 0.0 for value in place.position]
    return {"position": position, "island": place.island, "material": place.material, "line": place.line}
