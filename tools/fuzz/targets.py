"""Every parser, with small valid inputs to start from. An input must end in a result or an `InputError`."""

import contextlib
import struct
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

# Loaded now, so that the fuzzer instruments them.
import engine.formats.models.ac3d.reader
import engine.formats.models.collada.reader
import engine.formats.models.fbx.nurbs
import engine.formats.models.fbx.reader
import engine.formats.models.fbx.version6
import engine.formats.models.geometry.subdivision
import engine.formats.models.gltf.reader
import engine.formats.models.obj.reader
import engine.formats.models.ply.reader
import engine.formats.models.quake.reader
import engine.formats.models.stl  # noqa: F401
from engine.core.diagnostics import InputError, Report
from engine.formats.color_tables import read_cube
from engine.formats.images.reader import read_image
from engine.formats.level.reader import read_level_file
from engine.formats.material_xml import read_material_table
from engine.formats.models.obj.mtl import read_mtl
from engine.formats.models.obj.mtl_shading import to_material
from engine.formats.models.reader import read_model
from engine.formats.settings.dump import dump_dat
from engine.formats.settings.groups import read_animation_groups, read_lod_groups
from engine.formats.settings.ini import pack_ini, parse_ini, read_ini
from engine.navmesh.reader import read_navmesh
from engine.navmesh.repair import repair
from engine.navmesh.rules import check
from engine.shading.assemble import assemble
from engine.shading.features import LIT, TEXTURED
from engine.shading.stage import load_stage
from engine.shading.variant import Variant
from tests.support import maps
from tests.support.image_files import dds, exr, ktx2, png, radiance, saved, sgi, uastc_block
from tests.support.model_files import AC3D_HEAD, SQUARE, TRIANGLE, Gltf, ac3d_object, assert_sound
from tests.support.scene_files import (
    COLLADA,
    FBX,
    PLY,
    STL,
    binary_fbx,
    binary_ply,
    binary_stl,
    with_draco,
    with_meshopt,
)
from tests.support.studio_files import FBX_6, RIGGED_COLLADA, STUDIO_FBX
from tools.fuzz import usd_seeds

