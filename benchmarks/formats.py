"""Reading time and peak memory of each model and image format, at a usual size and at ten times that.

    python benchmarks/formats.py [CASE ...]     for example: obj "obj objects" png
    python benchmarks/formats.py --large        OBJ files of 1M and 10M triangles, the parse cache, and trimesh
    python benchmarks/formats.py --glb          a GLB of 1M triangles, ready to draw, against trimesh
    python benchmarks/formats.py --decode       the peak memory of decoding images of 8192 x 8192

Every reading is made in a new process, and the median of five is kept. Memory is the growth of the process's peak
resident size; the other modes give the peak of the whole process.
"""

import argparse
import importlib.util
import io
import json
import os
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

USUAL_TRIANGLES = 100_000
USUAL_TEXELS = 1024 * 1024


def terrain(triangles: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Positions, UVs, normals and faces of a rolling grid."""
    side = round((triangles / 2) ** 0.5) + 1
    u, v = (axis.ravel() for axis in np.meshgrid(np.linspace(0, 1, side), np.linspace(0, 1, side)))
    positions = np.stack([200 * u - 100, np.sin(40 * u) * np.cos(30 * v), 200 * v - 100], axis=1)
    normals = np.stack([-0.2 * np.cos(40 * u), np.ones_like(u), 0.15 * np.sin(30 * v)], axis=1)
    corner = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).reshape(-1, 1)
    faces = (corner + np.array([0, side, 1, 1, side, side + 1])).reshape(-1, 3)
    return positions, np.stack([u, v], axis=1), normals / np.linalg.norm(normals, axis=1, keepdims=True), faces


def write_rows(file: io.TextIOBase, template: str, rows: np.ndarray) -> None:
    for start in range(0, len(rows), 50_000):
        chunk = rows[start : start + 50_000]
        file.write(template * len(chunk) % tuple(chunk.ravel().tolist()))


def write_obj(path: Path, triangles: int, normals_and_uvs: bool = True) -> None:
    positions, uvs, normals, faces = terrain(triangles)
    with path.open("w", encoding="ascii") as file:
        write_rows(file, "v %.6f %.6f %.6f\n", positions)
        if normals_and_uvs:
            write_rows(file, "vt %.6f %.6f\n", uvs)
            write_rows(file, "vn %.4f %.4f %.4f\n", normals)
            write_rows(file, "f %d/%d/%d %d/%d/%d %d/%d/%d\n", np.repeat(faces + 1, 3, axis=1))
        else:
            file.write("s 1\n")
            write_rows(file, "f %d %d %d\n", faces + 1)


def write_obj_objects(path: Path, triangles: int) -> None:
    """Boxes, each an object of its own with quads, relative indices and no normals."""
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]) - 8
    faces = "".join(f"f {a} {b} {c} {d}\n" for a, b, c, d in quads)
    with path.open("w", encoding="ascii") as file:
        for box in range(triangles // 12):
            corners = ((box % 300 * 2 + (i >> 2), i >> 1 & 1, box // 300 * 2 + (i & 1)) for i in range(8))
            vertices = "".join(f"v {x:.6f} {y:.6f} {z:.6f}\n" for x, y, z in corners)
            file.write(f"o box{box}\n{vertices}usemtl paint{box % 16}\n{faces}")


def write_ac3d(path: Path, triangles: int) -> None:
    positions, uvs, _, faces = terrain(triangles)
    with path.open("w", encoding="ascii") as file:
        file.write('AC3Db\nMATERIAL "m" rgb 1 1 1 amb 1 1 1 emis 0 0 0 spec 0 0 0 shi 0 trans 0\n')
        file.write(f"OBJECT poly\nnumvert {len(positions)}\n")
        write_rows(file, "%.6f %.6f %.6f\n", positions)
        file.write(f"numsurf {len(faces)}\n")
        corners = np.dstack([faces, uvs[faces]]).reshape(-1, 9)
        write_rows(file, "SURF 0x10\nmat 0\nrefs 3\n" + "%d %.6f %.6f\n" * 3, corners)
        file.write("kids 0\n")


def write_glb(path: Path, triangles: int) -> None:
    *floats, faces = terrain(triangles)
    arrays = [*(array.astype("<f4") for array in floats), faces.astype("<u4").reshape(-1, 1)]
    offsets = np.cumsum([0, *(array.nbytes for array in arrays)]).tolist()
    kinds = (("VEC3", 5126), ("VEC2", 5126), ("VEC3", 5126), ("SCALAR", 5125))
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "NORMAL": 2}, "indices": 3}]}],
        "buffers": [{"byteLength": offsets[-1]}],
        "bufferViews": [{"buffer": 0, "byteOffset": offsets[i], "byteLength": arrays[i].nbytes} for i in range(4)],
        "accessors": [
            {"bufferView": i, "count": len(arrays[i]), "type": kind, "componentType": component}
            for i, (kind, component) in enumerate(kinds)
        ],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + offsets[-1], len(text), b"JSON")
    path.write_bytes(header + text + struct.pack("<I4s", offsets[-1], b"BIN\0") + b"".join(map(bytes, arrays)))


def write_ply(path: Path, triangles: int) -> None:
    positions, _, normals, faces = terrain(triangles)
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(positions)}\n"
    header += "".join(f"property float {name}\n" for name in ("x", "y", "z", "nx", "ny", "nz"))
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    rows = np.insert(faces.astype("<i4").view(np.uint8), 0, 3, axis=1)
    path.write_bytes(header.encode() + np.hstack([positions, normals]).astype("<f4").tobytes() + rows.tobytes())


def write_stl(path: Path, triangles: int) -> None:
    positions, _, _, faces = terrain(triangles)
    facets = np.pad(positions[faces].astype("<f4").reshape(-1, 9).view(np.uint8), ((0, 0), (12, 2)))
    path.write_bytes(bytes(80) + struct.pack("<I", len(faces)) + facets.tobytes())


def picture(texels: int) -> np.ndarray:
    side = round(texels**0.5 / 4) * 4
    noise = np.random.default_rng(1).integers(0, 24, (side, side, 3), np.uint8)
    return noise + np.linspace(0, 230, side).astype(np.uint8)[:, None, None]


def write_image(path: Path, texels: int, **options: str) -> None:
    from PIL import Image

    Image.fromarray(picture(texels)).save(path, **options)


def write_sgi_rle(path: Path, texels: int) -> None:
    """Packets of four literal samples, which is hard on a decoder."""
    pixels = picture(texels)
    side = len(pixels)
    packets = np.insert(pixels[::-1].transpose(2, 0, 1).reshape(3 * side, -1, 4), 0, 0x84, axis=2)
    rows = np.pad(packets.reshape(3 * side, -1), ((0, 0), (0, 1)))
    starts = 512 + 8 * len(rows) + np.arange(len(rows)) * rows.shape[1]
    tables = np.concatenate([starts, np.full(len(rows), rows.shape[1])]).astype(">u4")
    header = struct.pack(">HBBHHHH", 474, 1, 1, 3, side, side, 3).ljust(512, b"\0")
    path.write_bytes(header + tables.tobytes() + rows.tobytes())


CASES: dict[str, tuple[str, int, Callable[[Path, int], None]]] = {
    "obj": (".obj", USUAL_TRIANGLES, write_obj),
    "obj smoothed": (".obj", USUAL_TRIANGLES, lambda path, size: write_obj(path, size, normals_and_uvs=False)),
    "obj objects": (".obj", USUAL_TRIANGLES, write_obj_objects),
    "ac3d": (".ac", USUAL_TRIANGLES // 5, write_ac3d),
    "glb": (".glb", 5 * USUAL_TRIANGLES, write_glb),
    "ply": (".ply", USUAL_TRIANGLES, write_ply),
    "stl": (".stl", USUAL_TRIANGLES, write_stl),
    "sgi": (".rgb", USUAL_TEXELS, write_image),
    "sgi rle": (".rgb", USUAL_TEXELS, write_sgi_rle),
    **{kind: (f".{kind}", USUAL_TEXELS, write_image) for kind in ("png", "jpeg", "tga", "bmp", "pcx", "webp", "dds")},
    "dds dxt5": (".dds", USUAL_TEXELS, lambda path, size: write_image(path, size, pixel_format="DXT5")),
}


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # getrusage would start from the parent's peak
        return int(status.read_text(encoding="ascii").partition("VmHWM:")[2].split()[0]) / 1024
    if sys.platform == "win32":
        return float("nan")
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def interleaved(*columns: np.ndarray | None) -> np.ndarray:
    """The copy that goes to the GPU."""
    return np.concatenate([column for column in columns if column is not None], axis=1, dtype=np.float32)


def reader_for(name: str) -> Callable[[Path], object]:
    """Imports are done here, outside the timing."""
    if name == "trimesh":
        import trimesh

        # Its parse alone: asking it for normals would make it compute them again.
        return lambda path: trimesh.load(path, process=False)

    from engine.core.diagnostics import Report
    from engine.formats.images.reader import read_image
    from engine.formats.models.reader import read_model
    from engine.loading.assets.parse_cache import read_model_cached

    if name == "image":
        from PIL import Image

        Image.init()
        return read_image
    for module in ("obj.reader", "ac3d.reader", "gltf.reader", "ply.reader", "stl"):
        importlib.import_module(f"engine.formats.models.{module}")

    def read_ready_to_draw(path: Path) -> object:
        model = (read_model_cached if name == "cached" else read_model)(path, Report())
        return model, [interleaved(p.positions, p.normals, p.uvs) for item in model.objects for p in item.primitives]

    return read_ready_to_draw


def measure_here(reader: str, path: Path) -> None:
    read = reader_for(reader)
    before, start, cpu_start = peak_megabytes(), time.perf_counter(), time.process_time()
    result = read(path)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    print(json.dumps({"seconds": seconds, "cpu": cpu, "peak": peak_megabytes(), "growth": peak_megabytes() - before}))
    del result


def measure(*runs: tuple[str, Path], rounds: int = 5) -> list[dict[str, float]]:
    """The runs take turns, so that a busy moment does not fall on one of them alone."""

    def once(reader: str, path: Path) -> dict[str, float]:
        command = [sys.executable, __file__, "--measure", reader, str(path)]
        environment = os.environ | {"SHADEWRIGHT_CACHE": str(path.parent)}
        return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)

    results = [[once(*run) for run in runs] for _ in range(rounds)]
    # The median, since only a short run can fit into a quick moment and so flatter its side.
    return [sorted(own, key=lambda result: result["seconds"])[rounds // 2] for own in zip(*results, strict=True)]


def compare_sizes(folder: Path, names: list[str]) -> None:
    print(f"{'format':14}{'size':>11}{'1x s':>9}{'10x s':>9}{'ratio':>7}{'1x MB':>8}{'10x MB':>8}{'ratio':>7}")
    for name in names:
        suffix, size, write = CASES[name]
        paths = [folder / f"usual{suffix}", folder / f"tenfold{suffix}"]
        write(paths[0], size)
        write(paths[1], 10 * size)
        reader = "model" if suffix in (".obj", ".ac", ".glb", ".ply", ".stl") else "image"
        usual, large = measure(*((reader, path) for path in paths))
        times = f"{usual['seconds']:9.3f}{large['seconds']:9.3f}{large['seconds'] / usual['seconds']:7.1f}"
        memory = f"{usual['growth']:8.0f}{large['growth']:8.0f}{large['growth'] / max(usual['growth'], 1):7.1f}"
        print(f"{name:14}{size:11,}{times}{memory}", flush=True)


def compare_large(folder: Path) -> None:
    million, ten_million = folder / "1m.obj", folder / "10m.obj"
    write_obj(million, 1_000_000)
    write_obj(ten_million, 10_000_000)
    runs = {"1M triangles": ("model", million), "1M, opened again": ("cached", million), "10M": ("model", ten_million)}
    compare_with_trimesh("OBJ", runs, million)


def compare_glb(folder: Path) -> None:
    write_glb(million := folder / "1m.glb", 1_000_000)
    compare_with_trimesh("GLB", {"1M triangles": ("model", million)}, million)


def compare_decoding(folder: Path) -> None:
    """One reading each, since the peak does not vary. The decoded image alone is 256 MB."""
    from PIL import Image

    image = Image.fromarray(picture(512 * 512)).resize((8192, 8192), Image.Resampling.NEAREST)
    cases = {"png": ("RGBA", {"compress_level": 1}), "16-bit.png": ("I;16", {"compress_level": 1})}
    cases |= {"jpeg": ("RGB", {}), "tga": ("RGBA", {}), "tiff": ("RGB", {}), "dds": ("RGBA", {}), "rgb": ("RGB", {})}
    print(f"{'8192 x 8192':14}{'CPU s':>9}{'peak MB':>9}")
    for name, (mode, options) in cases.items():
        (image.convert("L") if mode == "I;16" else image).convert(mode).save(path := folder / f"a.{name}", **options)
        (result,) = measure(("image", path), rounds=1)
        path.unlink()
        print(f"{name:14}{result['cpu']:9.2f}{result['peak']:9.0f}", flush=True)


def compare_with_trimesh(kind: str, runs: dict[str, tuple[str, Path]], million: Path) -> None:
    if importlib.util.find_spec("trimesh"):
        runs["1M, trimesh"] = ("trimesh", million)
    else:
        print("trimesh is left out; install it with: pip install -e '.[peers]'")
    results = measure(*runs.values())
    print(f"{kind + ', ready to draw':20}{'seconds':>9}{'ratio':>7}{'CPU s':>9}{'ratio':>7}{'peak MB':>9}")
    for name, result in zip(runs, results, strict=True):
        times = "".join(f"{result[key]:9.3f}{result[key] / results[0][key]:7.2f}" for key in ("seconds", "cpu"))
        print(f"{name:20}{times}{result['peak']:9.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--large", action="store_true", help="needs 1.3 GB in the temporary folder")
    parser.add_argument("--glb", action="store_true")
    parser.add_argument("--decode", action="store_true")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    if arguments.measure:
        measure_here(arguments.measure[0], Path(arguments.measure[1]))
        return
    with tempfile.TemporaryDirectory() as folder:
        if arguments.large:
            compare_large(Path(folder))
        elif arguments.glb:
            compare_glb(Path(folder))
        elif arguments.decode:
            compare_decoding(Path(folder))
        else:
            compare_sizes(Path(folder), arguments.cases or list(CASES))


if __name__ == "__main__":
    main()
