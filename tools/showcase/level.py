"""The island's level file."""

from collections.abc import Iterable

import numpy as np

from . import gallery, houses, landmarks, props, scenery, site
from .landform import level_of, on_ground
from .noise import Array, Point
from .shape import rotation

_MODELS = "assets/models"


def _text(*numbers: float) -> str:
    return " ".join(f"{round(float(number) + 1e-7, 2) + 0:g}" for number in numbers)


def _instance(position: Point, yaw: float = 0, scale: float = 1) -> str:
    optional = f' rotation="{_text(yaw)}"' * bool(yaw) + f' scale="{_text(scale)}"' * bool(scale != 1)
    return f'<instance position="{_text(*position)}"{optional}/>'


def _model(name: str, children: Iterable[str] = (), attributes: str = "") -> str:
    opening = f'<model file="{_MODELS}/{name}.obj" {attributes}'.rstrip()
    inner = "".join(f"\n    {child}" for child in children)
    return f"{opening}>{inner}\n  </model>" if inner else f"{opening}/>"


def _on(plot: site.Plot, local: Point = (0, 0, 0)) -> Array:
    return np.array(local) @ rotation(plot.yaw) + (plot.x, level_of(plot), plot.z)


def _placed(plot: site.Plot, model: str = "", local: Point = (0, 0, 0)) -> str:
    return _model(model or plot.model, (), f'position="{_text(*_on(plot, local))}" rotation="{_text(plot.yaw)}"')


def _viewpoints() -> list[str]:
    yard, court = site.YARD, site.GALLERY
    samplers, flags = _on(court, gallery.SAMPLERS_AT), _on(court, gallery.FLAGS_AT)
    views = (
        ("harbour", "The island village. Keys 1 to 9 fly between its viewpoints", (9, 12.5, 63), (3, 10, 0), 44),
        ("jetty", "Waves, foam and floating boats: ocean.vs and ocean.fs", (8.5, 3.2, 42), (-4, 3.6, 22), 48),
        ("square", "Lanterns, and houses with three levels of detail", (-4.6, 4.4, 13.5), (-8, 5.2, -6), 55),
        (
            "campfire",
            "A flipbook from animations.ini, and a point light",
            on_ground(-16.5, 21, 1.9),
            on_ground(-23, 14, 1.9),
            52,
        ),
        ("waterfall", "Scrolling and animated water, and leaves in the wind", (15.5, 6.5, -8), (13.5, 10.5, -34), 58),
        (
            "yard",
            "The player and crates cast shadows and receive none; the lawn does the opposite",
            _on(yard, (-2.4, 2.7, 7.4)),
            _on(yard, (0.2, 1.5, -3)),
            48,
        ),
        ("samplers", "Each kind of sampler", samplers + (0, 2.2, 6.6), samplers + (0, 1.6, 0), 48),
        (
            "flags",
            "LIT, TEXTURED, SHADOWED and CASTS_SHADOW are independent",
            flags + (0, 4.2, 6.2),
            flags + (0, 1.3, -1.4),
            40,
        ),
        ("forest", "Thousands of trees, scattered from seeds", (92, 52, 70), (0, 12, -30), 42),
    )
    cameras = [f'eye="{_text(*eye)}" target="{_text(*target)}" fov="{fov}"' for _, _, eye, target, fov in views]
    named = (
        f'<viewpoint name="{view[0]}" {camera}\n    caption="{view[1]}"/>'
        for view, camera in zip(views, cameras, strict=True)
    )
    return [f"<camera {cameras[0]}/>", *named]


def _lanterns() -> list[str]:
    feet = [on_ground(x, z) for x, z in site.LANTERNS] + [(x, site.JETTY_TOP, z) for x, z in site.JETTY_LANTERNS]
    lamps = (_text(*np.add(foot, props.LANTERN_LAMP)) for foot in feet)
    return [
        _model("lantern", map(_instance, feet)),
        *(f'<light position="{lamp}" color="#ffb860" intensity="3" range="4.5"/>' for lamp in lamps),
        _model("campfire", (), f'position="{_text(*on_ground(*site.CAMPFIRE))}"'),
        f'<light position="{_text(*on_ground(*site.CAMPFIRE, 1.1))}" color="#ff8a30" intensity="3" range="5"/>',
    ]


def _village() -> list[str]:
    lines = []
    for name in dict.fromkeys(plot.model for plot in site.HOUSES):
        plots = (plot for plot in site.HOUSES if plot.model == name)
        lines.append(_model(name, (_instance(_on(plot), plot.yaw) for plot in plots), 'radii="radii.dat"'))
    smoking = (plot for plot in site.HOUSES if plot.model in ("inn", "bakery") or plot.x > 20)
    return [
        *lines,
        _model("smoke", (_instance(_on(plot, houses.DESIGNS[plot.model].chimney_top)) for plot in smoking)),
        *map(_placed, (site.GLASSHOUSE, site.LIGHTHOUSE, site.FOUNTAIN, site.WINDMILL)),
        _placed(site.WINDMILL, "sails", landmarks.WINDMILL_HUB),
        _model("bridge", (), f'position="{_text(site.BRIDGE[0], 0, site.BRIDGE[1])}"'),
        _model("jetty"),
        _model("dressing"),
    ]


