"""Puts off a user's `discard`, after which the neighbouring pixels' derivatives and mipmapped lookups are undefined."""

import re

from engine.shading.features import Option
from engine.shading.glsl.tokens import respelled
from engine.shading.rewriting.stage_builder import StageBuilder

_TAKES_DERIVATIVES = re.compile(r"dFd[xy]|fwidth|texture(Proj)?(Offset)?")
_OPEN_LOOP = re.compile(r"\bwhile\b|\bfor \([^;]*; ;")


def defer_discards(builder: StageBuilder, options: Option) -> None:
    """Makes each `discard` set a flag for `sw_kept_alpha`, unless no derivative can follow it."""
    words = [token.text for token in builder.tokens]
    if "discard" not in words or _OPEN_LOOP.search(" ".join(words)):  # such a loop may have no other way out
        return
    functions = builder.outline().functions
    later = words[words.index("discard") :]
    takes_coverage = Option.ALPHA_MASK | Option.HIGH_QUALITY in options or Option.TEXTURE_SPACE in options
    if takes_coverage or any(word in functions or _TAKES_DERIVATIVES.fullmatch(word) for word in later):
        flags = {index: "sw_discarded = true" for index, word in enumerate(words) if word == "discard"}
        builder.tokens = respelled(builder.tokens, flags)
        builder.defines.append("SW_DEFERRED_DISCARD")
