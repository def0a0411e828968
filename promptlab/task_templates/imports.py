"""Importing template files, without undoing what the team has done since they were exported."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from promptlab.accounts.models import User
from promptlab.common.errors import Refused
from promptlab.core.text import shorten
from promptlab.task_templates import changes, files
from promptlab.task_templates.changes import Change
from promptlab.task_templates.current import current_library
from promptlab.task_templates.models import Publication, Version
from promptlab.task_templates.services import state_of, taking_back
from promptlab.task_templates.state import TemplateState
from promptlab.task_templates.store import changing

_NOTE = "Imported from "
_PUBLICATIONS_COMPARED = 100
_WORD = re.compile(r"[A-Za-z0-9_]+|\S")


class PlannedFile(NamedTuple):
    file: files.CheckedFile
    version: Version  # the one that holds the file's text, or will
    change: Change | None = None  # None when the template has this text already
    older: Version | None = None  # an earlier version that the file equals
    objection: str = ""  # whose work it would replace
    forced: bool = False

    @property
    def template(self) -> str:
        return f"{self.file.kind}/{self.file.name}"

    @property
    def skipped(self) -> str:
        if self.older is None or self.forced:
            return ""
        return f"It is the text of version {self.older.number}, which has been replaced since."

    @property
    def is_stored(self) -> bool:
        return self.change is not None and not self.skipped

    def to_dict(self) -> dict[str, Any]:
        shown = self.older if self.older and self.skipped else self.version
        effects = self.change.side_effects if self.change and self.is_stored else []
        return shown.to_dict() | {
            "changed": self.is_stored,
            "skipped": self.skipped or None,
            "side_effects": effects,
        }

    def to_preview(self) -> dict[str, Any]:
        change = self.change if self.is_stored else None
        return {
            "kind": self.file.kind,
            "name": self.file.name,
            "changed": change is not None,
            "skipped": self.skipped or None,
            "refused": self.objection if change and self.objection and not self.forced else None,
            "side_effects": change.side_effects if change else [],
            "diff": change.diff.as_lines() if change else [],
        }


class StaleImport(Refused):
    def __init__(self) -> None:
        super().__init__(409, "A template changed after the preview. Nothing was imported.")


def preview(
    sources: Sequence[files.TemplateSource],
    *,
    author: User | None,
    as_drafts: bool,
    force: bool = False,
) -> list[PlannedFile]:
    """What each file would do. It raises FilesError, but for no file that would be passed over."""
    return _checked_plan(sources, author, as_drafts, force)


def import_files(
    sources: Sequence[files.TemplateSource],
    *,
    author: User | None,
    as_drafts: bool = False,
    force: bool = False,
    agreed: Sequence[str] | None = None,
) -> list[PlannedFile]:
    """Store every file that is new or edited, or raise and store none.

    `agreed` holds the keys of the changes that a preview showed.
    """
    checked = _checked_plan(sources, author, as_drafts, force)
    with changing():
        plan = [_plan(planned.file, author, as_drafts, force) for planned in checked]
        stored = [planned.change for planned in plan if planned.change and planned.is_stored]
        if agreed is not None and any(change.key not in agreed for change in stored):
            raise StaleImport
        if not force:
            _require_no_objection(plan)
        for change in stored:
            changes.apply(change, None)
    return plan


def _checked_plan(
    sources: Sequence[files.TemplateSource], author: User | None, as_drafts: bool, force: bool
) -> list[PlannedFile]:
    library = current_library()
    shaped = files.check_shapes(sources, library)
    files.require_valid(shaped)
    plan = [_plan(file, author, as_drafts, force) for file in shaped]
    chosen = [planned.file for planned in plan if planned.is_stored]
    files.require_valid(files.check_behaviour(chosen, library), to_publish=not as_drafts)
    return plan


def _require_no_objection(plan: list[PlannedFile]) -> None:
    objections = [
        f"{planned.file.path}: {planned.objection}"
        for planned in plan
        if planned.objection and planned.is_stored
    ]
    if objections:
        advice = "Start from a new export, or force the import."
        raise Refused(409, f"Nothing was imported. {' '.join(objections)} {advice}")


def _plan(
    file: files.CheckedFile, author: User | None, as_drafts: bool, force: bool
) -> PlannedFile:
    state = state_of(file.kind, file.name)
    version = changes.version_for(state, file.text, author, _NOTE + file.path, None)
    if version == state.live or (as_drafts and version == state.draft):
        return PlannedFile(file, version)
    older = None
    if version.pk is None and state.stored.pk:
        older = state.stored.versions.filter(text=file.text).order_by("number").last()
        version.made_on = _exported_from(state, file, author)
    objections = []
    if not as_drafts:
        objections = taking_back(state, version)
        change = changes.publishing(state, version, author, objections)
    else:
        if state.draft and not _is_own_import(state.draft, author):
            objections = [f"It replaces {state.draft.as_draft}."]
        warnings = [*objections, *_still_left_out(state, file.text)]
        change = changes.drafting(state, version, author, warnings)
    return PlannedFile(file, version, change, older, " ".join(objections), force)


def _still_left_out(state: TemplateState, text: str) -> list[str]:
    """A preview shows the differences from the draft, and so not the live lines that both lack."""
    if not (state.live and state.draft):
        return []
    kept = {*state.draft.text.split("\n"), *text.split("\n")}
    lacking = [line.strip() for line in state.live.text.split("\n") if line not in kept]
    quoted = ", ".join(f"“{shorten(line, 100)}”" for line in lacking if line)
    return [f"Like the draft, it lacks these live lines: {quoted}"] if quoted else []


def _exported_from(
    state: TemplateState, file: files.CheckedFile, author: User | None
) -> Version | None:
    """The once-live version that the file is nearest to, or its origin if that puts it behind.

    Nearness alone takes two people's edits of one line for one that was made on the other. The
    origin alone misses a file that a checkout has replaced.
    """
    publications = Publication.objects.filter(version__template=state.stored).order_by("-pk")
    newest_first = [
        publication.version
        for publication in publications.select_related("version")[:_PUBLICATIONS_COMPARED]
    ]
    words = Counter(_WORD.findall(file.text))

    def distance(version: Version) -> int:
        theirs = Counter(_WORD.findall(version.text))
        return (words - theirs).total() + (theirs - words).total()

    def known_up_to(source: Version) -> Version | None:
        # Someone who keeps the file in git knows what their own earlier imports said.
        since = newest_first[: newest_first.index(source)]
        return state.live if all(_is_own_import(version, author) for version in since) else source

    origin = next((v for v in newest_first if files.text_digest(v.text) == file.origin), None)
    if origin and state.is_behind(file.text, known_up_to(origin)):
        return origin
    nearest = min(newest_first, key=distance, default=None)
    return nearest and known_up_to(nearest)


def _is_own_import(version: Version, author: User | None) -> bool:
    return version.author == author and version.note.startswith(_NOTE)