def _yard() -> list[str]:
    crates = [_instance(_on(site.YARD, (x, y + 0.06, z)), yaw, size) for x, y, z, yaw, size in scenery.CRATES]
    crates.append(_instance((site.JETTY_X + 0.55, site.JETTY_TOP, 31.6), 15, 0.8))
    player = f'position="{_text(*_on(site.YARD, (0, 0.06, 0.8)))}" rotation="-22" scale="1.15"'
    return [_placed(site.YARD), _model("player", (), player), _model("crate", crates), _placed(site.GALLERY)]


def _sea() -> list[str]:
    boats = (
        _model(name, (_instance((x, 0, z), yaw) for kind, x, z, yaw in site.BOATS if kind == name), 'floating="true"')
        for name in ("sailboat", "rowboat")
    )
    gulls = ((12, 17, 22), (15, 19, 20), (9, 20, 18), (36, 24, 28), (-22, 19, 20), (-25, 21, 17))
    return [_model("sea"), _model("stream"), _model("isles"), *boats, _model("gull", map(_instance, gulls))]


def _rocks() -> list[str]:
    x, z = site.POOL
    clear = f'<clear from="{_text(x, z + 2)}" to="{_text(x, z - 16)}" radius="5.2"/>'
    boulders = [_instance((x, 0, z), 47 * x % 360, radius * 1.1) for x, z, radius in scenery.SEA_ROCKS]
    boulders += [_instance((x, y, z), 83 * z % 360, size) for x, y, z, size in scenery.bank_stones()]
    return [
        _model(
            "crag",
            [
                f'<scatter on="ground" count="230" seed="1" slope="58 90" height="5 50" scale="1.7 3" spacing="3.3" offset="1.3">{clear}</scatter>',
                f'<scatter on="ground" count="120" seed="2" slope="48 90" height="1.5 5" scale="1.1 1.9" spacing="2.6" offset="0.5">{clear}</scatter>',
            ],
        ),
        _model("boulder", [*boulders, '<scatter on="meadow" count="45" seed="3" scale="0.25 0.8"/>']),
    ]


def _plants() -> list[str]:
    def tree(name: str, places: Iterable[tuple[float, float, float]], *scatters: str) -> str:
        listed = (_instance(on_ground(x, z), 61 * x % 360, size) for x, z, size in places)
        return _model(name, [*listed, *(f"<scatter {scatter}/>" for scatter in scatters)], 'radii="radii.dat"')

    return [
        tree("fir", [(5, -29, 1.3), (23.5, -27, 1.4), (51, 22, 1.1), (53, 27, 0.85), (-4.5, -28, 1.1)],
             'on="pinewood" count="1300" seed="4" scale="0.6 1.25" spacing="1.7"', 'on="woods" count="200" seed="5" scale="0.7 1.3" spacing="3"'),
        tree("oak", [(21, 9.5, 1.15), (-27, -6.5, 1.25), (-5, -18, 1.1), (35, -15, 1.3), (-38, 15, 1.1), (-61, 18, 1.2), (8, -11, 0.9)],
             'on="woods" count="330" seed="6" scale="0.8 1.35" spacing="3.4"'),
        tree("maple", [(21.5, -20, 1.25), (-21, -24, 1.3), (48, 1, 1.2), (-54, 17, 1)],
             'on="woods" count="90" seed="7" scale="0.8 1.3" spacing="4"', 'on="pinewood" count="40" seed="8" scale="0.8 1.1" height="0 45"'),
        tree("cherry", [(9.5, -2.5, 1), (-26.5, 13, 0.85), (6.5, -22, 1.05), (35, 5, 0.9)]),
        tree("bush", [], 'on="meadow" count="170" seed="9" scale="0.6 1.3" spacing="1.5"'),
        tree("tuft", [], 'on="meadow" count="5000" seed="10" scale="0.6 1.3"'),
        tree("flowers", [], 'on="meadow" count="900" seed="11" scale="0.8 1.3"'),
    ]  # fmt: skip


def level_text() -> str:
    sections = {
        "An afternoon sun, and haze that starts beyond the village.": [
            f'<sun direction="{_text(*site.SUN)}" color="#ffeccf" intensity="1.35"/>',
            '<sky zenith="#3f86dc" horizon="#cfe6f2" clouds="0.42" intensity="1.05"/>',
            '<fog start="55" end="620"/>',
        ],
        "Where the view starts, and where the number keys lead.": _viewpoints(),
        "The terrain is four models, so that each kind of plant can be scattered on its own.": [
            _model(name) for name in ("ground", "meadow", "woods", "pinewood")
        ],
        "The water. A floating model rests on it.": _sea(),
        "The village. Each house finds its _lod1 and _lod2 files by itself.": _village(),
        "Lanterns and the fire.": _lanterns(),
        "The yard and the gallery.": _yard(),
        "Plants: a few placed one by one, and thousands scattered.": _plants(),
        "Crags stand wherever the ground is steep.": _rocks(),
    }
    body = "\n\n".join("\n  ".join([f"  <!-- {title} -->", *lines]) for title, lines in sections.items())
    header = "<!-- The showcase. tools/make_assets.py writes this file; material.xml, beside it, gives the look. -->"
    return f'<?xml version="1.0"?>\n{header}\n<level version="1">\n{body}\n</level>\n'