OBJ = (
    f"mtllib a b.mtl\n{SQUARE}v 1.5 0,5 1e-1 1 0 0\nvt 0.25 1\nvn 0 0 1 # up\no a\nusemtl wall\ns 1\n"
    "f 1/1/1 2/1/1 -3//1\ng b\ns off\nf 1 2 3 \\\n5 4\nl 1 2\n"
)
MTL = (
    "newmtl wall\nKd 0.5 0,5 1\nKs 1 1 1\nKe 4 4 0\nNs 90\nd -halo 0.5\nillum 3\nbump -bm 2 b.png\n"
    'map_Kd -o 1 1 -s 2 -clamp on "a b.png"\nmap_d a.png\nnewmtl glass\nKd 0\nTf 0.1 0.2 0.3\nNi 1.5\nillum 7\n'
    "newmtl metal\nTr 1\nPr 0.5\nPm 1\n"
)
AC3D = (
    AC3D_HEAD
    + 'MAT "m"\nrgb 1 1 1\nENDMAT\nOBJECT world\nrot 1 0 0 0 1 0 0 0 1\nkids 2\n'
    + ac3d_object(extra='name "a"\ndata 3\nabc\nloc 1 2 3\ntexture "a.rgb"\ntexrep 2 2\ncrease 45\n', flags="0x30")
    + ac3d_object([*TRIANGLE, (1, 1, 1)], [(0, 1, 2, 3)], flags="0x14", material=1)
)
MATERIAL_XML = """<?xml version="1.0"?>
<matlist><!-- walls -->
  <material name="a" shader="b" collide="false" color="#f80" opacity="0,5" alpha="mask" texture_velocity="1 2">
    <uniform name="c" value="1, 2.0f, 3" type="float3"/><uniform name="d" value="e.rgb" wrap="clamp"/>
  </material>
</matlist>
"""
LEVEL_XML = """<level version="1" lod_fade="0.1">
  <sun direction="1 2 1" color="1 1 1"/><fog start="1" end="9"/><camera eye="0 1 2" target="0 0 0" fov="50"/>
  <light position="0 1 0" range="3"/><viewpoint name="a" eye="0 1 2" target="0 0 0"/>
  <model file="a.obj" radii="10 0" up="z"><lod file="b.obj"/><instance position="1 2 3" rotation="9" scale="2"/>
    <scatter on="a" count="9" seed="7" scale="1 2"><clear center="0 0" radius="8"/></scatter></model>
</level>
"""
DRESSED_LEVEL_XML = """<level version="2">
  <model file="a.glb"/>
  <sun angle="2"/>
  <lighting exposure="1.5" lut="a.cube" contrast="1.1"/>
  <camera eye="0 1 2" target="0 0 0" focus="3" aperture="0.05" shift="0 0.1"/>
  <light name="a" position="0 1 0" size="2 1" direction="0 -1 0" roll="10" falloff="linear"/>
  <light name="Lantern*" intensity="6.5" offset="0 0.1 0"/>
  <volume min="0 0 0" max="4 2.5 4" density="0.01" anisotropy="0.4"/>
  <decal image="a.png" position="2 1 0" direction="0 0 -1" size="2 1" depth="0.3"/>
  <particles preset="rain" count="100" size="4 4 4" fade="0.1 0.2" roofs="true"/>
  <effect shader="b"><uniform name="c" value="1 2"/></effect>
  <look name="night">
    <sun intensity="0.02"/>
    <light name="a" color="1 0.5 0"/>
    <material name="window" emissive="1 0.8 0.5"/>
  </look>
  <viewpoint name="v" eye="0 1 2" target="0 0 0" ortho="5" look="night"/>
</level>
"""
CUBE = 'TITLE "warm"\nLUT_1D_SIZE 2\nLUT_3D_SIZE 2\nDOMAIN_MAX 1 1 2 # blue\n' + "0 0.25 0\n1.0 1 0.5\n" * 5
RADII = "// trees\n[fir??]\nf_near=10.5\nf_far=0\n"
FRAMES = "[fire]\ns_image=a.png\ni_delay=100 // ms\ns_image=b.png\ns_delay=50\n"
HOOK = """#define MIX(a, b) mix(a, b, 0.5)
uniform vec3 tint = vec3(1.0, 0.5, 2 * 3); uniform float weights[2]; uniform sampler2D texture;
void surface(inout Surface s) { /* tinted */
#if defined(LIT) && (1 + 2 > 1)
  s.color = MIX(texture(texture, s.uv).rgb, tint);
#else
  if (s.alpha < 0.5) discard;
#endif
}
"""
LEGACY_VERTEX = """#version 120
varying vec3 n[2];
void main() { n[0] = gl_NormalMatrix * gl_Normal; gl_TexCoord[0] = gl_MultiTexCoord0; gl_Position = ftransform(); }
"""
LEGACY_FRAGMENT = """uniform sampler2D texture; varying vec3 n;
void main() { gl_FragColor = texture2D(texture, gl_TexCoord[0].st) * gl_LightSource[0].diffuse; }
"""
NAVMESH = f"mtllib materials.mtl\n{SQUARE}v 1 1 1\ng ground\nusemtl ground\nf 1 2 3\nusemtl water.001\nf 1 3 4 5\n"


def busy_gltf() -> Gltf:
    """One of everything that the reader looks at."""
    colors, uvs = np.ones((3, 4), "u1"), TRIANGLE[:, :2]
    document = Gltf(NORMAL=TRIANGLE, TEXCOORD_0=uvs, COLOR_0=colors, TANGENT=colors.astype("<f4"))
    document.primitive |= {"mode": 5, "indices": document.accessor(np.arange(3, dtype="<u2"))}
    indices = {"bufferView": document.view(b"\1"), "componentType": 5121}
    document.json["accessors"][0]["sparse"] = {"count": 1, "indices": indices, "values": {"bufferView": 0}}
    document.json["bufferViews"][1]["byteStride"] = 12
    document.json["meshes"][0]["primitives"].append({"attributes": {"POSITION": 0}})
    document.json |= {
        "extensionsUsed": ["KHR_texture_transform"],
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"children": [1], "rotation": [0, 1, 0, 0], "scale": [1, -1, 1], "translation": [1, 2, 3]},
            {"name": "a", "mesh": 0, "skin": 0, "matrix": np.eye(4, dtype=int).ravel().tolist()},
        ],
        "skins": [{"joints": [0], "inverseBindMatrices": document.accessor(np.eye(4, dtype="<f4").reshape(1, 16))}],
        "images": [{"uri": "a%20b.png"}, {"bufferView": 0}, {"uri": "data:;base64,YWJj"}],
        "samplers": [{"wrapS": 33071, "magFilter": 9728}],
        "textures": [{"source": 0, "sampler": 0}, {"source": 1}, {"source": 2}],
    }
    moved = {"KHR_texture_transform": {"rotation": 1, "scale": [2, 2]}}
    return document.with_material(
        pbrMetallicRoughness={"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {"index": 0, "extensions": moved}},
        normalTexture={"index": 1, "scale": 2},
        emissiveTexture={"index": 2, "texCoord": 0},
        emissiveFactor=[1, 1, 1],
        alphaMode="MASK",
        doubleSided=True,
    )


def authored_gltf() -> Gltf:
    """Lamps, a camera, instances, a skin, a morph target and a clip."""
    document = Gltf(JOINTS_0=np.zeros((3, 4), "u1"), WEIGHTS_0=np.ones((3, 4), "<f4"))
    document.primitive["targets"] = [{"POSITION": 0}]
    times, instances = document.accessor([0, 1, 2]), {"attributes": {"TRANSLATION": 0, "ROTATION": 2}}
    samplers = [{"input": times, "output": 0}, {"input": times, "output": times, "interpolation": "STEP"}]
    channels = [{"sampler": n, "target": {"node": 0, "path": path}} for n, path in enumerate(("scale", "weights"))]
    document.json |= {
        "asset": {"version": "2.0", "generator": "Blender I/O v4.2"},
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 9, "range": 2, "spot": {}}]}},
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}],
        "nodes": [
            {"mesh": 0, "skin": 0, "weights": [1], "extras": {"a": [1]}},
            {
                "mesh": 0,
                "extensions": {"EXT_mesh_gpu_instancing": instances, "KHR_node_visibility": {"visible": False}},
            },
            {"camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}},
        ],
        "skins": [{"joints": [2]}],
        "animations": [{"samplers": samplers, "channels": channels}],
    }
    pointer = {"KHR_animation_pointer": {"pointer": "/materials/0/emissiveFactor"}}
    channels.append({"sampler": len(samplers), "target": {"extensions": pointer}})
    samplers.append({"input": document.accessor([0, 1]), "output": document.accessor([(0, 0, 0), (1, 1, 1)])})
    layers = {"transmission": {"transmissionFactor": 1}, "volume": {"thicknessFactor": 1}, "ior": {"ior": 2}}
    return document.with_material(extensions={f"KHR_materials_{name}": values for name, values in layers.items()})


