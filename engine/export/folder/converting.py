"""A model that cannot simply be copied, such as a .blend file, as a .glb file and the hooks of its node graphs."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.core.files import replacing
from engine.editing.xml_tree import Node
from engine.export.folder.documents import add, put
from engine.export.gltf.writer import write_glb
from engine.export.tree.images import portable_bytes
from engine.export.tree.lods import LodSource
from engine.export.tree.model import model_of, settings_of
from engine.export.tree.placing import Placer
from engine.export.tree.tree import Tree, size_of
from engine.loading.level import LevelLoader
from engine.loading.records import Level, LevelOptions
from engine.scene.material import Material
from engine.scene.textures.texture import Texture

Store = Callable[[str, bytes], str]  # writes a file under a free name like the one given, and returns that name


def convert(source: Path, target: Path, options: LevelOptions, names: Mapping[str, str]) -> None:
    """Without material.xml, which the folder applies again. `names` are new ones for some of its materials."""
    level = LevelLoader(source, LevelOptions(search=options.search, blender=options.blender), apply_table=False).load()
    assert level.layout
    tree, placed = Tree(), level.layout.models[0]
    Placer(tree, LodSource(everything=False), whole=True).place_model(placed, level.layout.groups_in(placed), set())

    def name_of(material: Material) -> str:
        return names.get(name := level.provenance[material].model_name, name)

    settings = {
        tag: {name: value for name, value in own.items() if name in placed.model.settings[tag] or name == "light"}
        for tag, own in settings_of(level.scene).items()
        if tag in placed.model.settings
    }
    model = replace(model_of(tree, target, name_of, for_hooks=True), settings=settings, player=placed.model.player)
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as file:
        write_glb(model, file, target, size_of(level.scene))


def write_hooks(level: Level, source: Path, table: Node, store: Store) -> dict[str, str]:
    """Gives each node graph of a model a shader file and an entry. Returns new names for materials that need them."""
    names, made = dict[str, str](), set[str]()
    elsewhere = {each.model_name for each in level.provenance.values() if each.model != source}
    for material, provenance in level.provenance.items():
        stage, name = material.shader.fragment, provenance.model_name
        if provenance.model != source or not (stage and stage.is_graph) or name in made:
            continue
        made.add(name)
        if name in elsewhere:  # an entry would reach the other model's too
            name = names[name] = f"{source.stem}.{name}"
        stem = re.sub(r"[^\w-]+", "_", name)[:80]
        heading = f"// The node graph of {name!a} in {source.name!a}. Its values are in material.xml.\n"
        shader = Path(store(f"shaders/{stem}.fs", (heading + stage.files[stage.path].text).encode())).stem
        if vertex := material.shader.vertex:
            store(f"shaders/{shader}.vs", vertex.files[vertex.path].text.encode())
        entry = _entry(table, f"material_named_{name}")
        if name != provenance.model_name and provenance.entry:
            _copy_entry(table, provenance.entry.name, entry)
        put(entry, shader=shader)
        listed = {uniform.get("name") for uniform in entry.all("uniform")}
        for uniform, value in material.uniforms.items():
            if uniform not in listed and uniform not in provenance.uniforms:
                add(entry, "uniform", name=uniform, **dict(_attributes(value, f"images/{stem}_{uniform}", store)))
    return names


def _entry(table: Node, name: str) -> Node:
    found = (entry for entry in table.all("material") if entry.get("name") == name)
    return next(found, None) or add(table, "material", name=name)


def _copy_entry(table: Node, name: str, target: Node) -> None:
    source = _entry(table, name)
    put(target, **{key: source.get(key) for key in source.attributes if key != "name"})
    for uniform in source.all("uniform"):
        add(target, "uniform", **{key: uniform.get(key) for key in uniform.attributes})


def _attributes(value: Any, stem: str, store: Store) -> Iterator[tuple[str, str | None]]:
    if not isinstance(value, Texture):
        yield "value", ", ".join(str(number).removesuffix(".0") for number in np.ravel(value).astype(np.float32))
        return
    data = portable_bytes(value.image)
    yield "value", store(stem + (".png" if data.startswith(b"\x89PNG") else ".jpg"), data)
    yield from (
        ("filter", value.filter),
        ("wrap", value.wrap and value.wrap[0]),
        ("srgb", "true" if value.srgb else None),
    )
