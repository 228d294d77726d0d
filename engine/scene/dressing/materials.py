"""The materials that decals and particles are drawn with, each derived from the one that a user gave."""

from dataclasses import fields, replace
from typing import Any, Literal, NamedTuple

from engine.core.material_schema import MAPS
from engine.scene.dressing.sprites import sprite
from engine.scene.material import Material
from engine.scene.shader import Shader
from engine.scene.textures.texture import Image, Texture
from engine.shading.features import CASTS_SHADOW, LIT, SHADOWED, TEXTURED, Feature
from engine.shading.stage import UserStage

# A decal on a blended surface is sorted with the blended ones. Particles that glow are light, and are not lit.
Role = Literal["decal", "sorted decal", "particles", "glowing particles"]
_BLACK = 8  # of 255, with room for a JPEG's noise
_SLOPE_BIAS = 0.5  # pixels
_FILLS_THE_BUMPS, _FOLLOWS_THE_BUMPS = 0.1, 0.5  # roughnesses: water lies flat, and paint does not


class DerivedMaterial(Material):
    """It follows its `source` when `derive` is called, and stays the same object."""

    role: Role = "decal"
    source: Material = None  # type: ignore[assignment]

    def derive(self, source: Material, role: Role, **changes: Any) -> None:
        own = {field.name: vars(source)[field.name] for field in fields(source) if field.name in vars(source)}
        own |= {"alpha": "add" if source.alpha == "add" else "blend", "transmission": 0} | changes
        features, self.features = own.pop("features"), TEXTURED  # for now, since a texture needs the feature
        for name, value in own.items():
            setattr(self, name, value)
        self.features, self.source, self.role = features & ~CASTS_SHADOW, source, role
        vars(self)["playback"] = source.playback


class Ground(NamedTuple):
    """All that a decal takes from the material that it lies on. Plain materials agree in it, and so share a draw."""

    features: Feature = LIT | SHADOWED
    point_lights: bool = True
    is_two_sided: bool = False
    blended_order: float | None = None
    uv_set: int = 0
    maps: tuple[tuple[str, Any], ...] = ()  # attributes and their values
    cut_out: tuple[Texture, float] | None = None
    vertex_hook: UserStage | None = None
    hooked: tuple[Material, int] | None = None  # whose uniforms that hook reads, and its revision

    @classmethod
    def of(cls, material: Material) -> "Ground | None":
        """None for a material that takes no decal, since a copy of its triangles would not lie where they do."""
        hook, mode = material.shader.vertex, material.alpha_mode
        if mode == "add" or material.water_surface:
            return None
        if hook and (not hook.is_hook or hook.mentions("uv") or hook.mentions("color")):
            return None
        uv_set, maps = int(bool(material.light_map and material.light_map.uv_set != 0)), []

        def on_second_set(texture: Texture | None, usual_set: int = 0) -> Texture | None:
            if texture is None or (usual_set if texture.uv_set is None else texture.uv_set) != uv_set:
                return None
            return replace(texture, uv_set=1, wrap=material.wrap_of(texture), filter=texture.filter or material.filter)

        for name, strength in _INHERITED.items() if not (material.flipbook or any(material.texture_velocity)) else ():
            if texture := on_second_set(getattr(material, name), int(name == "light_map")):
                maps += [(name, texture), (strength, getattr(material, strength))]
        holes = on_second_set(material.texture) if material.coverage == "mask" else None
        return cls(
            material.features & (LIT | SHADOWED),
            material.point_lights,
            material.two_sided,
            material.sort_order if mode == "blend" else None,
            uv_set,
            tuple(maps),
            (holes, material.alpha_cutoff / max(material.opacity, 1e-6)) if holes else None,
            hook,
            (material, material.changes.value) if hook else None,
        )


_INHERITED = {"normal_map": "normal_scale", "occlusion_map": "occlusion_strength", "light_map": "light_map_strength"}


def derive_decal(derived: DerivedMaterial, source: Material, ground: Ground, layer: int, lod_error: float) -> None:
    """A higher `layer` is drawn later. `lod_error` is the pixels by which the ground may be drawn off its triangles."""
    own: dict[str, Any] = {}
    for (name, texture), strength in zip(ground.maps[::2], ground.maps[1::2], strict=True):
        if not getattr(source, name):
            own |= dict([(name, texture), strength])
    if "normal_map" in own:
        share = (source.roughness - _FILLS_THE_BUMPS) / (_FOLLOWS_THE_BUMPS - _FILLS_THE_BUMPS)
        own["normal_scale"] *= min(max(share, 0), 1)
    uniforms = {**(ground.hooked[0].uniforms if ground.hooked else {}), **source.uniforms}
    uniforms["sw_decal_lift"] = 0.25 + 2 * lod_error
    if ground.cut_out:
        uniforms["sw_cut_out"], cutoff = ground.cut_out
        a, b, c, d, e, f = ground.cut_out[0].transform
        uniforms["sw_cut_out_uv"] = a, b, c, cutoff, d, e, f, 0
    is_sorted = ground.blended_order is not None
    derived.derive(
        source,
        "sorted decal" if is_sorted else "decal",
        features=source.features & (ground.features | TEXTURED),
        point_lights=source.point_lights and ground.point_lights,
        two_sided=is_sorted and ground.is_two_sided,
        wrap=source.wrap or ("repeat" if any(source.texture_velocity) else "clamp"),
        sort_order=layer if ground.blended_order is None else ground.blended_order + (layer + 1) * 1e-4,
        depth_offset=_SLOPE_BIAS + 2 * lod_error + max(source.depth_offset, 0),
        shader=Shader(ground.vertex_hook, _hook_of(source)),
        bounds_padding=ground.hooked and ground.hooked[0].bounds_padding,
        uniforms=uniforms,
        **own,
    )


def derive_particles(derived: DerivedMaterial, source: Material, preset: str | None, glows: bool) -> None:
    """With no picture of its own, it shows the preset's."""
    own: dict[str, Any] = {}
    if TEXTURED not in source.features or not (source.texture or source.animation):
        own["texture"], own["frames"] = sprite(preset)
    elif source.alpha is None and source.texture and _is_drawn_on_black(source.texture.image):
        own["alpha"] = "add"
    if glows:
        own |= {"alpha": "add", **dict.fromkeys(MAPS)}
    derived.derive(
        source,
        "glowing particles" if glows else "particles",
        features=TEXTURED if glows else source.features | TEXTURED,
        wrap=source.wrap or ("repeat" if any(source.texture_velocity) else "clamp"),
        reflection="level",
        shader=Shader(None, _hook_of(source)),
        **own,
    )


def _is_drawn_on_black(image: Image) -> bool:
    """Many sprites have no alpha, and are meant to be added."""
    return image.alpha_mode == "opaque" and image.lattice[[0, 0, -1, -1], [0, -1, 0, -1], :3].max() < _BLACK


def _hook_of(material: Material) -> UserStage | None:
    stage = material.shader.fragment
    return stage if stage and stage.is_hook else None
