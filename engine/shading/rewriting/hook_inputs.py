"""The members of `Surface` that describe the mesh and its object. Each is a varying only where a hook names it."""

from engine.core.vertex_attributes import CUSTOM_ATTRIBUTES, LOCATIONS
from engine.shading.rewriting.stage_builder import StageBuilder

# For each member, its varying's declaration and what the vertex stage writes to it.
_VARYINGS = {
    "local_position": ("{} vec3", "in_position"),
    "local_normal": ("{} vec3", "in_normal"),
    "model": ("flat {} mat4", "model_matrix()"),
    "random": ("flat {} float", "sw_instance.w"),
    **{name: ("{} vec4", f"sw_in_{name}") for name in CUSTOM_ATTRIBUTES},
}
OBJECT_INPUTS = frozenset(_VARYINGS) - set(CUSTOM_ATTRIBUTES)  # merging objects into one mesh would lose these
_LOCATIONS = dict(zip(CUSTOM_ATTRIBUTES, LOCATIONS[-len(CUSTOM_ATTRIBUTES) :], strict=True))


def pass_hook_inputs(vertex: StageBuilder, fragment: StageBuilder, has_tangents: bool) -> None:
    named = fragment.user.members if fragment.user else frozenset()
    reads = {"tangent": "sw_tangent" if has_tangents else "vec4(0.0)"} if "tangent" in named else {}
    for member, (declaration, value) in _VARYINGS.items():
        if member not in named:
            continue
        varying = reads[member] = f"sw_hook_{member}"
        if member in _LOCATIONS:
            vertex.declarations.append(f"layout(location = {_LOCATIONS[member]}) in vec4 {value};")
        vertex.declarations.append(f"{declaration.format('out')} {varying};")
        vertex.after_main.append(f"{varying} = {value};")
        fragment.declarations.append(f"{declaration.format('in')} {varying};")
    if reads:
        fragment.defines.append("SW_HOOK_INPUTS")
        body = (f"    surface.{member} = {value};" for member, value in reads.items())
        fragment.declarations += ["void sw_read_hook_inputs(inout Surface surface) {", *body, "}"]
