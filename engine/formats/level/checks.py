"""What an element's values must satisfy together. Each check raises InputError."""

from engine.formats.level.rows import Values
from engine.formats.text.decoding import parse_numbers
from engine.formats.text.xml_document import Element


def check_fog(element: Element, fog: Values) -> None:
    if fog["end"] <= (start := fog.get("start", 0)):
        raise element.unfit("end", f"must be beyond the start, which is {start:g}")


def check_light(element: Element, light: Values) -> None:
    if "name" not in light:  # with a name alone, it changes the lamps of that name
        element.require("position")
    for name in light.keys() & {"model", "offset"} if "position" in light else ():
        raise element.unfit(name, "is for changing a model's lamp, so it cannot go with a position")
    if "cone" in light and not light["cone"][1]:
        raise element.unfit("cone", "must end above 0; it is the inner and the outer angle from the axis")


def check_volume(element: Element, volume: Values) -> None:
    if "min" in volume or "max" in volume:
        element.require("min", "max")
        if any(low > high for low, high in zip(volume["min"], volume["max"], strict=True)):
            raise element.unfit("max", "must not be below min on any axis")


def check_camera(element: Element, camera: Values) -> None:
    if camera["eye"] == camera["target"]:
        raise element.unfit("target", "is where the eye is; give a point to look at")
    if "far" in camera and camera["far"] <= (near := camera.get("near", 0)):
        raise element.unfit("far", f"must be beyond near, which is {near:g}")


def check_placement(element: Element, placement: Values) -> None:
    if not all(placement.get("scale", ())):
        raise element.unfit("scale", "must not be zero")


def check_model(element: Element, model: Values) -> None:
    check_placement(element, model)
    if min(parse_numbers(model.get("radii", "")) or (0,)) < 0:
        raise element.unfit("radii", "has a negative radius; use 0 for no limit")


def check_scatter(element: Element, scatter: Values) -> None:
    if "height" in scatter and not parse_numbers(element.attributes["height"], 2):
        raise element.unfit("height", "must be 2 numbers, the lowest and the highest ground")


def check_decal(element: Element, decal: Values) -> None:
    if not decal.keys() & {"image", "material"}:
        raise element.error('a <decal> needs image="FILE", or material="NAME" for an entry of material.xml')
