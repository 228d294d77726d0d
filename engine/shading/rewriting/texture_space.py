"""Makes any material's stages draw into its image, for an export or a swatch. shaders/pieces/texels/ has the GLSL."""

import re

from engine.shading.rewriting.stage_builder import StageBuilder, WrittenLine

_OWN_PIECE = "view.frag"
_STAND_INS = {
    "gl_FragCoord": "sw_texel_coord",
    "gl_FrontFacing": "sw_texel_is_front",
    "sw_frame.camera_position": "sw_texel_eye",
    "sw_frame.inverse_view[3].xyz": "sw_texel_eye",
}
_OF_THE_VIEW = re.compile("|".join(map(re.escape, _STAND_INS)))


def go_to_texture_space(vertex: StageBuilder, fragment: StageBuilder) -> None:
    vertex.pieces.append("texels/place.vert")
    vertex.after_main.append("sw_go_to_texel();")
    fragment.before_main.insert(0, "sw_start_texel();")
    if any(line.startswith("vec3 u_camera_position =") for line in fragment.declarations):
        fragment.before_main.insert(1, "u_camera_position = sw_texel_eye + sw_frame.origin;")


def seen_from_above(lines: list[WrittenLine]) -> list[WrittenLine]:
    """A fragment stage, with a texel's own view in place of the camera's."""
    return [
        (text, origin)
        if origin and origin.path.parts[-2:] == ("texels", _OWN_PIECE)
        else (_OF_THE_VIEW.sub(lambda found: _STAND_INS[found[0]], text), origin)
        for text, origin in lines
    ]
