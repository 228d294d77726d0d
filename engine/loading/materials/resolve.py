"""Makes a model's materials: each property from the entry, else the model, else the `default` entry."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

from engine.core.diagnostics import InputError
from engine.core.material_schema import ATTRIBUTES, MAPS
from engine.formats.material_xml import ATTRIBUTE_NAMES, MaterialEntry
from engine.formats.models.model import ImageReference, ModelMaterial
from engine.loading.assets.images import Images, root_name
from engine.loading.assets.names import by_name
from engine.loading.context import Context
from engine.loading.materials.animations import Animations
from engine.loading.materials.provenance import MaterialProvenance, Source
from engine.loading.materials.shaders import ShaderChoice, Shaders
from engine.loading.materials.textures import Textures
from engine.loading.materials.uniforms import declaration, resolve_uniform, warn_of_unset_camera
from engine.scene.animation.flipbook import Animation
from engine.scene.material import Material
from engine.scene.shader import Shader
from engine.shading.features import CASTS_SHADOW, LIT, SHADOWED, TEXTURED

_NAMES_OF_FILES = ("shader", "animation", *MAPS)
_UNSAID = vars(ModelMaterial(""))


class Materials:
    def __init__(
        self, table: Mapping[str, MaterialEntry], images: Images, animations: Animations, context: Context
    ) -> None:
        self._table, self._images, self._animations, self._context = table, images, animations, context
        self._entry = by_name(table)
        self._default = self._entry("default")
        self._shaders = Shaders(context)
        self._made: dict[Hashable, Material] = {}
        self.provenance: dict[Material, MaterialProvenance] = {}
        self.resolutions = self.provenance

    @property
    def unused_entries(self) -> list[MaterialEntry]:
        used = {self._default, *(provenance.entry for provenance in self.provenance.values())}
        return [entry for entry in self._table.values() if entry not in used]

    def get(self, model: ModelMaterial, path: Path, number: int, has_vertex_alpha: bool) -> Material:
        """Files that describe a material alike, as a model's levels of detail do, share one."""
        model_name = model.name or f"material_{number}"
        key = (model_name, has_vertex_alpha, *map(self._identity, vars(model).values()))
        if key not in self._made:
            texture_name = root_name(model.texture) if model.texture else ""
            entry = self._entry(texture_name or model_name)
            choice = self._shaders.choose(entry, self._default)
            provenance = MaterialProvenance(
                texture_name or model_name, model_name, path, bool(texture_name), entry, self._default, *choice
            )
            self._made[key] = material = self._make(model, provenance, choice)
            if has_vertex_alpha and material.alpha is None:
                material.alpha, provenance.sources["alpha"] = "blend", "model"
            self.provenance[material] = provenance
        return self._made[key]

    def _identity(self, value: Any) -> Hashable:
        if not isinstance(value, ImageReference):
            return value  # type: ignore[no-any-return]
        image = value.data or self._images.find(value) or (value.name, value.named_in)
        return image, root_name(value), value.filter, value.wrap, value.transform

    def _make(self, model: ModelMaterial, provenance: MaterialProvenance, choice: ShaderChoice) -> Material:
        attributes = _attributes(model, provenance)
        plain = {name: value for name, value in attributes.items() if name not in _NAMES_OF_FILES}
        plain.setdefault("two_sided", provenance.model.suffix.lower() == ".obj")  # the format has no word for it
        try:
            material = Material(LIT | SHADOWED | CASTS_SHADOW, name=provenance.name, **plain)
        except ValueError as error:
            raise InputError(provenance.model, None, f"the material '{provenance.model_name}': {error}") from None
        entry, sources = provenance.entry, provenance.sources
        is_overruled = (sources["opacity"], sources["alpha"], material.alpha) == ("entry", "model", "opaque")
        if entry and is_overruled and material.opacity < 1:
            cause = f"opacity has no effect, since {provenance.model.name} makes this material opaque"
            self._context.report.warn(entry.path, entry.lines["opacity"], f'{cause}; add alpha="blend"')
        textures = Textures(model, provenance, self._images, self._context)

        def set_shader() -> None:
            material.shader = self._shaders.load(choice)

        def set_texture() -> None:
            animation = self._animation(attributes.get("animation"), provenance)
            if texture := textures.main(material.shader, animation):
                material.features |= TEXTURED
                material.texture, material.animation = texture, animation

        def set_maps() -> None:
            for name, texture in textures.others(_listed_maps(attributes, provenance)).items():
                setattr(material, name, texture)

        # One fault does not hide the next, and what is sound still shows in the inspector.
        for step in (set_shader, set_texture, set_maps, lambda: self._set_uniforms(material, provenance)):
            try:
                step()
            except InputError as error:
                self._context.fail(error)
                material.broken = True
        if any(entry.errors for entry in (provenance.entry, self._default) if entry):
            material.broken = True
        return material

    def _animation(self, named: str | None, provenance: MaterialProvenance) -> Animation | None:
        if named and (entry := _entry_of("animation", provenance)):
            self._animations.warn_if_unknown(named, entry.path, entry.lines["animation"])
        animation = self._animations.get(provenance.name if named is None else named)
        provenance.animation = animation.name if animation else None
        return animation

    def _set_uniforms(self, material: Material, provenance: MaterialProvenance) -> None:
        shader: Shader = material.shader
        own = provenance.entry.uniforms if provenance.entry else {}
        inherited = self._default.uniforms if self._default else {}
        warn_of_unset_camera(shader, {*own, *inherited}, self._context)
        follows_default = self._default and provenance.entry is None
        for name, uniform in {**inherited, **own}.items():
            if name == "texture" or not (name in own or follows_default or declaration(shader, name)):
                continue
            source: Source = "entry" if name in own else "default"
            try:
                value, provenance.uniforms[name] = resolve_uniform(uniform, source, shader, self._images, self._context)
            except InputError as error:
                self._context.fail(error)
                material.broken = True
                continue
            if value is not None:
                material.uniforms[name] = value