def _model(path: Path) -> None:
    assert_sound(read_model(path, Report()))


def _beside_map(name: str, text: str) -> Callable[[Path], None]:
    """For a file that is read only through a map, which looks for it under `name`."""

    def read(path: Path) -> None:
        (game := path.parent / path.suffix[1:]).joinpath(name).parent.mkdir(parents=True, exist_ok=True)
        (game / name).write_bytes(path.read_bytes())
        (game / "level.map").write_text(text, "utf-8")
        _model(game / "level.map")

    return read


def _usd(path: Path) -> None:
    """In this process, where the reader's child would turn any exception into an `InputError`."""
    from engine.formats.models.usd.layers import open_stage
    from engine.formats.models.usd.traversal import model_of

    # The library may still hold the last input under its name, so each has a folder of its own.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        stage = Path(folder, "stage.usda")
        if path.suffix == ".mtlx":
            stage.write_text(usd_seeds.MATERIALX_USER, "utf-8")
        (stage.with_name("a.mtlx") if path.suffix == ".mtlx" else stage).write_bytes(path.read_bytes())
        assert_sound(model_of(open_stage(stage, Report())))


def _library(path: Path) -> None:
    for definition in read_mtl(path, Report()).values():
        to_material(definition, Report())


def _image(path: Path) -> None:
    pixels = read_image(path).pixels
    assert (pixels.ndim, pixels.shape[3], pixels.dtype) == (4, 4, np.uint8)


def _settings(path: Path) -> None:
    readers = [read_lod_groups, read_animation_groups]
    if path.suffix == ".ini":
        readers.append(lambda path, _: pack_ini(read_ini(path)))
    else:
        readers.append(lambda path, report: dump_dat(path, "sif", report))
    for read in readers:
        with contextlib.suppress(InputError):
            read(path, Report())


def _stage(path: Path) -> None:
    kind = "vertex" if path.suffix == ".vs" else "fragment"
    assemble(Variant(LIT | TEXTURED, **{kind: load_stage(path, kind)}))


def _navmesh(path: Path) -> None:
    mesh = read_navmesh(path)
    check(mesh)
    repair(mesh, drop_islands=True)


@dataclass(frozen=True)
class Target:
    suffix: str
    read: Callable[[Path], object]
    seeds: tuple[bytes, ...]

    def run(self, data: bytes, folder: Path) -> None:
        path = folder / f"input{self.suffix}"
        path.write_bytes(data)
        with contextlib.suppress(InputError):
            self.read(path)


