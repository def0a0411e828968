"""Enhancing with the team's templates and settings, and keeping the result."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.core.cache import cache

from promptlab.common.models import ChangedTask
from promptlab.common.retention import erase
from promptlab.common.transactions import write_transaction
from promptlab.core.prompts.enhancer import enhance, facts_as_text
from promptlab.core.rewrite.stores import ResultCache
from promptlab.core.secrets import mask_json, secrets_in
from promptlab.core.settings.optimizer import OptimizerSettings
from promptlab.core.text import storable
from promptlab.projects.search import project_named
from promptlab.prompts.models import Prompt
from promptlab.prompts.search_words import search_words
from promptlab.task_templates.current import current_library, current_settings


@dataclass(frozen=True)
class EnhanceOptions:
    task_type: str = ""
    force: bool = False
    answers: Mapping[str, str] = field(default_factory=dict)
    without: tuple[str, ...] = ()
    project: str = ""  # the name of an added one


def preview(
    text: str, options: EnhanceOptions, *, analyze_only: bool = False, task_id: str = ""
) -> dict[str, Any]:
    """The result as JSON, with nothing stored."""
    with project_named(options.project) as project:
        return enhance(
            storable(text),
            current_library(),
            current_settings().prompt_enhancement,
            task_type=options.task_type or None,
            force=options.force,
            analyze_only=analyze_only,
            answers={
                storable(question): storable(answer) for question, answer in options.answers.items()
            },
            without=options.without,
            task_id=task_id,
            project=project,
        ).to_dict()


def project_facts(text: str, name: str) -> str:
    """What the added project of that name would add to `text`, as context for a model."""
    with project_named(name) as project:
        if project is None:
            return ""
        settings = current_settings().prompt_enhancement
        return facts_as_text(storable(text), current_library(), settings, project)


def fill(entry: Prompt, result: Mapping[str, Any]) -> Prompt:
    """Put a result into an entry, with its secrets masked, and without saving it."""
    result = mask_json(dict(result), secrets_in(result["enhanced"]))
    entry.original, entry.enhanced = result["original"], result["enhanced"]
    entry.details = {
        key: value for key, value in result.items() if key not in ("original", "enhanced")
    }
    entry.task_type, entry.template_version = result["task_type"], result["template"]["version"]
    entry.score_before, entry.score_after = result["score_before"], result["score_after"]
    entry.rules_version = result["rules_version"]
    return entry


def enhance_into(entry: Prompt, text: str, options: EnhanceOptions) -> dict[str, Any]:
    """Enhance `text` and store it in `entry`, which may be new. The result keeps its secrets."""
    result = preview(text, options, task_id=entry.task_id)
    fill(entry, result).forced_type = bool(options.task_type)
    save(entry)
    return result


def save(entry: Prompt) -> Prompt:
    entry.search_words = search_words(entry, current_library())
    with write_transaction():
        entry.save()
        ChangedTask.note(entry.task_id)
    return entry


def delete(entry: Prompt) -> None:
    erase(Prompt.objects.filter(pk=entry.pk))
    if entry.rewrite:
        # All of its author's, since a near miss that started from this rewrite may hold its words
        # too.
        ResultCache(cache, OptimizerSettings(), owner=str(entry.author_id)).clear()


def as_json(entry: Prompt) -> dict[str, Any]:
    return {
        "id": entry.pk,
        "created": entry.created.isoformat(),
        "source": entry.source,
        "task_id": entry.task_id or None,
        **entry.result,
        "refinement": entry.refinement,
    }
