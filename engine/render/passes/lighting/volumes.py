"""Volumetric light, in a grid of froxels that fills the view (Wronski's). volumes.glsl reads it."""

import math

import numpy as np

from engine.core.arrays import srgb_to_linear
from engine.gpu.blocks import block_layout
from engine.gpu.program import PASS_UNITS
from engine.gpu.state import DrawState
from engine.gpu.targets import RGBA16F
from engine.render.drawing.effect import ONE_SAMPLE, Effect
from engine.render.frame import Frame, Pass
from engine.scene.transforms import box_corners
from engine.shading.features import Option

MOST_VOLUMES = block_layout("frame.glsl")["volume_lows"].shape[0]  # in one view
_LIGHT = "tints.glsl", "sun_map.glsl", "lamp_table.glsl", "lamp_shadows.glsl", "volumes.glsl", "probe_table.glsl"
SCATTER = Effect("light/scatter.frag", tuple(f"light/{piece}" for piece in _LIGHT))
SUM = Effect("light/sum_slices.frag")
HAZE = Effect("light/haze.frag", ("light/volumes.glsl",), DrawState(blend="over", depth_write=False))
_GRIDS = {"fast": (45, 32, 6), "high": (112, 64, 2)}  # the most rows of froxels, their slices, and their least pixels
_EVEN_DEPTH = 3.0  # units, within which the slices are about equally thick


class VolumeBoxes(Pass[None]):
    """Puts the volumes that are nearest to the camera into the frame block."""

    name = "volume boxes"

    def run(self, frame: Frame) -> None:
        if Option.VOLUMES not in frame.render_scene.options:
            return
        values, camera, origin = self.submitter.values, frame.camera, frame.table.instances.origin
        level = None if frame.table.bounds is None else np.reshape(frame.table.bounds, (2, 3)) + origin
        found = [(volume, box) for volume in frame.scene.volumes if volume.density and (box := volume.box_in(level))]
        boxes = np.array([box for _, box in found]).reshape(-1, 2, 3) - origin
        gaps = np.linalg.norm(np.maximum(boxes[:, 0] - camera.stand_in, camera.stand_in - boxes[:, 1]).clip(0), axis=1)
        near, far = math.inf, 1e-3
        for row, index in enumerate(gaps.argsort(kind="stable")[:MOST_VOLUMES].tolist()):
            volume, (low, high) = found[index][0], boxes[index]
            fills = not (volume.min and volume.max)
            values["volume_lows"][row] = *low, -volume.density if fills else volume.density
            values["volume_highs"][row] = *high, volume.falloff
            values["volume_colors"][row] = *srgb_to_linear(volume.color), volume.anisotropy
            depths = -(box_corners(boxes[index]) @ camera.view[:3, 2] + camera.view[3, 2])
            if depths.max() > 0:
                near, far = min(near, 0 if fills else max(depths.min(), 0)), max(far, depths.max())
        near, even, slices = min(near, 0.99 * far), min(0.15 * far, _EVEN_DEPTH), _GRIDS[frame.settings.quality][1]
        values["air_share"] = frame.baked.result.air_share if frame.baked and frame.baked.result else (1, 1, 1)
        values["volume_count"] = min(len(found), MOST_VOLUMES)
        values["haze_depths"] = near + even, even, slices / math.log2((far + even) / (near + even)), slices


class Scattering(Pass[None]):
    name = "scattering"

    def run(self, frame: Frame) -> None:
        scene, quality = frame.render_scene, frame.settings.quality
        if Option.VOLUMES not in scene.options:
            return
        (rows, slices, pixels), (width, height) = _GRIDS[quality], frame.viewport.size
        rows = min(rows, height // pixels + 1) | 1  # never a power of two, for which a driver would compile again
        grid = min(math.ceil(rows * width / height), 4 * rows) | 1, rows
        size = 8 * grid[0], slices // 8 * rows
        first, second = (frame.viewport.targets.get(("froxels", turn), size, RGBA16F) for turn in (0, 1))
        options = scene.options if scene.has_lamps else scene.options | Option.NO_POINT_LIGHTS
        options &= ~Option(0 if scene.has_lamp_shadows else Option.LAMP_SHADOWS)
        options |= Option.HIGH_QUALITY if quality == "high" else Option(0)
        defines = *ONE_SAMPLE, "LIT", *["SHADOWED"] * scene.has_shadows, *(f"SW_{each.name}" for each in options)
        self.submitter.use_view(frame.camera)
        self.effects.draw(SCATTER, first, defines, grid=grid)
        self.effects.draw(SUM, second, ONE_SAMPLE, slices=first.color, grid=grid, is_by_rows=False)
        self.effects.draw(SUM, first, ONE_SAMPLE, slices=second.color, grid=grid, is_by_rows=True)
        first.bind_color(PASS_UNITS["sw_haze"])


class SkyHaze(Pass[None]):
    """Surfaces add the air before them as they are drawn. This adds it where there is none."""

    name = "sky haze"

    def run(self, frame: Frame) -> None:
        if Option.VOLUMES in frame.render_scene.options:
            self.effects.draw(HAZE, frame.picture, ONE_SAMPLE)
