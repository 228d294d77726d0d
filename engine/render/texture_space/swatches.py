"""Measures what surface hooks make of their materials, so that the bake of light sees what the camera does.

A hook is run on specks: tiny triangles that are spread evenly over what the material is on, and drawn one to a texel.
"""

import copy
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.baking.light.inputs import Map, Swatch
from engine.baking.light.tracing.surfaces import pick, spread_over
from engine.core.arrays import Floats, Ints, linear_to_srgb
from engine.core.vertex_attributes import VERTEX_ATTRIBUTES
from engine.formats.models.model import NO_UV_TRANSFORM
from engine.gpu.owned import release_all
from engine.gpu.raw import GL, address
from engine.gpu.shader_library import ShaderLibrary
from engine.render.drawing.submit import Submitter
from engine.render.geometry.instance_table import randoms_of
from engine.render.geometry.scene_layout import MaterialUse
from engine.render.lighting.environment import Environment
from engine.render.materials.variants import VariantContext
from engine.render.resources import Resources
from engine.render.settings import Settings
from engine.render.texture_space.texels import Stroke, TexelPainter, texel_places
from engine.render.view import View
from engine.scene.instances import InstanceGroup
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.origin import render_origin
from engine.scene.scene import Scene
from engine.scene.textures.texture import Image
from engine.shading.features import Option
from engine.shading.variant import Variant

_OBJECTS = 4  # that stand for all those with one material
_SPECKS = (1024, 256, 64)  # on each object: the most that keeps a scene within _ALL_SPECKS
_ALL_SPECKS = 131_072
_SPECK_SIZE = 1 / 64  # of the triangle that it lies on
_SPECK_TEXELS = np.array([(0.1, 0.1), (1.3, 0.1), (0.1, 1.3)])  # its centroid is a texel's centre
_ROWS = 256
_MAP_SIDE = 16
_TARGETS = 5  # those of texels/view.frag
_BUFFERS = np.arange(GL.COLOR_ATTACHMENT0, GL.COLOR_ATTACHMENT0 + _TARGETS, dtype=np.uint32)
_COLOR, _NORMAL, _EMISSION, _LAYERS = 0, 1, 3, 4
_CONTEXT = VariantContext(
    Settings.checked("fast", None, False, None, "picture", False), Option.NO_POINT_LIGHTS, True, MaterialUse()
)


class _Object(NamedTuple):
    mesh: Mesh
    matrix: bytes
    random: float
    weight: int


class _Measured(NamedTuple):
    key: object
    swatch: Swatch
    variants: list[Variant]


