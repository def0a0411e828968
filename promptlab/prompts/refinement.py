"""Rounds of refinement on a stored prompt."""

from typing import Literal

from promptlab.common.errors import Refused
from promptlab.common.transactions import write_transaction
from promptlab.core.prompts import refinement
from promptlab.core.prompts.enhancer import TemplateVersion
from promptlab.core.prompts.refinement import Refinement
from promptlab.core.secrets import mask
from promptlab.core.settings.enhancement import EnhancementSettings
from promptlab.core.text import storable
from promptlab.prompts.models import Prompt
from promptlab.prompts.search_words import search_words
from promptlab.task_templates.current import current_library, current_settings

Action = Literal["accept", "stop", "reopen"]


def add_round(entry: Prompt, feedback: str, feedback_type: str | None = None) -> None:
    """A refinement that has ended stays as it is."""
    _save(entry, _refine(state_of(entry), feedback, feedback_type))


def correct_last_round(entry: Prompt, feedback_type: str) -> None:
    """Redo the last round with another kind of feedback, without using a round up."""
    state = state_of(entry)
    before = refinement.without_last_round(state, current_library(), _settings())
    redone = _refine(before, state.history[-1].feedback, feedback_type)
    if len(redone.history) < len(state.history):
        raise Refused(409, "The limit on rounds has been lowered, so this one cannot be redone.")
    _save(entry, redone)


def take_back_last_round(entry: Prompt) -> str:
    """It returns that round's feedback."""
    state = state_of(entry)
    _save(entry, refinement.without_last_round(state, current_library(), _settings()))
    return state.history[-1].feedback


def act(entry: Prompt, action: Action) -> None:
    state = state_of(entry)
    if action == "reopen":
        _save(entry, refinement.reopen(state, current_library(), _settings()))
    else:
        _save(entry, refinement.accept(state) if action == "accept" else refinement.stop(state))


def carry_rounds(source: Prompt, entry: Prompt) -> None:
    """Give `entry`, whose text is new, the rounds that `source` has. Nothing is saved."""
    rounds = state_of(source).history if source.rounds else ()
    state = None
    if rounds:
        state = refinement.with_rounds(_start(entry), rounds, current_library(), _settings())
    _put(entry, state)


def follow_task(entry: Prompt, *, verified: bool) -> None:
    """Accept the prompt when its task's work is verified, and undo that when it no longer is.

    Only a change counts, so a prompt that a person has reopened stays open.
    """
    if entry.task_verified == verified:
        return
    with write_transaction():
        latest = Prompt.objects.select_for_update().filter(pk=entry.pk).first()
        if latest is None:
            return
        if verified and latest.status != "accepted":
            _put(latest, refinement.accept(_stored(latest) or _as_scored(latest), by="task"))
        elif not verified and latest.accepted_by == "task":
            _put(latest, refinement.reopen(state_of(latest), current_library(), _settings()))
        latest.task_verified = verified
        latest.save(update_fields=["refinement", "status", "task_verified"])


def state_of(entry: Prompt) -> Refinement:
    return _stored(entry) or _start(entry)


def check_unchanged(entry: Prompt, read: tuple[str, object]) -> None:
    """`read` is the entry's `enhanced` and `refinement` as they were. Call it in a transaction."""
    stored = Prompt.objects.select_for_update().filter(pk=entry.pk)
    if list(stored.values_list("enhanced", "refinement")) != [read]:
        raise Refused(409, "Someone else changed this prompt just now. Send it again.")


def _stored(entry: Prompt) -> Refinement | None:
    return Refinement.from_dict(entry.refinement) if entry.refinement else None


def _start(entry: Prompt) -> Refinement:
    library = current_library()
    # The team may since have deleted the type.
    task_type = entry.task_type if entry.task_type in library.names("task") else None
    return refinement.start(entry.enhanced, library, task_type=task_type)


def _as_scored(entry: Prompt) -> Refinement:
    """With the stored figures, since tasks are summed up in bulk and under the write lock."""
    return Refinement(
        prompt=entry.enhanced,
        status="open",
        suggestions=(),
        history=(),
        original=entry.enhanced,
        score=entry.score_after,
        task_type=entry.task_type,
        template=TemplateVersion(entry.task_type, entry.template_version),
        rules_version=entry.rules_version,
    )


def _settings() -> EnhancementSettings:
    return current_settings().prompt_enhancement


def _refine(state: Refinement, feedback: str, feedback_type: str | None) -> Refinement:
    masked = mask(storable(feedback))
    return refinement.refine(
        state, masked, current_library(), _settings(), feedback_type=feedback_type
    )


def _put(entry: Prompt, state: Refinement | None) -> None:
    """One with no rounds that has not ended is as if it had never begun."""
    if state and (state.history or state.status not in ("open", "good")):
        entry.refinement, entry.status = state.to_dict(), state.status
    else:
        entry.refinement, entry.status = None, ""


def _save(entry: Prompt, state: Refinement) -> None:
    read = (entry.enhanced, entry.refinement)
    _put(entry, state)
    entry.search_words = search_words(entry, current_library())
    with write_transaction():
        check_unchanged(entry, read)
        entry.save(update_fields=["refinement", "status", "search_words"])
