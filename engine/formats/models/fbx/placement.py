"""FBX's node transforms, and the lamps and cameras that nodes carry."""

import math
from collections.abc import Mapping

import numpy as np

from engine.core.arrays import Floats
from engine.formats.models.colors import lamp_of, unit
from engine.formats.models.fbx.document import Document, FbxObject
from engine.formats.models.model import Lamp, ModelCamera

ANIMATED_PROPERTIES = {"Lcl Translation": 0.0, "Lcl Rotation": 0.0, "Lcl Scaling": 1.0}  # with their defaults
# An FBX light shines along its node's -Y, and a camera looks along +X. Ours do both along -Z.
LAMP_AXES = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
CAMERA_AXES = np.array([[0.0, 0, 1, 0], [0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 0, 1]])
_ROTATION_ORDERS = dict(enumerate(((0, 1, 2), (0, 2, 1), (1, 2, 0), (1, 0, 2), (2, 0, 1), (2, 1, 0))))
_POINT, _DIRECTIONAL, _SPOT, _AREA = range(4)
_HORIZONTAL_AND_VERTICAL, _HORIZONTAL, _VERTICAL = range(3)


def local_transforms(node: FbxObject, animated: Mapping[str, Floats]) -> Floats:
    """(N, 4, 4) to the parent's space. `animated` gives (N, 3) values in place of some of the node's own."""
    moves, turns, sizes = (
        animated.get(name, np.array([node.vector(name, default)])) for name, default in ANIMATED_PROPERTIES.items()
    )
    turn_pivot, size_pivot = np.array(node.vector("RotationPivot")), np.array(node.vector("ScalingPivot"))
    order = _ROTATION_ORDERS.get(int(node.number("RotationOrder", 0)), _ROTATION_ORDERS[0])
    before, after = (_rotations(np.array([node.vector(name)])) for name in ("PreRotation", "PostRotation"))
    scaled = _moves(-size_pivot) @ _scales(sizes) @ _moves(size_pivot + node.vector("ScalingOffset") - turn_pivot)
    turned = after.transpose(0, 2, 1) @ _rotations(turns, order) @ before
    return scaled @ turned @ _moves(turn_pivot + node.vector("RotationOffset") + moves)


def geometric_transform(node: FbxObject) -> Floats:
    """Places the node's own mesh, and not its children."""
    sizes, turns = np.array([node.vector("GeometricScaling", 1)]), np.array([node.vector("GeometricRotation")])
    matrix: Floats = (_scales(sizes) @ _rotations(turns) @ _moves(np.array(node.vector("GeometricTranslation"))))[0]
    return matrix


def _moves(offsets: Floats) -> Floats:
    matrices = np.tile(np.eye(4), (offsets.size // 3, 1, 1))
    matrices[:, 3, :3] = offsets
    return matrices


def _scales(sizes: Floats) -> Floats:
    return np.eye(4) * np.pad(sizes, ((0, 0), (0, 1)), constant_values=1)[:, None, :]


def _rotations(degrees: Floats, order: tuple[int, int, int] = (0, 1, 2)) -> Floats:
    matrices = np.tile(np.eye(4), (len(degrees), 1, 1))
    for axis in order:
        angles, a, b = np.radians(degrees[:, axis]), (axis + 1) % 3, (axis + 2) % 3
        turn = np.tile(np.eye(4), (len(degrees), 1, 1))
        turn[:, a, a] = turn[:, b, b] = np.cos(angles)
        turn[:, a, b], turn[:, b, a] = np.sin(angles), -np.sin(angles)
        matrices = matrices @ turn
    return matrices


def read_lamp(node: FbxObject, document: Document) -> Lamp | None:
    if not (light := next(iter(node.connected("NodeAttribute", "Light")), None)):
        return None
    kind, color, strength = (
        light.number("LightType", _POINT),
        light.vector("Color", 1),
        light.number("Intensity", 100) / 100,
    )
    if kind == _DIRECTIONAL:
        return lamp_of("sun", color, strength / math.pi if document.from_blender else strength)
    if document.from_blender:  # it writes watts
        strength /= 4 * math.pi**2
    if kind == _SPOT:
        outer = min(max(light.number("OuterAngle", 45) / 2, 0.01), 90.0)
        return lamp_of("spot", color, strength, (unit(light.number("InnerAngle", 0) / 2 / outer) * outer, outer))
    return lamp_of("spot", color, 4 * strength, (0.0, 90.0)) if kind == _AREA else lamp_of("point", color, strength)


def read_camera(node: FbxObject, document: Document) -> ModelCamera | None:
    if not (camera := next(iter(node.connected("NodeAttribute", "Camera")), None)):
        return None
    if camera.number("CameraProjectionType", 0) == 1:
        return ModelCamera(
            None, height=abs(camera.number("OrthoZoom", 1)) * (1 if document.from_blender else 30 * document.metres)
        )
    aspect = max(camera.number("AspectWidth", 320), 1) / max(camera.number("AspectHeight", 200), 1)
    mode, angle = camera.number("ApertureMode", _VERTICAL), camera.number("FieldOfView", 25)
    if mode == _VERTICAL:
        fov = angle
    elif mode == _HORIZONTAL_AND_VERTICAL:
        fov = camera.number("FieldOfViewY", 40)
    else:  # the angle across, or a focal length in millimetres over a film in inches
        half = camera.number("FilmWidth", 1.417) * 12.7 / max(camera.number("FocalLength", 35), 0.1)
        fov = math.degrees(2 * math.atan((math.tan(math.radians(angle) / 2) if mode == _HORIZONTAL else half) / aspect))
    return ModelCamera(min(max(fov, 0.1), 170.0))
