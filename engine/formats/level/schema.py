"""The elements of a level file, one row each. Reading, validation, merging and the window's fields all follow it.

An attribute has the name that its class in `engine.scene` uses. `loading/stage.py` says which class that is.
"""

from collections.abc import Mapping
from typing import get_args

from engine.core.material_schema import Filter, Wrap
from engine.formats.level import checks
from engine.formats.level.rows import AttributeRow, ElementRow
from engine.formats.limits import MAX_BOUNCES

VERSION = 2
MAX_AUTO_LOD = 1000  # pixels
MAX_EXPOSURE = 30  # stops, either way
MAX_SHIFT = 100  # heights of the picture
MAX_INSTANCES = 2_000_000
EFFECT_STAGES = "finished", "linear"
MAX_EFFECTS = 64
TONES = "neutral", "agx", "none"
MAX_DECALS, MAX_EMITTERS, MAX_PARTICLES = 10_000, 1_000, 2_000_000  # in a level
SMALLEST_DECAL, SHORTEST_LIFE = 1e-6, 1e-3
MAX_SUN_ANGLE = 180  # degrees
MAX_ANISOTROPY = 0.99
FALLOFFS = ("square", "inverse", "linear", "none")

_A = AttributeRow
_FILE = _A("file", "file", required=True)
_INTENSITY = _A("intensity", "number", 0)
_PLACEMENT = (
    _A("position", "point"),
    _A("rotation", "numbers", counts=(3, 1)),
    _A("scale", "numbers", -1e9, 1e9, counts=(3, 1)),
    _A("floating", "switch"),
)
_CAMERA = (
    _A("eye", "point", required=True),
    _A("target", "point", required=True),
    _A("fov", "number", 0.01, 179, slider=(5, 140, "%.0f")),
    _A("near", "number", 1e-9),
    _A("far", "number", 1e-9),
    _A("focus", "number", 1e-9, first=5.0),
    _A("aperture", "number", 0, slider=(0, 0.5, "%.3f")),
    _A("shift", "numbers", -MAX_SHIFT, MAX_SHIFT, counts=(2,)),
    _A("ortho", "number", 1e-9, first=10.0),
)