_SAMPLES = np.arange(48, dtype=np.uint8).reshape(3, 4, 4) // 9
_PICTURES = [
    saved(Image.fromarray(_SAMPLES[..., : 3 if kind in ("BMP", "TIFF") else 4]).convert(mode), kind)
    for kind in ("PNG", "JPEG", "TGA", "BMP", "PCX", "WEBP", "TIFF", "GIF")
    for mode in ("RGB", "L" if kind == "JPEG" else "P")
]
_PICTURES.append(png(1, 16, 2, [bytes(6)], (b"tRNS", bytes(6)), (b"tEXt", b"a\0b")))
_SURFACES = (
    dds(4, 4, bytes(6 * 24), fourcc=b"DXT1", caps=0xFE00, mipmaps=3),
    dds(2, 2, bytes(32), bits=16, masks=(0xF00, 0xF0, 0xF, 0xF000), caps=0x200000, depth=2),
    dds(2, 2, struct.pack("<5I", 10, 3, 0, 1, 0) + bytes(32), fourcc=b"DX10"),
)
TARGETS = {
    "obj": Target(".obj", _model, (OBJ.encode(), OBJ.encode("utf-16"))),
    "mtl": Target(".mtl", _library, (MTL.encode(),)),
    "ac3d": Target(".ac", _model, (AC3D.encode(),)),
    "gltf": Target(".gltf", _model, (busy_gltf().glb(), Gltf().text().encode(), authored_gltf().glb())),
    "compressed_gltf": Target(".glb", _model, (with_draco().glb(), with_meshopt().glb())),
    "fbx": Target(".fbx", _model, (STUDIO_FBX.encode(), FBX.encode(), binary_fbx(FBX), binary_fbx(STUDIO_FBX, 7500))),
    "fbx6": Target(".fbx", _model, (FBX_6.encode(),)),
    "collada": Target(".dae", _model, (RIGGED_COLLADA.encode(), COLLADA.encode())),
    "usd": Target(".usda", _usd, (usd_seeds.STILL.encode(), usd_seeds.MOVING.encode())),
    "materialx": Target(".mtlx", _usd, (usd_seeds.MATERIALX.encode(),)),
    "ply": Target(".ply", _model, (PLY.encode(), binary_ply("<"))),
    "stl": Target(".stl", _model, (STL.encode(), binary_stl(TRIANGLE))),
    "map": Target(".map", _model, tuple(text.encode() for text in maps.SAMPLES)),
    "wad": Target(".wad", _beside_map("level.wad", maps.USES_WAD), maps.WAD_SAMPLES),
    "wal": Target(".wal", _beside_map("textures/e1u1/a.wal", maps.USES_WAL), (maps.WAL_SAMPLE,)),
    "pak": Target(".pak", _beside_map("pak0.pak", maps.USES_WAL), (maps.PAK_SAMPLE,)),
    "pk3": Target(".pk3", _beside_map("pak0.pk3", maps.USES_SCRIPT), (maps.PK3_SAMPLE,)),
    "shader_script": Target(".shader", _beside_map("scripts/a.shader", maps.USES_SCRIPT), (maps.SCRIPT.encode(),)),
    "sgi": Target(".rgb", _image, (sgi(_SAMPLES), sgi(_SAMPLES, True), sgi(_SAMPLES[..., :2].astype("u2"), True))),
    "dds": Target(".dds", _image, _SURFACES),
    "ktx2": Target(
        ".ktx2",
        _image,
        (ktx2(4, 4, [uastc_block(1, 2, 3, 4)] * 2), ktx2(2, 2, [bytes(8)], vulkan_format=131, deflate=True)),
    ),
    "hdr": Target(
        ".hdr",
        _image,
        (radiance("-Y 1 +X 8", [2, 2, 0, 8, *[136, 9] * 3, 8, *range(8)]), radiance("+X 1 +Y 1", b"abcd")),
    ),
    "exr": Target(".exr", _image, (exr(R=[[1, 2]], G=[[1, 2]], B=[[1, 2]]),)),
    "images": Target(".png", _image, tuple(_PICTURES)),
    "material_xml": Target(".xml", lambda path: read_material_table(path, Report()), (MATERIAL_XML.encode(),)),
    "level_xml": Target(
        ".xml", lambda path: read_level_file(path, Report()), (LEVEL_XML.encode(), DRESSED_LEVEL_XML.encode())
    ),
    "cube": Target(".cube", read_cube, (CUBE.encode(),)),
    "ini": Target(".ini", _settings, (RADII.encode(), FRAMES.encode())),
    "dat": Target(".dat", _settings, tuple(pack_ini(parse_ini(text, None)) for text in (RADII, FRAMES))),
    "vertex": Target(".vs", _stage, (LEGACY_VERTEX.encode(), b"void vertex(inout Vertex v) { v.position.x += 1.0; }")),
    "fragment": Target(".fs", _stage, (HOOK.encode(), LEGACY_FRAGMENT.encode())),
    "navmesh": Target(".obj", _navmesh, (NAVMESH.encode(),)),
}
