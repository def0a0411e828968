"""The set of templates in force: the built-in ones, or what a team has published."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeVar, cast

from promptlab.core.errors import InputError, did_you_mean
from promptlab.core.resources import FIXTURES
from promptlab.core.schemas.binder import bind, load
from promptlab.core.schemas.document import parse
from promptlab.core.trials import RunningTrial

T = TypeVar("T")

KIND_NAMES = ("task", "gate", "nudge", "language", "scene", "meta")
_HIGHEST_VERSION = 999_999
# Comments, the name, then the version: how every built-in template opens. YAML can read it in only
# one way, so hooks are spared the parser.
_PLAIN_OPENING = re.compile(r"(?:#.*\n)*\w+: [\w-]+\nversion: ([0-9]{1,6})\n")


class Template(NamedTuple):
    kind: str
    name: str
    version: int
    text: str


class Library:
    """Immutable and hashed by identity, so what is derived from one can be cached on it."""

    def __init__(self, templates: Iterable[Template], trials: Iterable[RunningTrial] = ()) -> None:
        self._templates = {(template.kind, template.name): template for template in templates}
        self.trials = tuple(trials)

    def __iter__(self) -> Iterator[Template]:
        return iter(self._templates.values())

    def names(self, kind: str) -> list[str]:
        return [name for found, name in self._templates if found == kind]

    def get(self, kind: str, name: str) -> Template:
        if (kind, name) not in self._templates:
            raise InputError(
                f"There is no {kind} template named {name[:60]!r}. "
                f"{did_you_mean(name, self.names(kind))}"
            )
        return self._templates[kind, name]

    def load(self, kind: str, name: str, schema: type[T]) -> T:
        return cast(
            T,
            _parsed(cast(Any, schema), self.get(kind, name).text, f"The {kind} template '{name}'"),
        )

    def with_templates(self, templates: Iterable[Template]) -> "Library":
        """A copy in which `templates` are added, or replace those of the same kind and name."""
        return Library([*self, *templates], self.trials)


@functools.lru_cache(maxsize=512)
def _parsed(schema: type, text: str, source: str) -> object:
    return load(schema, text, source)


def declared_version(text: str) -> int:
    """A valid template's own `version:`, or 1 if it has none that a version could bear."""
    if plain := _PLAIN_OPENING.match(text):
        return int(plain[1])
    root = parse(text)
    entry = root.value.get("version") if isinstance(root.value, dict) else None
    number = bind(int, entry.node) if entry else 1
    return number if number <= _HIGHEST_VERSION else 1


@functools.cache
def builtin_library() -> Library:
    """The templates that ship in fixtures/KIND/NAME.yaml."""
    files = [
        (kind, path) for kind in KIND_NAMES for path in sorted((FIXTURES / kind).glob("*.yaml"))
    ]
    texts = [(kind, path.stem, path.read_text(encoding="utf-8")) for kind, path in files]
    return Library(Template(kind, name, declared_version(text), text) for kind, name, text in texts)
