"""Templates as files: one file, a folder or a zip archive. It needs no Django."""

import dataclasses
import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from promptlab.agents.workspace import CONFIG_NAMES
from promptlab.core.errors import InputError
from promptlab.core.kinds import Kind, get_kind, kind_names
from promptlab.core.library import Library, Template, declared_version
from promptlab.core.schemas.document import MAX_CHARACTERS, Node, line_of
from promptlab.core.schemas.problems import Problem, SchemaError
from promptlab.core.text import decode, storable
from promptlab.task_templates.checks import (
    Report,
    behaviour,
    parse_pasted,
    shape_faults,
    tidy,
    top_level,
)

MAX_BYTES = MAX_CHARACTERS * 4 + 4  # the longest text in its widest encoding
MAX_FILES = 500
_MAX_ARCHIVE_BYTES = 16 * 1024 * 1024
_SUFFIXES = (".yaml", ".yml")


class TemplateSource(NamedTuple):
    path: str
    text: str
    origin: str = ""  # the `text_digest` of what the file held before it was edited, if known


class CheckedFile(NamedTuple):
    path: str
    kind: str  # empty, like `name`, when the file is too broken to tell
    name: str
    text: str
    report: Report
    origin: str = ""


class FilesError(InputError):
    """Every problem in a set of files, as pairs of a path and a problem."""

    def __init__(self, problems: list[tuple[str, Problem]]) -> None:
        self.problems = problems
        more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
        super().__init__(f"{problems[0][0]}, {problems[0][1]}{more}")


def read_text(data: bytes, source: str) -> str:
    if len(data) > MAX_BYTES:
        raise InputError(
            f"{source} is too large: a template has at most {MAX_CHARACTERS:,} characters."
        )
    return tidy(decode(data, source))


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def is_template_path(path: str) -> bool:
    """For files met in a folder or an archive.

    Settings, hidden files and macOS's metadata are passed over.
    """
    *folders, name = path.replace("\\", "/").split("/")
    hidden = any(
        part.startswith((".", "__MACOSX")) and part not in (".", "..") for part in (*folders, name)
    )
    return name.lower().endswith(_SUFFIXES) and name not in CONFIG_NAMES and not hidden


def read_stream(name: str, stream: IO[bytes]) -> list[TemplateSource]:
    """A template, or the templates in a zip archive."""
    name = storable(name)
    if not name.lower().endswith(".zip"):
        return [TemplateSource(name, read_text(stream.read(MAX_BYTES + 1), name))]
    try:
        with zipfile.ZipFile(stream) as archive:
            members = [member for member in archive.infolist() if is_template_path(member.filename)]
            unpacked_bytes = sum(member.file_size for member in members)
            if len(members) > MAX_FILES or unpacked_bytes > _MAX_ARCHIVE_BYTES:
                raise InputError(
                    f"{name} holds too much: at most {MAX_FILES} templates and 16 MB. Split it."
                )
            return [
                source
                for member in members
                for source in read_stream(member.filename, archive.open(member))
            ]
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        raise InputError(
            f"{name} is damaged, encrypted or not a zip archive. Make it again."
        ) from None


def read_path(path: Path) -> list[TemplateSource]:
    sources = []
    for file in _files_under(path) if path.is_dir() else [path]:
        try:
            with file.open("rb") as stream:
                sources += read_stream(str(file), stream)
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    if not sources:
        raise InputError(f"There is no .yaml or .yml file in {path}.")
    return sources


def _files_under(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(
            name for name in subfolders if not name.startswith((".", "__MACOSX"))
        )
        yield from (Path(folder, name) for name in sorted(names) if is_template_path(name))


def check_files(sources: Sequence[TemplateSource], library: Library) -> list[CheckedFile]:
    return check_behaviour(check_shapes(sources, library), library)


def check_shapes(sources: Sequence[TemplateSource], library: Library) -> list[CheckedFile]:
    if not 0 < len(sources) <= MAX_FILES:
        raise InputError(f"Give from 1 to {MAX_FILES} template files (.yaml or .yml).")
    checked: list[CheckedFile] = []
    for source in sources:
        checked.append(_check_shape(source._replace(text=tidy(source.text)), library, checked))
    return checked


def check_behaviour(shaped: Iterable[CheckedFile], library: Library) -> list[CheckedFile]:
    """Check the files together, since one's examples may depend on another."""
    checked = list(shaped)
    sound = [file for file in checked if not file.report.faults]
    together = library.with_templates(
        Template(f.kind, f.name, declared_version(f.text), f.text) for f in sound
    )
    for index, file in enumerate(checked):
        if not file.report.faults:
            report = behaviour(get_kind(file.kind), file.name, together)
            checked[index] = file._replace(report=report)
    return checked


def require_valid(checked: Iterable[CheckedFile], *, to_publish: bool = True) -> None:
    found = [
        (f.path, problem)
        for f in checked
        for problem in (f.report.problems if to_publish else f.report.faults)
    ]
    if found:
        raise FilesError(found)


def _check_shape(
    source: TemplateSource, library: Library, earlier: list[CheckedFile]
) -> CheckedFile:
    try:
        root = parse_pasted(source.text)
        kind = _kind_of(root, source.path)
    except SchemaError as error:
        return CheckedFile(source.path, "", "", source.text, Report(error.problems, []))
    name = top_level(root, kind.name_key)
    faults = shape_faults(kind, name, source.text, library)
    line = line_of(root, kind.name_key)
    if twin := next(
        (file for file in earlier if name and (file.kind, file.name) == (kind.name, name)), None
    ):
        faults.append(
            Problem(line, kind.name_key, f"{twin.path} is also the template '{name}'. Keep one.")
        )
    if not name and not faults:
        faults.append(Problem(line, kind.name_key, "Write the template's name here."))
    return CheckedFile(source.path, kind.name, name, source.text, Report(faults, []), source.origin)


def _kind_of(root: Node, path: str) -> Kind:
    """By the key that names it.

    If that is misspelt, its folder or its other keys still lead to the right advice.
    """
    keys = set(root.value) if isinstance(root.value, dict) else set()
    folder = PurePosixPath(path.replace("\\", "/")).parent.name
    kinds = [get_kind(name) for name in kind_names()]

    def likeness(kind: Kind) -> tuple[bool, bool, int]:
        own = {field.name for field in dataclasses.fields(kind.schema)} - {"version", "description"}
        return kind.name_key in keys, kind.name == folder, len(keys & own)

    best = max(kinds, key=likeness)
    if not any(likeness(best)):
        wanted = ", ".join(f"'{kind.name_key}:'" for kind in kinds)
        raise SchemaError(
            [Problem(root.line, "", f"This is not a template. Name it with one of {wanted}.")]
        )
    return best


def file_name(template: Template) -> str:
    return f"{template.kind}/{template.name}.yaml"


def as_zip(templates: Iterable[Template]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for template in templates:
            archive.writestr(file_name(template), template.text)
    return buffer.getvalue()
