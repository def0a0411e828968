"""Enhancing an uploaded file of prompts, as a job."""

from django.core.files.uploadedfile import UploadedFile

from promptlab.accounts.models import User
from promptlab.common.retention import erase
from promptlab.common.transactions import write_transaction
from promptlab.core.errors import InputError
from promptlab.core.prompts.batch import read_prompts
from promptlab.core.secrets import mask
from promptlab.core.text import storable
from promptlab.prompts.enhancements import EnhanceOptions, fill, preview
from promptlab.prompts.models import Batch, PendingRow, Prompt
from promptlab.prompts.search_words import search_words
from promptlab.task_templates.current import current_library

MAX_MEGABYTES = 20
MAX_ROWS = 50_000
_STEP = 100


def start_batch(upload: "UploadedFile[bytes]", author: User, options: EnhanceOptions) -> Batch:
    name = storable(upload.name or "The file")[:255]
    if (upload.size or 0) > MAX_MEGABYTES << 20:
        raise InputError(
            f"{name} is over {MAX_MEGABYTES} MB. Split it, or use 'promptlab enhance --batch'."
        )
    rows = list(read_prompts(upload.read(), name))
    if len(rows) > MAX_ROWS:
        raise InputError(
            f"{name} has over {MAX_ROWS:,} rows. Split it, or use 'promptlab enhance --batch'."
        )
    batch = Batch(filename=name, author=author, task_type=options.task_type, force=options.force)
    pending = [
        PendingRow(batch=batch, line=row.line, text=mask(storable(row.prompt)))
        for row in rows
        if row.prompt
    ]
    batch.total = len(pending)
    batch.bad_rows = [[row.line, mask(storable(row.error))] for row in rows if row.error]
    with write_transaction():
        batch.save()
        PendingRow.objects.bulk_create(pending, batch_size=500)
    return batch


def run_batch(batch: Batch) -> None:
    options = EnhanceOptions(task_type=batch.task_type, force=batch.force)
    while rows := list(batch.pending.order_by("pk")[:_STEP]):
        entries, bad_rows = [], list(batch.bad_rows)
        for row in rows:
            entry = Prompt(author_id=batch.author_id, source="batch", batch=batch, line=row.line)
            entry.forced_type = bool(batch.task_type)
            try:
                entries.append(fill(entry, preview(row.text, options)))
            except InputError as error:
                bad_rows.append([row.line, str(error)])
        library = current_library()
        for entry in entries:
            entry.search_words = search_words(entry, library)
        with write_transaction():
            batch.checkpoint(done=batch.done + len(rows), bad_rows=sorted(bad_rows))
            Prompt.objects.bulk_create(entries)
            batch.pending.filter(pk__lte=rows[-1].pk).delete()


def cancel_batch(batch: Batch) -> None:
    with write_transaction():
        batch.cancel()
        batch.pending.all().delete()


def delete_batch(batch: Batch) -> None:
    """With its prompts. It is cancelled first, so that no more of them arrive meanwhile."""
    cancel_batch(batch)
    erase(Prompt.objects.filter(batch=batch))
    erase(Batch.objects.filter(pk=batch.pk))
