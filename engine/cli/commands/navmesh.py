"""`navmesh build`, `navmesh check`, `navmesh fix` and `navmesh path`."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from engine.cli.groups import with_groups
from engine.cli.output import json_text, print_diagnostics
from engine.cli.walking import build_command, path_command, point_text, write_navmesh
from engine.core.diagnostics import Diagnostic, printable
from engine.navmesh.materials import KINDS, UNKNOWN
from engine.navmesh.mesh import DECIMALS, Navmesh
from engine.navmesh.reader import read_navmesh
from engine.navmesh.repair import repair
from engine.navmesh.rules import Findings, Problem, check, counted

_REPEATS_SHOWN = 5

File = Annotated[Path, typer.Argument(metavar="OBJ", help="The navmesh, such as Infantry.obj.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
    group.command("build")(with_groups(build_command))
    group.command("check")(check_command)
    group.command("fix")(fix_command)
    group.command("path")(with_groups(path_command))
    app.add_typer(group, name="navmesh", help="Build, check, repair and route on Battlefield 2 navmeshes.")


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
    written = write_navmesh(output, repaired.pieces())
    for change in repaired.changes or ["nothing needed changing"]:
        print(printable(change[0].upper() + change[1:]))
    for path in written:
        print(printable(f"Wrote {path}"))
    # Reading it back gives the lines that the user will find in the new file.
    findings = check(read_navmesh(output))
    print_diagnostics(_grouped(output, findings.problems))
    print(f"Remaining: {_tally(findings)}")
    raise typer.Exit(1 if findings.error_count else 0)


def _grouped(path: Path, problems: Sequence[Problem]) -> Iterator[Diagnostic]:
    for rule, group in itertools.groupby(problems, lambda problem: problem.rule):
        found = list(group)
        shown = len(found) if rule == "layout" or len(found) == _REPEATS_SHOWN + 1 else _REPEATS_SHOWN
        for problem in found[:shown]:
            where = "" if rule == "layout" else f" at {point_text(problem.position)}"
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
