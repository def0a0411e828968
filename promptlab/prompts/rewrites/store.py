"""Rewrites in the history.

Each is an entry, and a revision joins the series of the rewrite that it revises.
"""

import uuid
from typing import Any

from django.db.models import QuerySet

from promptlab.common import inbox
from promptlab.core.errors import InputError
from promptlab.core.prompts.analysis import MAX_CHARACTERS
from promptlab.core.prompts.enhancer import enhance
from promptlab.core.rewrite.result import Optimization
from promptlab.core.secrets import mask, mask_json, secrets_in
from promptlab.core.settings.enhancement import EnhancementSettings
from promptlab.core.text import storable, storable_json
from promptlab.prompts import enhancements
from promptlab.prompts.models import Prompt
from promptlab.task_templates.current import current_library

_RECENT = 50
_SCORE_ONLY = EnhancementSettings(enabled=False)


def entry_for(
    entry: Prompt,
    original: str,
    result: Optimization,
    *,
    wish: str | None = None,
    revises: int | None = None,
) -> Prompt:
    """The new `entry`, filled and not yet saved.

    A cache hit that its author has just stored gives that entry.
    """
    known = secrets_in(original, wish)
    original, text = mask(storable(original), known), mask(storable(result.prompt), known)
    if result.cached:
        same = _recent(entry, original=original, enhanced=text, task_id=entry.task_id)
        if same:
            return same
    earlier = None
    if wish is not None:
        earlier = (
            _rewrites().filter(pk=revises).first() if revises else _recent(entry, enhanced=original)
        )
    enhancements.fill(entry, _scored(original, text))
    entry.series = earlier.series if earlier else uuid.uuid4().hex
    entry.task_id = entry.task_id or (earlier.task_id if earlier else "")
    facts = {key: value for key, value in result.to_dict().items() if key != "prompt"}
    entry.rewrite = mask_json(storable_json({**facts, "wish": wish}), known)
    return entry


def keep(entry: Prompt) -> Prompt:
    return entry if entry.pk else enhancements.save(entry)


def receive(record: inbox.InboxRecord) -> None:
    """Store what `promptlab optimize`, the MCP server or the prompt hook queued."""
    task_id, source = (
        storable(str(record.payload.get(key) or "")) for key in ("task_id", "source")
    )
    entry = Prompt(
        created=record.created, author_id=record.user_id, source=source[:20], task_id=task_id[:200]
    )
    match record.payload:
        case {
            "original": str(original),
            "result": {"optimized": True, "prompt": str()} as result,
        } if _is_sound(result):
            wish = record.payload.get("wish")
            read = Optimization.from_dict(result)
            keep(entry_for(entry, original, read, wish=wish if isinstance(wish, str) else None))
        case _:
            raise InputError(
                "A rewrite record needs an 'original', and a 'result' as 'optimize --json' "
                "prints it."
            )


def _is_sound(result: dict[str, Any]) -> bool:
    """Pages read these fields for the entry's life, so a record is refused, not half trusted."""
    try:
        read = Optimization.from_dict(result)
    except (TypeError, ValueError):
        return False
    match read.template:
        case {"name": str(), "version": int(version)} if 0 < version < 10**9:
            figures = (
                read.calls,
                read.retries,
                read.input_tokens,
                read.output_tokens,
                read.duration_ms,
            )
            are_whole = all(isinstance(figure, int) for figure in figures)
            return are_whole and isinstance(read.appendix, str | None)
    return False


def _rewrites() -> QuerySet[Prompt]:
    return Prompt.objects.exclude(series="").order_by("-pk")


def _recent(entry: Prompt, **filters: str) -> Prompt | None:
    """Only the author's latest entries are compared, so that this stays quick in a long history."""
    latest = Prompt.objects.filter(author=entry.author_id).order_by("-pk").values("pk")[:_RECENT]
    return _rewrites().filter(pk__in=latest, **filters).first()


def _scored(original: str, text: str) -> dict[str, Any]:
    """The rules' view of both texts, so that a rewrite has a type and scores like any entry."""
    library = current_library()
    before, after = (
        enhance(each.strip()[:MAX_CHARACTERS], library, _SCORE_ONLY).to_dict()
        for each in (original, text)
    )
    return {
        **before,
        "original": original,
        "enhanced": text,
        "skipped": None,
        "needs_task": False,
        "score_after": after["score_before"],
        "components_after": after["components"],
        "suggestions": after["suggestions"],
    }