_CLEAR = ElementRow(
    "clear",
    # Three numbers are a position copied from elsewhere in the file; its height plays no part.
    (
        *(_A(name, "numbers", counts=(2, 3)) for name in ("center", "from", "to", "min", "max")),
        _A("radius", "number", 0),
    ),
)
_SCATTER = ElementRow(
    "scatter",
    (
        _A("on", "text", required=True),
        _A("count", "integer", 0, MAX_INSTANCES, required=True),
        _A("seed", "integer", 0, 2**32 - 1),
        _A("scale", "range", 1e-9, 1e9),
        _A("yaw", "range"),
        _A("height", "range"),
        _A("slope", "range", 0, 90),
        _A("materials", "text"),
        _A("spacing", "number", 0),
        _A("offset", "number"),
    ),
    (_CLEAR,),
    keys=(("on", "seed"),),
    check=checks.check_scatter,
)
_MODEL = ElementRow(
    "model",
    (
        _A("name", "text"),
        _FILE,
        _A("up", "choice", choices=("y", "z")),
        _A("radii", "text"),
        _A("lights", "switch"),
        _A("cameras", "switch"),
        _A("clip", "text"),
        *_PLACEMENT,
    ),
    (
        ElementRow("lod", (_FILE,), keys=(("file",),)),
        ElementRow("instance", _PLACEMENT, keys=(("position",),), check=checks.check_placement),
        _SCATTER,
    ),
    keys=(("name", "file", "position"), ("name",), ("file", "position"), ("file",)),
    check=checks.check_model,
)
_SUN = ElementRow(
    "sun",
    (
        _A("direction", "direction", meaning="towards the sun"),
        _A("color", "color"),
        _INTENSITY,
        _A("angle", "number", 0, MAX_SUN_ANGLE, slider=(0, 30, "%.1f")),
        _A("inherit", "switch"),
    ),
    is_single=True,
)
_SKY = ElementRow(
    "sky",
    (
        _A("image", "file"),
        _A("rotation", "number", slider=(-180, 180, "%.0f")),
        _A("zenith", "color", first=(0.3, 0.5, 0.85)),
        _A("horizon", "color", first=(0.75, 0.83, 0.92)),
        _A("ground", "color", first=(0.4, 0.38, 0.35)),
        _A("clouds", "number", 0, 1, slider=(0, 1, "%.2f")),
        _INTENSITY,
    ),
    is_single=True,
)
_FOG = ElementRow(
    "fog",
    (_A("start", "number", 0), _A("end", "number", 0, required=True), _A("color", "color", first=(0.7, 0.75, 0.8))),
    is_single=True,
    check=checks.check_fog,
)
_LIGHTING = ElementRow(
    "lighting",
    (
        _A("mode", "choice", choices=("direct", "full")),
        _A("exposure", "exposure", -MAX_EXPOSURE, MAX_EXPOSURE, slider=(-5, 5, "%.1f stops"), first=0.0),
        _A("fill", "number", 0, slider=(0, 0.3, "%.3f"), first=0.03),
        _A("bloom", "number", 0, slider=(0, 1, "%.2f"), first=0.3),
        _A("bounces", "integer", 1, MAX_BOUNCES, first=MAX_BOUNCES),
        _A("single_scattering", "switch"),
        _A("tone", "choice", choices=TONES, first="neutral"),
        _A("lut", "file"),
        _A("contrast", "number", 0, 100, slider=(0.5, 2, "%.2f")),
        _A("saturation", "number", 0, 100, slider=(0, 2, "%.2f")),
    ),
    is_single=True,
)
_LIGHT = ElementRow(
    "light",
    (
        _A("name", "text"),
        _A("model", "text"),
        _A("position", "point"),
        _A("offset", "point"),
        _A("color", "color"),
        _INTENSITY,
        _A("range", "number", 0),
        _A("direction", "direction", meaning="where the lamp shines"),
        _A("cone", "range", 0, 180),
        _A("radius", "number", 0),
        _A("size", "numbers", 0, counts=(2,)),
        _A("roll", "number", slider=(-180, 180, "%.0f")),
        _A("falloff", "choice", choices=FALLOFFS),
        _A("shadows", "switch"),
    ),
    keys=(("name", "position"), ("name",), ("position",)),
    check=checks.check_light,
)
_VOLUME = ElementRow(
    "volume",
    (
        _A("name", "text"),
        _A("min", "point"),
        _A("max", "point"),
        _A("density", "number", 0, slider=(0, 0.5, "%.3f")),
        _A("color", "color"),
        _A("anisotropy", "number", -MAX_ANISOTROPY, MAX_ANISOTROPY, slider=(-0.9, 0.9, "%.2f")),
        _A("falloff", "number", 0),
    ),
    keys=(("name", "min"), ("name",), ("min", "max")),
    check=checks.check_volume,
)
_DRESSING = _A("name", "text"), _A("image", "file"), _A("material", "text")
_TINT = _A("color", "color"), _A("opacity", "number", 0, 1, slider=(0, 1, "%.2f"))
_DECAL = ElementRow(
    "decal",
    (
        *_DRESSING,
        _A("position", "point", required=True),
        _A("direction", "direction", meaning="the way that the picture is projected"),
        _A("size", "numbers", SMALLEST_DECAL, counts=(2, 1)),
        _A("depth", "number", SMALLEST_DECAL, first=0.25),
        _A("rotation", "number", slider=(-180, 180, "%.0f")),
        *_TINT,
        _A("on", "text"),
    ),
    keys=(("name", "image", "position"), ("name",), ("position",)),
    check=checks.check_decal,
)
_PARTICLES = ElementRow(
    "particles",
    (
        *_DRESSING,
        _A("preset", "choice", choices=("rain", "snow", "smoke", "sparks", "fire", "dust")),
        _A("position", "point"),
        _A("size", "numbers", 0, counts=(3, 1)),
        _A("count", "integer", 0, MAX_PARTICLES),
        _A("life", "number", SHORTEST_LIFE),
        _A("velocity", "point"),
        _A("gravity", "numbers", counts=(3, 1)),
        _A("particle_size", "numbers", 0, counts=(2, 1)),
        *(_A(name, "number", 0) for name in ("spread", "turbulence", "stretch", "spin", "glow", "splash")),
        *_TINT,
        _A("end_color", "color", first=(1.0, 1.0, 1.0)),
        _A("fade", "numbers", 0, 1, counts=(2, 1)),
        *(_A(name, "switch") for name in ("roofs", "follow")),
        _A("seed", "integer", 0, 2**32 - 1),
    ),
    keys=(("name", "preset", "position"), ("name",), ("position",), ("preset", "image", "material")),
)
_VIEWPOINT = ElementRow(
    "viewpoint",
    (
        _A("name", "text", required=True),
        _A("caption", "text"),
        _A("look", "text"),
        _A("sun", "direction", meaning="towards the sun"),
        *_CAMERA,
    ),
    keys=(("name", "eye"), ("name",), ("eye", "target")),
    has_unique_name=True,
    check=checks.check_camera,
)
_OBJECT = ElementRow(
    "object",
    (
        _A("name", "text", required=True),
        _A("exact", "switch"),
        _A("model", "text"),
        *(_A(name, "switch") for name in ("visible", "collide", "cast_shadows")),
    ),
    keys=(("name", "exact", "model"),),
)
_UNIFORM = ElementRow(
    "uniform",
    (
        *(_A(name, "text", required=True) for name in ("name", "value")),
        _A("type", "text"),  # as material.xml has it; here the shader's own type always holds
        _A("filter", "choice", choices=get_args(Filter)),
        _A("wrap", "choice", choices=get_args(Wrap)),
        _A("srgb", "switch"),
    ),
    keys=(("name",),),
)
_EFFECT = ElementRow(
    "effect",
    (_A("shader", "text", required=True), _A("stage", "choice", choices=EFFECT_STAGES)),
    (_UNIFORM,),
    keys=(("shader", "stage"), ("shader",)),
)
_BUDGET = ElementRow(
    "budget",
    tuple(_A(name, "number", 0, may_be_empty=True) for name in ("triangles", "texture_mb", "draw_calls", "variants")),
    is_single=True,
)
_SETTINGS = (
    _A("ambient", "color", first=(0.3, 0.3, 0.3)),
    _A("background", "color", first=(0.1, 0.1, 0.1)),
    _A("lod_fade", "number", 0, 1, slider=(0, 1, "%.2f")),
    _A("auto_lod", "number", 0, MAX_AUTO_LOD),
)
# It holds the level's other elements but the models, and material entries. See `looks.py`.
_LOOK = ElementRow("look", (_A("name", "text", required=True), *_SETTINGS), keys=(("name",),), has_unique_name=True)

LEVEL = ElementRow(
    "level",
    (_A("version", "number", 1), *_SETTINGS),
    (
        _MODEL,
        _SUN,
        _SKY,
        _FOG,
        _LIGHTING,
        _LIGHT,
        _DECAL,
        _PARTICLES,
        _VOLUME,
        ElementRow("camera", _CAMERA, is_single=True, check=checks.check_camera),
        _VIEWPOINT,
        _OBJECT,
        _EFFECT,
        _BUDGET,
        _LOOK,
        ElementRow("animations", (_FILE,), keys=(("file",),)),
        ElementRow("navmesh", (_FILE,), is_single=True),
    ),
    is_single=True,
)
ELEMENTS: Mapping[str, ElementRow] = {row.tag: row for row in LEVEL.walk()}
