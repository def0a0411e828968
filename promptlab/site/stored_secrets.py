"""Masking the secrets in what the database already holds."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.apps import apps
from django.db.models import Model

from promptlab.audits.models import Interaction
from promptlab.common import retention
from promptlab.common.transactions import write_transaction
from promptlab.core.secrets import mask_json, secrets_in
from promptlab.prompts.models import Prompt
from promptlab.prompts.search_words import search_words
from promptlab.task_templates.current import current_library

_BATCH = 100
_JSON_AS_TEXT = "steps"


class Table(NamedTuple):
    model: str
    noun: str
    columns: tuple[str, ...]
    # The column that the others quote, if there is one. A word that is a password there is one in
    # all of them.
    source: str = ""
    # Such a table comes before the interactions, while they still say what is a secret.
    quotes_interaction: bool = False


# Templates, settings and lessons are the team's own wording, and are never changed.
TABLES = (
    Table(
        "prompts.Prompt",
        "prompt",
        ("original", "enhanced", "details", "refinement", "rewrite"),
        source="original",
    ),
    Table("prompts.PendingRow", "waiting row", ("text",)),
    Table("prompts.Batch", "batch report", ("bad_rows", "error")),
    Table("gates.Run", "gate run", ("task", "summary")),
    Table("gates.Attempt", "attempt", ("record",)),
    Table("gates.Cause", "failure", ("example",)),
    Table("audits.Nudge", "nudge", ("prompt",), quotes_interaction=True),
    Table(
        "audits.TeacherAudit",
        "teacher audit",
        ("quotation", "reason", "doubt", "calls", "error"),
        quotes_interaction=True,
    ),
    Table(
        "audits.Interaction",
        "interaction",
        (
            *("prompt", "response", "context", "tools", "unfinished"),
            *("explanation", "evidence", "semantic", "gates", "teacher_verdict", "note"),
        ),
    ),
    Table("audits.TaskOutcome", "reported outcome", ("note",)),
    Table("audits.PendingTrace", "recent trace", (_JSON_AS_TEXT,)),
    Table("audits.LaterSteps", "trace part", (_JSON_AS_TEXT,)),
    Table("audits.ImportJob", "import report", ("problems", "error")),
    Table("insights.SavedPrompt", "saved prompt", ("text",)),
    Table("insights.Comparison", "comparison", ("title", "error")),
    Table(
        "insights.Pair",
        "compared prompt",
        ("prompt", "baseline", "candidate", "judgements", "error"),
        source="prompt",
    ),
    Table("alerts.Alert", "alert", ("title", "body", "error")),
)


def mask_stored(*, dry_run: bool = False) -> Iterator[tuple[Table, int]]:
    """Yields each table with the number of its rows that held a secret.

    It is safe beside a running server, and may be stopped and run again.
    """
    for table in TABLES:
        count = 0
        for keys in _with_secrets(table):
            count += len(keys)
            if keys and not dry_run:
                _mask_rows(table, keys)
        yield table, count
    if not dry_run:
        retention.scrub()


def _with_secrets(table: Table) -> Iterator[list[Any]]:
    """The keys of such rows, a batch at a time. Reading takes no lock."""
    link = ["interaction"] if table.quotes_interaction else []
    rows = apps.get_model(table.model).objects.order_by("pk").only(*table.columns, *link)
    batch = list(rows[:_BATCH])
    while batch:
        yield [row.pk for row in batch if _changes(table, row)]
        batch = list(rows.filter(pk__gt=batch[-1].pk)[:_BATCH])


def _mask_rows(table: Table, keys: list[Any]) -> None:
    rows = apps.get_model(table.model).objects.filter(pk__in=keys).order_by("pk")
    with write_transaction():
        # Read again under the lock, since the server may have changed a row meanwhile.
        for row in rows.select_for_update():
            changes = _changes(table, row)
            for column, value in changes.items():
                setattr(row, column, value)
            if isinstance(row, Prompt):
                row.search_words = search_words(row, current_library())
                changes["search_words"] = row.search_words
            row.save(update_fields=changes)


def _changes(table: Table, row: Model) -> dict[str, Any]:
    stored = {column: getattr(row, column) for column in table.columns}
    if stored.get(_JSON_AS_TEXT):
        stored[_JSON_AS_TEXT] = json.loads(stored[_JSON_AS_TEXT])
    known = secrets_in(stored[table.source] if table.source else list(stored.values()))
    if table.quotes_interaction:
        quoted = Interaction.objects.filter(pk=row.serializable_value("interaction"))
        known += secrets_in(*quoted.values_list("prompt", "response", "context", "tools"))
    changes = {}
    for column, value in stored.items():
        masked = mask_json(value, known)
        if masked == value:
            continue
        if column == _JSON_AS_TEXT:
            masked = json.dumps(masked)
        # The mask may be longer than the secret.
        longest = getattr(row._meta.get_field(column), "max_length", None)
        changes[column] = masked[:longest] if longest else masked
    return changes