def _attributes(model: ModelMaterial, provenance: MaterialProvenance) -> dict[str, Any]:
    """What some file says. It notes in `provenance.sources` which one, for every attribute."""
    said = {name: value for name, value in vars(model).items() if value != _UNSAID[name]}
    from_model = {name: value for name, value in said.items() if name in ATTRIBUTES}
    if model.lit is False:  # a model's unlit colour is final
        from_model["shadowed"] = False
    if model.emissive_map:
        from_model.setdefault("emissive", (1, 1, 1))
    if model.metallic_map:
        from_model.setdefault("metallic", 1)
    # These reach the material through its textures.
    in_textures = {name: said.get(name) for name in MAPS} | {"normal_map": model.normal_map or model.bump_map}
    in_textures |= {name: getattr(model.texture, name, None) for name in ("filter", "wrap")}
    layers: dict[Source, Mapping[str, Any]] = {
        "entry": provenance.entry.attributes if provenance.entry else {},
        "model": from_model | {name: None for name, value in in_textures.items() if value},
        "default": provenance.default_entry.attributes if provenance.default_entry else {},
    }
    attributes = {}
    for name in ATTRIBUTE_NAMES:
        source = provenance.sources[name] = next((key for key, layer in layers.items() if name in layer), "built-in")
        if source != "built-in" and layers[source][name] is not None:
            attributes[name] = layers[source][name]
    return attributes


def _entry_of(attribute: str, provenance: MaterialProvenance) -> MaterialEntry | None:
    return {"entry": provenance.entry, "default": provenance.default_entry}.get(provenance.sources[attribute])


def _listed_maps(attributes: Mapping[str, Any], provenance: MaterialProvenance) -> dict[str, ImageReference]:
    """The maps that material.xml names."""
    return {
        name: ImageReference(attributes[name], entry.path, entry.lines[name])
        for name in MAPS
        if (entry := _entry_of(name, provenance)) and attributes[name]
    }
