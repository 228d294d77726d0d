"""The gallery: a row of samplers, a row of materials, and a stand with every combination of the four flags."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from . import site
from .noise import Array, Point, blend, curve, noise, smooth
from .palette import CREAM, GOLD, IRON, LUSH_GRASS, NAVY, STONE, TEAL, WHITE, rgb
from .shape import Face, Shape, rotation, unit
from .solids import UNIT_SQUARE, ball, box, lathe, lump, panel, sheet

SAMPLERS_AT, FLAGS_AT, MATERIALS_AT = (-6.4, 0, -3), (6.6, 0, -0.5), (-5.6, 0, 5.3)
_SAMPLERS = (
    ("sampler1D", "toon ramp"),
    ("sampler2D", "picture"),
    ("sampler3D", "marble"),
    ("samplerCube", "mirror"),
    ("sampler1DShadow", "rising bands"),
    ("sampler2DShadow", "rising sea"),
)
_MATERIALS = (
    ("transmission", "glass"),
    ("roughness", "frosted glass"),
    ("clearcoat", "car paint"),
    ("sheen", "velvet"),
    ("toon", "bands and ink"),
    ("triplanar", "no UVs"),
    ("splat", "painted layers"),
    ("dissolve", "burns away"),
)
_TITLES = (*_SAMPLERS, *_MATERIALS)
_FLAGS = ("LIT", "TEXTURED", "SHADOWED", "CASTS_SHADOW")
_LABEL, _COLUMNS, _ROWS = (320, 96), 3, 10
_PLAIN = np.ones(3)


def labels() -> Array:
    width, height = _LABEL
    image = Image.new("RGB", (width * _COLUMNS, height * _ROWS), "#22344d")
    draw = ImageDraw.Draw(image)
    large, small = ImageFont.load_default(35), ImageFont.load_default(25)
    for number in range(len(_TITLES) + 16):
        x, y = number % _COLUMNS * width, number // _COLUMNS * height
        if number < len(_TITLES):
            draw.text((x + width / 2, y + 33), _TITLES[number][0], "#ffffff", large, "mm")
            draw.text((x + width / 2, y + 71), _TITLES[number][1], "#f2c566", small, "mm")
            continue
        for bit, (word, left, top) in enumerate(zip(_FLAGS, (78, 226, 78, 226), (30, 30, 68, 68), strict=True)):
            on = (number - len(_TITLES)) >> bit & 1
            draw.text(
                (x + left, y + top),
                word.partition("_")[0],
                "#ffffff" if on else "#54688a",
                small,
                "mm",
                stroke_width=0.5 * on,
            )
    return np.asarray(image) / 255


def _label(number: int, width: float, at: Point) -> Shape:
    cell = np.array([number % _COLUMNS, _ROWS - 1 - number // _COLUMNS])
    return panel("labels", _PLAIN, (width, width * _LABEL[1] / _LABEL[0]), at, (cell + UNIT_SQUARE) / (_COLUMNS, _ROWS))


def _knot(material: str, sides: int) -> Shape:
    t = np.linspace(0, 2 * np.pi, 6 * sides + 1)
    line = np.column_stack([np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -1.2 * np.sin(3 * t)])
    along = unit(np.column_stack([np.cos(t) + 4 * np.cos(2 * t), 4 * np.sin(2 * t) - np.sin(t), -3.6 * np.cos(3 * t)]))
    side = unit(np.cross(along, (0, 0, 1)))
    turn = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    points = line[:, None] + 0.72 * (side[:, None] * np.cos(turn) + np.cross(along, side)[:, None] * np.sin(turn))
    return sheet(material, _PLAIN, points * 0.175 + (0, 0.6, 0))


def _samplers(sides: int) -> Shape:
    vase = curve([(0.3, 0), (0.14, 0.12), (0.56, 0.55), (0.42, 0.9), (0.12, 1.02), (0.32, 1.28)], 2)
    egg = curve([(0, 0), (0.5, 0.03), (0.5, 0.7), (0.2, 1.2), (0, 1.22)], 2)
    cube = box("picture", _PLAIN, (0.8, 0.8, 0.8)).changed(lambda face: face._replace(uvs=np.array(UNIT_SQUARE)))
    exhibits = (
        _knot("toon", sides // 2),
        cube.moved(yaw=35),
        lathe("marble_vase", _PLAIN, [*vase, (0.25, 1.27), (0, 1.05)], sides, rounded=True),
        ball("mirror", _PLAIN, 0.58, sides).moved((0, 0.58, 0)),
        lathe("bands", _PLAIN, egg, sides, rounded=True, repeats=(1, 1)),
        ball("globe", _PLAIN, 0.56, sides, (1, 1)).moved((0, 0.56, 0), 180, 0, 15),
    )
    return _row(exhibits, 0)


def _materials(sides: int) -> Shape:
    """Before a striped wall, which glass bends and blurs."""
    sphere = ball("paint", _PLAIN, 0.56, sides).moved((0, 0.56, 0))
    urn = curve([(0.3, 0), (0.2, 0.1), (0.52, 0.5), (0.46, 0.85), (0.2, 1.05), (0.3, 1.22)], 2)
    drape = sphere.changed(
        lambda face: face._replace(points=_draped(face.points), normals=_draped_normals(face.points))
    )
    rock = lump("mossy_stone", _PLAIN, 3, 0.12, fine=True).moved((0, 0.52, 0), scale=0.58)
    exhibits = (
        sphere.made_of("clear_glass"),
        sphere.made_of("frosted_glass"),
        lathe("car_paint", _PLAIN, [*urn, (0.24, 1.21), (0, 1.05)], sides, rounded=True),
        drape.made_of("velvet"),
        _knot("cartoon", sides // 2),
        rock,
        sphere.made_of("layers").painted(_layer_weights),
        sphere.made_of("burning"),
    )
    wall = box("masonry", WHITE, (11.2, 1.5, 0.3), (0, -0.1, -0.75), foot=0.75)
    wall += box("paint", STONE * 1.1, (11.4, 0.14, 0.42), (0, 2.5, -0.75), caps="both")
    for number in range(40):
        wall += box(
            "paint", CREAM if number % 2 else NAVY * 1.25, (0.28, 1.1, 0.26), (0.28 * number - 5.46, 1.4, -0.75)
        )
    return wall + _row(exhibits, len(_SAMPLERS)).moved(scale=0.86)


def _draped(points: Array) -> Array:
    """A ball with folds, as of cloth thrown over it."""
    x, y, z = points.T
    folds = 1 + 0.1 * np.sin(5 * np.arctan2(x, z) + 3 * y) * smooth(1.12, 0.6, y)
    return np.column_stack([x * folds, y, z * folds])


def _draped_normals(points: Array) -> Array:
    out = unit(points - (0, 0.56, 0))
    across = unit(np.cross((0, 1, 0), out))
    steps = (_draped(points + 1e-3 * along) - _draped(points) for along in (across, np.cross(out, across)))
    return unit(np.cross(*steps))


def _layer_weights(face: Face) -> Array:
    """For splat.fs: grass on top, then rock, earth and sand."""
    x, y, z = face.points.T
    level = y + 0.12 * np.sin(6 * x) * np.cos(5 * z)
    sand, earth, rock = (smooth(edge + 0.1, edge - 0.1, level) for edge in (0.3, 0.52, 0.78))
    return np.column_stack([earth - sand, rock - earth, sand])


def _row(exhibits: tuple[Shape, ...], first_label: int) -> Shape:
    shape = Shape()
    for number, exhibit in enumerate(exhibits):
        plinth = box("masonry", WHITE, (1.3, 1.1, 1), (0, -0.1, 0), foot=0.75)
        plinth += _label(first_label + number, 1.4, (0, 0.48, 0.56))
        plinth += box("paint", STONE * 1.1, (1.46, 0.12, 1.2), (0, 1, 0), caps="both") + exhibit.moved((0, 1.12, 0))
        shape += plinth.moved(((number - (len(exhibits) - 1) / 2) * 1.62, 0, 0))
    return shape


def _flags(sides: int) -> Shape:
    """Beside each ball stands a post, whose shadow falls across the ball if it receives any."""
    shape, post = Shape(), rotation(site.GALLERY.yaw) @ unit(np.array(site.SUN) * (1, 0, 1)) * 0.52 + (-0.03, 0, 0.1)
    for row in range(5):
        top, z = 0.1 + 0.72 * row, -1.2 * row
        shape += box("paint", CREAM * 0.86, (9.4, top + 0.2, 1.2), (0, -0.2, z), foot=0.8)
    shape += box("masonry", STONE, (9.8, 3.5, 0.5), (0, -0.2, -5.5), foot=0.75)
    for bits in range(16):
        row, x = bits // 4, (bits % 4 - 1.5) * 2.3
        letters = "".join(flag[0] for bit, flag in enumerate(_FLAGS) if bits >> bit & 1)
        at = np.array([x + 0.58, 0.1 + 0.72 * row, 0.15 - 1.2 * row])
        shape += ball(f"ball_{letters or 'none'}", _PLAIN, 0.28, sides, (1, 0.5)).moved(at + np.array([0, 0.28, 0]))
        shape += box("paint", IRON, (0.09, 0.72, 0.09), at + post)
        shape += _label(len(_TITLES) + bits, 1.36, (x - 0.48, at[1] + 0.22, at[2] - 0.73))
    return shape


def gallery(*, near: bool) -> Shape:
    width, depth = 2 * np.array(site.GALLERY.half)
    floor = box("masonry", STONE * 1.1, (width, 0.5, depth), (0, -0.44, 0))
    floor += _materials(30 if near else 6).moved(MATERIALS_AT)
    return floor + _samplers(20 if near else 6).moved(SAMPLERS_AT) + _flags(14 if near else 5).moved(FLAGS_AT)


def toon_ramp() -> Array:
    steps = np.array([rgb(code) for code in ("5a2a6e", "b03a6a", "f2684a", "ffb454", "fff2c4")])
    return steps[np.searchsorted((0.3, 0.52, 0.74, 0.96), np.linspace(0, 1, 64))][None]


def marble() -> Array:
    """32 slices of 32 by 32, stacked. It repeats along all three axes."""
    w, v, u = np.indices((32, 32, 32)) / 8
    swirl = noise(u, v, 60, 4, 2) + noise(v, w, 62, 4, 2) + noise(w, u, 64, 4, 2)
    vein = np.abs(np.sin(np.pi * ((u + 2 * v + w) / 4 + 0.3 * swirl)))
    color = blend(blend(TEAL * 0.55, TEAL * 1.2, smooth(0, 0.3, vein)), WHITE, smooth(0.15, 1.05, vein))
    return color.reshape(-1, 32, 3)


def band_depths() -> Array:
    t = np.linspace(0, 1, 128)
    return (0.65 * np.abs(t * 12 % 2 - 1) + 0.35 * t)[None]


def globe_heights() -> Array:
    v, u = np.indices((128, 256)) / 32
    return 0.5 + 0.5 * noise(u, v, 70, 8, 4)


def checks() -> Array:
    v, u = np.indices((64, 64)) // 8
    return blend(WHITE, NAVY * 1.5, (u + v) % 2)


def compass() -> Array:
    y, x = np.indices((128, 128)) / 63.5 - 1
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    star = 0.2 + 0.55 * np.abs(angle * 2 / np.pi % 1 * 2 - 1) ** 3
    color = blend(NAVY, CREAM, smooth(0.05, 0.03, np.abs(radius - 0.6)))
    color = blend(color, blend(GOLD, WHITE, angle * 4 / np.pi // 1 % 2), smooth(0.015, -0.015, radius - star))
    return blend(color, GOLD, np.maximum(np.abs(x), np.abs(y)) > 0.88)


def surroundings() -> Array:
    """A cube map as a cross of 4 by 3 faces: sky, hills, sea and paving."""
    side = 128
    t, s = (np.indices((side, side)) + 0.5) / side * 2 - 1
    one = np.ones_like(s)
    faces = {
        (0, 1): (s, one, t),
        (1, 0): (-one, -t, s),
        (1, 1): (s, -t, one),
        (1, 2): (one, -t, -s),
        (1, 3): (-s, -t, -one),
        (2, 1): (s, -one, -t),
    }
    cross = np.zeros((3 * side, 4 * side, 3))
    for (row, column), axes in faces.items():
        direction = unit(np.stack(axes, axis=-1))
        x, y, z = np.moveaxis(direction, -1, 0)
        color = blend(rgb("d6e8f0"), rgb("4f8fdc"), smooth(-0.1, 0.7, y))
        reach = 1 / (np.abs(y) + 0.25)
        color = blend(
            color,
            WHITE,
            smooth(0.15, 0.4, noise(x * reach * 1.5, z * reach * 1.5, 80, octaves=3)) * smooth(0.03, 0.2, y),
        )
        color = blend(color, _PLAIN, smooth(0.975, 0.995, direction @ unit(np.array(site.SUN))))
        color = blend(color, rgb("1f7fa8"), y < 0)
        hills = (0.25 + 0.07 * noise(x * 7, z * 7, 84, octaves=3)) * smooth(0.5, -0.9, z) - 0.03
        color = blend(color, LUSH_GRASS * (0.8 + 0.2 * noise(x * 22, y * 22, 88))[..., None], (y < hills) & (z < 0.3))
        u, v = x / np.minimum(y, -1e-3) * 1.7, z / np.minimum(y, -1e-3) * 1.7
        paving = STONE * (0.82 + 0.12 * ((np.floor(u * 1.5) + np.floor(v * 1.5)) % 2))[..., None]
        color = blend(blend(color, LUSH_GRASS, y < -0.13), paving, (np.abs(u) < 10) & (np.abs(v) < 6.5) & (y < 0))
        cross[row * side : (row + 1) * side, column * side : (column + 1) * side] = color
    return cross
