"""One stage of one variant while it is being put together."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from engine.shading.glsl.outline import Outline, Statement, Variable, outline
from engine.shading.glsl.tokens import Line, Origin, Token, Tokens, written_at
from engine.shading.stage import Kind, UserStage, is_legacy, read_variant

WrittenLine = tuple[str, Origin | None]  # a line that the engine makes up comes from no file


@dataclass
class StageBuilder:
    kind: Kind
    user: UserStage | None = None
    tokens: Tokens = ()  # the user's code, which is replaced and never changed in place
    is_whole: bool = False
    is_legacy: bool = False
    newer_version: tuple[int, Origin] | None = None
    extensions: list[Line] = field(default_factory=list)

    # What the engine adds round the user's code.
    defines: list[str] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    declarations: list[str] = field(default_factory=list)
    before_main: list[str] = field(default_factory=list)
    after_main: list[str] = field(default_factory=list)

    glsl_names: dict[str, str] = field(default_factory=dict)  # of the variables that were renamed
    old_lookups: dict[tuple[Origin, str], str] = field(default_factory=dict)  # such as texture2D, by line and new name
    _outlined: tuple[Tokens, Outline] | None = None

    @classmethod
    def of(cls, kind: Kind, user: UserStage | None, defines: tuple[str, ...]) -> "StageBuilder":
        if user is None:
            return cls(kind)
        if user.kind != kind:
            raise ValueError(f"'{user.path}' was loaded as a {user.kind} stage, and cannot be the {kind} stage")
        code, top = read_variant(user.files, kind, defines)
        builder = cls(kind, user, code.tokens, top.definition("main") is not None, is_legacy(code))
        builder.extensions = code.extensions
        if code.version and code.version_origin and code.version > 330:
            builder.newer_version = code.version, code.version_origin
        return builder

    def outline(self) -> Outline:
        if self._outlined is None or self._outlined[0] is not self.tokens:
            self._outlined = self.tokens, outline(self.tokens)
        return self._outlined[1]

    def words(self) -> set[str]:
        return {token.text for token in self.tokens}

    def variables(self, storage: str) -> dict[str, Variable]:
        return {name: variable for name, variable in self.outline().variables.items() if variable.storage == storage}

    def rename(self, old: str, new: str) -> None:
        self.tokens = [token.spelled(new) if token.text == old else token for token in self.tokens]

    def drop_statements(self, unwanted: Callable[[Statement], bool]) -> None:
        kept = (statement for statement in self.outline().statements if not unwanted(statement))
        self.tokens = [token for statement in kept for token in statement.tokens]

    def redeclare(self, replacements: Mapping[str, Variable | None]) -> None:
        """Replace or remove globals by name, leaving any others that were declared in the same statement."""
        if not replacements:
            return
        tokens: list[Token] = []
        for statement in self.outline().statements:
            if all(variable.name.text not in replacements for variable in statement.variables):
                tokens += statement.tokens
                continue
            for variable in statement.variables:
                kept = replacements.get(variable.name.text, variable)
                tokens += _declaration(kept) if kept else ()
        self.tokens = tokens


def _declaration(variable: Variable) -> Tokens:
    name = variable.name
    tokens = [*variable.qualifiers, variable.type, name]
    if variable.size is not None:
        tokens += (Token("[", name.origin, ""), *variable.size, Token("]", name.origin, ""))
    if variable.initialiser:
        tokens += (*written_at(name, "="), *variable.initialiser)
    return [*tokens, Token(";", tokens[-1].origin, "")]
