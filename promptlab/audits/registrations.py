"""What this app adds to the inbox, the job worker, the background work and retention."""

from datetime import datetime

from promptlab.audits.deletion import delete_interactions
from promptlab.audits.imports.uploads import drop_spent_uploads, run_import
from promptlab.audits.inbox import receive
from promptlab.audits.models import ImportJob, Interaction, TaskOutcome
from promptlab.audits.teacher.models import TeacherAudit
from promptlab.audits.teacher.queue import queue_audits
from promptlab.audits.teacher.runner import run_audit
from promptlab.audits.traces import forget_old_steps, read_quiet_traces
from promptlab.audits.unread.senders import forget_quiet_senders
from promptlab.common import background, inbox, jobs, retention


def _forget(cutoff: datetime) -> None:
    delete_interactions(Interaction.objects.filter(created__lt=cutoff))
    retention.erase(TaskOutcome.objects.filter(created__lt=cutoff))
    retention.erase(ImportJob.objects.filter(finished__lt=cutoff))


inbox.register("interaction", receive)
jobs.register(ImportJob, run_import)
jobs.register(TeacherAudit, run_audit)
background.every(1, read_quiet_traces)
background.every(600, forget_old_steps)
background.every(5, drop_spent_uploads)
background.every(5, queue_audits)
background.every(3600, forget_quiet_senders)
retention.register(_forget)
