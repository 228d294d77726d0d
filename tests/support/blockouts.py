"""Levels made of boxes and ramps, as OBJ text."""


def quad(a, b, c, d):
    return "".join("v {} {} {}\n".format(*point) for point in (a, b, c, d)) + "f -4 -3 -2 -1\n"


def ramp(x, y, z):
    """Facing up, from height y[0] at x[0] to y[1] at x[1]."""
    return quad((x[0], y[0], z[0]), (x[0], y[0], z[1]), (x[1], y[1], z[1]), (x[1], y[1], z[0]))


def ground(x, z, y=0):
    return ramp(x, (y, y), z)


def box(x, y, z):
    """With its faces outwards. Each argument is a pair."""
    corners = "".join(f"v {a} {b} {c}\n" for a in x for b in y for c in z)
    faces = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
    return corners + "".join("f " + " ".join(str(n - 8) for n in face) + "\n" for face in faces)


def doorway(width, x=5, centre=0, reach=4, height=3):
    """A wall across Z with a gap in it."""
    thickness = (x - 0.1, x + 0.1)
    return box(thickness, (0, height), (-reach, centre - width / 2)) + box(
        thickness, (0, height), (centre + width / 2, reach)
    )
