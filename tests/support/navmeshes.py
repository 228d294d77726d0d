"""Small generated navmeshes, written by code that shares nothing with the product's writer."""

from dataclasses import dataclass, field
from pathlib import Path

KINDS = ("ground", "ladder", "water", "deepwater")


@dataclass
class Draft:
    vertices: list = field(default_factory=list)
    faces: list = field(default_factory=list)  # (material, vertex numbers from 0)

    def vertex(self, point):
        """The number of the vertex at a point, which is added if there is none."""
        point = tuple(round(float(value), 6) for value in point)
        numbers = self.__dict__.setdefault("_numbers", {})
        if point not in numbers:
            numbers[point] = len(self.vertices)
            self.vertices.append(point)
        return numbers[point]

    def face(self, *points, material="ground"):
        self.faces.append((material, tuple(map(self.vertex, points))))
        return self.faces[-1]

    def quad(self, a, b, c, d, material="ground"):
        return self.face(a, b, c, material=material), self.face(a, c, d, material=material)

    def lines(self):
        lines = ["mtllib materials.mtl", *("v {:.6f} {:.6f} {:.6f}".format(*point) for point in self.vertices)]
        for name in dict.fromkeys([*KINDS, *(material for material, _ in self.faces)]):
            lines += [f"g {name}", f"usemtl {name}", *(_face_text(face) for face in self.faces if face[0] == name)]
        return lines

    def line_of(self, face):
        """The last line that has this face."""
        lines = self.lines()
        return len(lines) - lines[::-1].index(_face_text(face))

    def vertex_line(self, point):
        return self.vertex(point) + 2

    def save(self, folder, name="Infantry.obj"):
        path = Path(folder) / name
        path.write_bytes("".join(line + "\r\n" for line in self.lines()).encode())
        return path


def _face_text(face):
    return "f " + " ".join(str(number + 1) for number in face[1])


def plan(rows, place=lambda x, z: (x, 0, z)):
    """A unit square for each letter, with rows along Z: `g` ground, `w` water, `d` deepwater, `l` ladder, `.` none."""
    draft = Draft()
    for z, row in enumerate(rows.split() if isinstance(rows, str) else rows):
        for x, letter in enumerate(row):
            if letter != ".":
                corners = place(x, z), place(x, z + 1), place(x + 1, z + 1), place(x + 1, z)
                draft.quad(*corners, material=next(kind for kind in KINDS if kind[0] == letter))
    return draft


def with_bridge():
    """Flat ground from (0, 0) to (6, 6). A ramp at its east side leads to a deck 2 above the row 2 < z < 3."""
    draft = plan(["gggggg"] * 6)
    draft.quad((6, 0, 2), (6, 0, 3), (8, 0, 3), (8, 0, 2))
    draft.quad((8, 0, 2), (8, 0, 3), (9, 1, 3), (9, 1, 2))
    draft.quad((9, 1, 2), (9, 1, 3), (6, 2, 3), (6, 2, 2))
    draft.quad((6, 2, 2), (6, 2, 3), (0, 2, 3), (0, 2, 2))
    return draft
