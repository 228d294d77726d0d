"""Reads the Phong terms of MTL and AC3D materials as metallic-roughness ones."""

import dataclasses

from engine.core.arrays import Vec3, linear_to_srgb
from engine.formats.models.model import ModelMaterial


def roughness_of(exponent: float) -> float:
    """The roughness whose highlight is as wide as a Blinn-Phong one."""
    return float((2 / (max(exponent, 0) + 2)) ** 0.25)


def with_highlights(material: ModelMaterial, specular: Vec3, roughness: float) -> ModelMaterial:
    """Exporters write 0.5 for an ordinary surface. A Phong highlight says nothing of mirroring the sky."""
    if max(specular) <= 0:
        return material
    return dataclasses.replace(material, roughness=roughness, specular=min(2 * max(specular), 1.0), sky_reflection=0.0)


def emissive_of(color: Vec3) -> Vec3 | None:
    """Up to 1 it is a colour, as people type them. Beyond that it is an amount of light, which is linear."""
    if max(color) <= 1:
        return color if max(color) > 0 else None
    red, green, blue = linear_to_srgb(color).tolist()
    return red, green, blue