class Swatches:
    """Each is kept until its material, or what that is on, changes."""

    def __init__(self, resources: Resources) -> None:
        # No frame uses these programs, so a sweep of the renderer's libraries would free them.
        self._resources, self._library = copy.copy(resources), ShaderLibrary(resources.device)
        self._resources.shaders = self._resources.internal_shaders = self._library
        self._measured: WeakKeyDictionary[Material, _Measured] = WeakKeyDictionary()
        self._areas: WeakKeyDictionary[Mesh, float] = WeakKeyDictionary()

    def of(self, scene: Scene, environment: Environment) -> dict[Material, Swatch]:
        """It draws, so call it before a frame's passes."""
        uses: dict[Material, list[tuple[Mesh, InstanceGroup]]] = {}
        for group in scene.objects:
            for mesh, material in group.lods[0] if group.drawn and len(group.transforms) else ():
                if any(_wanted(material)) and len(mesh.triangles):
                    uses.setdefault(material, []).append((mesh, group))
        objects = {material: tuple(self._objects(used)) for material, used in uses.items()}
        total = sum(map(len, objects.values()))
        count = next((each for each in _SPECKS if each * total <= _ALL_SPECKS), _SPECKS[-1])
        keys = {
            material: (material.changes.value, count, chosen, _reads_sun(material) and environment.sun_color)
            for material, chosen in objects.items()
        }
        stale = [each for each in keys if each not in self._measured or self._measured[each].key != keys[each]]
        for start in range(0, len(stale), _ROWS // _OBJECTS):
            batch = {material: objects[material] for material in stale[start : start + _ROWS // _OBJECTS]}
            for material, swatch, variants in self._measure(batch, count, environment.block):
                if old := self._measured.get(material):
                    swatch = Swatch(*map(_old_if_equal, old.swatch, swatch))
                self._measured[material] = _Measured(keys[material], swatch, variants)
        if stale:
            self._library.keep_only([variant for each in self._measured.values() for variant in each.variants])
        return {material: self._measured[material].swatch for material in keys}

    def release(self) -> None:
        self._library.release()

    def _objects(self, used: Sequence[tuple[Mesh, InstanceGroup]]) -> Iterator[_Object]:
        """Chosen by their area."""
        for mesh, _ in used:
            if mesh not in self._areas:
                self._areas[mesh] = float(_triangle_areas(mesh).sum())
        scales = (np.abs(np.linalg.det(group.transforms[:, :3, :3])) ** (2 / 3) for _, group in used)
        areas = [self._areas[mesh] * scale + 1e-30 for (mesh, _), scale in zip(used, scales, strict=True)]
        starts = np.cumsum([0, *map(len, areas)])
        for number, weight in zip(*np.unique(pick(np.concatenate(areas), _OBJECTS), return_counts=True), strict=True):
            which = int(np.searchsorted(starts, number, "right")) - 1
            (mesh, group), row = used[which], number - starts[which]
            matrix = group.transforms[row].astype(np.float64).tobytes()
            yield _Object(mesh, matrix, float(randoms_of(group)[row]), int(weight))

    def _measure(
        self, batch: dict[Material, tuple[_Object, ...]], count: int, frame_values: Floats
    ) -> Iterator[tuple[Material, Swatch, list[Variant]]]:
        listed = [(material, each) for material, objects in batch.items() for each in objects]
        strokes = [
            Stroke(_specks(each.mesh, count, row), material, np.frombuffer(each.matrix).reshape(4, 4), each.random)
            for row, (material, each) in enumerate(listed)
        ]
        layers, variants = self._paint(strokes, count, frame_values)
        bins = np.array([_bins(stroke.mesh) for stroke in strokes])
        weights, end = np.array([each.weight for _, each in listed]).repeat(count).reshape(bins.shape), 0
        for material, objects in batch.items():
            rows = slice(end, end := end + len(objects))
            values = layers[:, rows].reshape(_TARGETS, -1, 4)
            yield material, _swatch(material, values, bins[rows].ravel(), weights[rows].ravel()), variants[material]

    def _paint(
        self, strokes: list[Stroke], count: int, frame_values: Floats
    ) -> tuple[Floats, dict[Material, list[Variant]]]:
        """Returns (target, stroke, speck, 4), and each material's variants."""
        device, size = self._resources.device, (count, len(strokes))
        textures = [device.ctx.texture(size, 4, dtype="f2") for _ in range(_TARGETS)]
        framebuffer = device.ctx.framebuffer(textures)
        submitter = Submitter(device, self._resources.stream)
        painter = TexelPainter(self._resources, submitter, _CONTEXT)
        try:
            origin = render_origin(*[strokes[0].matrix[3, :3].tolist()] * 2)
            submitter.start_frame()
            submitter.set_values(frame_values)
            submitter.values["origin"] = origin
            submitter.use_view(View(np.eye(4), np.eye(4), np.zeros(3), size))
            device.gl.BindFramebuffer(GL.FRAMEBUFFER, framebuffer.glo)
            device.gl.DrawBuffers(_TARGETS, address(_BUFFERS))
            device.gl.Viewport(0, 0, *size)
            device.gl.Scissor(0, 0, *size)
            submitter.clear()
            painter.paint(strokes, (0, 0, *size), origin, covers_edges=False)
            layers = np.array([np.frombuffer(texture.read(), np.float16) for texture in textures], np.float32)
            variants: dict[Material, list[Variant]] = {}
            for built in painter.built:
                variants.setdefault(built.material, []).extend(built.variants)
        finally:
            release_all(painter, submitter, framebuffer, *textures)
        return np.nan_to_num(layers, posinf=0).reshape(_TARGETS, len(strokes), count, 4).clip(0), variants


def _wanted(material: Material) -> tuple[bool, bool, bool]:
    """Whether its hook has a say in its colour, its cover and its emission."""
    shader = material.shader
    if not (shader.fragment and shader.fragment.is_hook) or material.broken or shader.reads_behind:
        return False, False, False
    has_alpha = material.coverage in ("mask", "blend") and shader.uses("alpha")
    covers = has_alpha or shader.uses("transmission") or shader.fragment.mentions("discard")
    return shader.uses("color"), covers and material.coverage != "add", bool(material.lit) and shader.uses("emissive")


def _reads_sun(material: Material) -> bool:
    return any(stage.mentions("u_sun_color") for stage in material.shader.stages)


def _triangle_areas(mesh: Mesh) -> Floats:
    a, b, c = mesh.positions[mesh.triangles.T]
    areas: Floats = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
    return areas


def _specks(mesh: Mesh, count: int, row: int) -> Mesh:
    triangles, u, v = spread_over(pick(_triangle_areas(mesh) + 1e-30, count))
    shares = np.stack([1 - u - v, u, v], axis=1)[:, None] * (1 - _SPECK_SIZE) + np.eye(3) * _SPECK_SIZE
    corners = mesh.triangles[triangles]
    arrays = {
        name: (shares @ values[corners]).reshape(3 * count, -1)
        for name in (attribute.name for attribute in VERTEX_ATTRIBUTES)
        if (values := getattr(mesh, name)) is not None
    }
    texels = np.column_stack([np.arange(count), np.full(count, row)])[:, None] + _SPECK_TEXELS
    places = texel_places(texels.reshape(-1, 2), np.zeros(3 * count, bool))
    return Mesh(triangles=np.arange(3 * count), **arrays | places)


def _bins(specks: Mesh) -> Ints:
    """The texel of a swatch's maps that each falls in. With no UVs that is the first, which then holds their mean."""
    uvs = np.zeros((len(specks.triangles), 2)) if specks.uvs is None else specks.uvs.reshape(-1, 3, 2).mean(axis=1)
    column, row = np.floor(uvs * _MAP_SIDE).astype(np.int64).T % _MAP_SIDE
    bins: Ints = row * _MAP_SIDE + column
    return bins


def _swatch(material: Material, layers: Floats, bins: Ints, weights: Floats) -> Swatch:
    alpha = layers[_COLOR, :, 3]
    cover = layers[_NORMAL, :, 3] * (alpha >= material.alpha_cutoff if material.coverage == "mask" else alpha)
    color, emission = (_bin_means(layers[layer, :, :3], bins, weights * cover) for layer in (_COLOR, _EMISSION))
    stopped = _bin_means((cover * (1 - layers[_LAYERS, :, 0]))[:, None], bins, weights)
    has_color, has_cover, has_emission = _wanted(material)
    brightest = float(emission.max())
    return Swatch(
        _map(linear_to_srgb(color)) if has_color else None,
        _map(stopped) if has_cover and stopped.min() < 1 else None,
        (float(linear_to_srgb(brightest)),) * 3 if has_emission else None,
        _map(linear_to_srgb(emission / brightest)) if has_emission and brightest else None,
    )


def _bin_means(values: Floats, bins: Ints, weights: Floats) -> Floats:
    """Bins that differ no more than their few specks would by chance get the mean of all, as empty ones do."""
    totals = np.bincount(bins, weights, _MAP_SIDE**2)[:, None]
    sums = np.column_stack([np.bincount(bins, weights * each, _MAP_SIDE**2) for each in values.T])
    mean = sums.sum(axis=0) / max(totals.sum(), 1e-30)
    means = np.where(totals > 0, sums / np.maximum(totals, 1e-30), mean)
    filled, within = np.count_nonzero(totals), (weights[:, None] * (values - means[bins]) ** 2).sum()
    by_chance = within * filled / max(np.count_nonzero(weights) - filled, 1)
    between = max((totals * (means - mean) ** 2).sum(), 1e-30)
    result: Floats = mean + (means - mean) * max(1 - by_chance / between, 0)
    return result


def _map(values: Floats) -> Map:
    """Of three channels, or of one that goes into all four."""
    texels = np.column_stack([values, np.ones(len(values))]) if values.shape[1] == 3 else values.repeat(4, axis=1)
    pixels = np.rint(255 * texels.clip(0, 1)).astype(np.uint8).reshape(_MAP_SIDE, _MAP_SIDE, 4)
    return Map(Image(np.ascontiguousarray(pixels[::-1])), NO_UV_TRANSFORM, ("repeat", "repeat"))


def _old_if_equal(old: Any, new: Any) -> Any:
    """The bake compares maps by identity, and would start again for an equal one."""
    is_map = isinstance(old, Map) and isinstance(new, Map)
    return old if is_map and np.array_equal(old.image.lattice, new.image.lattice) else new
