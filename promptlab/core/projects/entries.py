"""What an index keeps of a file or a commit: never its text, and nothing that may be a secret."""

import re
from typing import Literal, NamedTuple

from promptlab.core.integrity import files
from promptlab.core.projects.symbols import Symbol, symbols_of
from promptlab.core.projects.terms import count_terms, read_query
from promptlab.core.secrets import MASK, mask

# An `aside` is code that is not the product's own: examples, migrations and generated files.
# Of `other` files only the path is kept.
Kind = Literal["source", "markup", "settings", "aside", "test", "docs", "other"]

# Agents read these by themselves.
GUIDES = ("AGENTS.md", "CLAUDE.md")
LONGEST_PATH = 500

_SUFFIXES: dict[Kind, str] = {
    "markup": "html htm css scss less sql sh bash ps1 jinja j2 erb astro graphql proto",
    "settings": "json yaml yml toml ini cfg conf properties tf gradle",
    "docs": "md mdx rst adoc",
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_SETTINGS_NAMES = ("Dockerfile", "Makefile")
_ASIDE = re.compile(
    r"(?:^|/)(?:docs?|examples?|samples?|migrations|bench|benche?s|benchmarks?|playground)/"
)
_NOT_READ = re.compile(
    r"(?:^|/)(?:vendor|third_party|node_modules|dist)/|[.-]min\.\w+$|-lock\.\w+$"
    r"|(?i:(?:^|/)(?:changelog|changes|history|news)\.(?:md|rst))$"
)
_LONGEST_MEAN_LINE = 300
_KEY = re.compile(r"\n[ \t\"'-]*+([A-Za-z][\w.-]{1,60}+)[\"']? ?[:=]")
_HINTS_OF_A_SECRET = (
    *(b"pass", b"pwd", b"secret", b"token", b"key", b"credential", b"authoriz", b"bearer"),
    *(
        b"://",
        b"sk-",
        b"xox",
        b"pat-",
        b"eyj",
        b"cookie",
        b"curl ",
        b"mysql ",
        b"sig=",
        "密".encode(),
    ),
)
_VALUE_OF_A_SECRET = (
    r"(?i)((?:pass|pwd|secret|token|key|credential)\w*+[\"'\]]*+(?: ?: ?\w+)? ?(?::=|=>|[:=,]) ?)"
    r"(?:\w?([\"'`]).*?\2|(?<==)[\w!#%*+/@^~.-]++(?=\s|$))"
)


class FileEntry(NamedTuple):
    kind: Kind
    lines: int
    terms: dict[str, int]
    symbols: list[Symbol]


class Commit(NamedTuple):
    time: int
    terms: list[str]  # of its subject
    paths: list[str]


def kind_of(path: str) -> Kind:
    name = files.base_name(path)
    kind = "source" if files.language(path) else _BY_SUFFIX.get(name.rpartition(".")[2], "other")
    if name in (*GUIDES, "promptlab.yaml") or _NOT_READ.search(path):
        return "other"
    if files.is_only_tests(path):
        return "test" if kind == "source" else "other"
    if name in _SETTINGS_NAMES:
        return "settings"
    return "aside" if kind in ("source", "markup") and _ASIDE.search(path) else kind


def file_entry(path: str, text: str) -> FileEntry:
    kind, lines = kind_of(path), text.count("\n") + 1
    if kind == "other" or not text or len(text) > _LONGEST_MEAN_LINE * lines:
        return FileEntry("other", lines, {}, [])
    if kind == "settings":
        # Any value here may be a password.
        return FileEntry(kind, lines, count_terms(" ".join(_KEY.findall(f"\n{text}"))), [])
    if kind == "source" and re.search(r"@generated|DO NOT EDIT", text[:600]):
        kind = "aside"
    return FileEntry(kind, lines, count_terms(_without_secrets(text)), symbols_of(path, text))


def commit_entry(time: int, subject: str, paths: list[str]) -> Commit:
    terms = read_query(_without_secrets(subject)).words
    return Commit(time, list(terms), paths)


def _without_secrets(text: str) -> str:
    """The lines, in another order. Masking is slow, so it is spent on those that hint at one."""
    if "PRIVATE KEY" in text:
        text = mask(text)
    data = text.encode(errors="replace")
    plain, suspect = [], []
    end = 0
    for start, line_end in sorted(_lines_with_hints(data.lower())):
        plain.append(data[end:start])
        suspect.append(data[start:line_end])
        end = line_end
    masked = mask(re.sub(_VALUE_OF_A_SECRET, r"\1", b"".join(suspect).decode()))
    return f"{b''.join([*plain, data[end:]]).decode()}\n{masked.replace(MASK, '')}"


def _lines_with_hints(data: bytes) -> set[tuple[int, int]]:
    """Where each starts and ends. `find` is several times as fast as one pattern for them all."""
    lines = set()
    for hint in _HINTS_OF_A_SECRET:
        end = 0
        while (at := data.find(hint, end)) >= 0:
            end = data.find(b"\n", at) + 1 or len(data)
            lines.add((data.rfind(b"\n", 0, at) + 1, end))
    return lines
