"""Data on its way in: the spans of unfinished traces, and uploaded files."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from promptlab.common.models import Job
from promptlab.core.traces.redaction import MAX_LABEL


class PendingTrace(models.Model):
    """What is needed of a recent trace's spans to read it again when more of them come."""

    id = models.CharField(primary_key=True, max_length=64)
    updated = models.DateTimeField(db_index=True)
    # The trace's earlier spans had already been dropped.
    incomplete = models.BooleanField(default=False)
    steps = models.TextField()

    def __str__(self) -> str:
        return self.id


class LaterSteps(models.Model):
    """What one request added to a trace that was already long.

    A trace's latest row also says when to read it again, so that a request adds one row and changes
    none. `trace_backlog` works it out.
    """

    trace_id = models.CharField(max_length=64)
    is_read = models.BooleanField(default=False)
    arrived = models.DateTimeField()
    due = models.DateTimeField()  # when the trace is quiet, if nothing more comes
    size = models.PositiveBigIntegerField()  # of all the trace's steps so far, in characters
    size_when_read = models.PositiveBigIntegerField()
    milestones = models.JSONField(default=list)
    default_agent = models.CharField(max_length=MAX_LABEL)
    steps = models.TextField()  # last, since SQLite reads through it to reach a later column

    class Meta:
        indexes = [
            models.Index(fields=["trace_id", "due", "id"], name="later_steps_latest"),
            models.Index(
                fields=["trace_id", "due"],
                condition=models.Q(is_read=False),
                name="later_steps_unread",
            ),
        ]

    def __str__(self) -> str:
        return f"Steps of {self.trace_id}"


class ImportJob(Job):
    """An uploaded file.

    `done` and `total` are bytes, and `position` is how many of its records are stored.
    """

    filename = models.CharField(max_length=MAX_LABEL)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, on_delete=models.SET_NULL, related_name="+"
    )
    upload = models.CharField(max_length=32)
    default_agent = models.CharField(max_length=MAX_LABEL, blank=True)
    formats = models.CharField(max_length=MAX_LABEL, blank=True)
    position = models.PositiveBigIntegerField(default=0)
    added = models.PositiveBigIntegerField(default=0)
    updated = models.PositiveBigIntegerField(default=0)
    known = models.PositiveBigIntegerField(default=0)
    bad = models.PositiveBigIntegerField(default=0)
    problems = models.JSONField(default=list)  # the first few hundred bad rows
    agents = models.JSONField(default=dict)  # how many rows it added for each agent's name
    undone = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.filename

    def get_absolute_url(self) -> str:
        return reverse("audits:import-detail", args=[self.pk])

    @property
    def found_any(self) -> bool:
        return bool(self.added or self.updated or self.known)


class UploadPart(models.Model):
    """A piece of a file that waits for its import.

    In the database, so that any node can do the work.
    """

    upload = models.CharField(max_length=32, db_index=True)
    created = models.DateTimeField(default=timezone.now)
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Part of {self.upload}"
