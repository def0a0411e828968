"""Between the workbench's form and the panel that shows a rewrite or a command's answer."""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from promptlab.accounts.access import current_user
from promptlab.core.errors import InputError
from promptlab.core.rewrite.commands import COMMANDS, LANGUAGES, read_command
from promptlab.core.rewrite.scenes import get_scene, scene_terms, search_scenes
from promptlab.core.secrets import mask
from promptlab.core.text import storable, unix_newlines
from promptlab.prompts.models import Prompt
from promptlab.prompts.rewrites import commands
from promptlab.prompts.rewrites.cancellation import ClientLeft
from promptlab.prompts.rewrites.commands import CommandAnswer
from promptlab.prompts.rewrites.runner import RewriteRequest, StoredRewrite, rewrite
from promptlab.prompts.workbench_input import ANSWER_PREFIX
from promptlab.task_templates.current import current_library, current_settings
from promptlab.task_templates.model_routes import main_route


def read_form(request: HttpRequest) -> RewriteRequest | CommandAnswer:
    """The rewrite that the form asks for, or the answer of a command that needs no model."""
    form = {name: storable(unix_newlines(str(value))) for name, value in request.POST.items()}
    text = form.get("prompt", "")
    if form.get("action") == "another":
        return _asked_again(request, form)
    typed = read_command(text)
    if typed and typed.command.name not in ("optimize", "dream"):
        return commands.answer(request, typed)
    is_revision = form.get("action") == "revise" and not typed
    return RewriteRequest(
        typed.argument if typed else text,
        wish=form.get("wish", "") if is_revision else None,
        style=form.get("style") or None,
        context=_context(form),
        conversation_id=form.get("conversation_id") or None,
        sense_needs="sense_needs" in form or bool(typed and typed.command.name == "dream"),
        meta_language=commands.own_language(request),
        project=form.get("project", ""),
        revises=_revised_entry(form) if is_revision else None,
    )


def _asked_again(request: HttpRequest, form: dict[str, str]) -> RewriteRequest:
    """The draft is the last rewrite by now, so the panel holds what that was made from."""
    return RewriteRequest(
        form.get("asked_text", ""),
        wish=form.get("asked_wish") or None,
        style=form.get("style") or None,
        context=form.get("asked_context", ""),
        conversation_id=form.get("conversation_id") or None,
        sense_needs="sense_needs" in form or "asked_needs" in form,
        another=True,
        meta_language=commands.own_language(request),
        project=form.get("project", ""),
        revises=_revised_entry(form),
    )


def _revised_entry(form: dict[str, str]) -> int | None:
    key = form.get("revises", "")
    return int(key) if key.isdecimal() and len(key) < 19 else None


def _context(form: dict[str, str]) -> str:
    """The conversation, and then the answers to the context questions as its latest message."""
    # Masked first, since a secret is harder to tell once its line has been joined to the next.
    answers = [
        f"{name.removeprefix(ANSWER_PREFIX)} {' '.join(mask(answer).split())}"
        for name, answer in form.items()
        if name.startswith(ANSWER_PREFIX) and answer.strip()
    ]
    conversation = form.get("conversation", "")
    return f"{conversation}\n\nuser: " + "\n".join(answers) if answers else conversation


def answer_form(request: HttpRequest) -> CommandAnswer:
    ask = read_form(request)
    if isinstance(ask, CommandAnswer):
        return ask
    return answer_to(ask, rewrite(ask, current_user(request), "workbench", ClientLeft(request)))


def answer_to(ask: RewriteRequest, outcome: StoredRewrite) -> CommandAnswer:
    result, entry = outcome
    panel: dict[str, Any] = {"run": result.to_dict(), "entry": entry, "revises": entry and entry.pk}
    if not result.optimized and ask.wish is not None:
        panel |= {"wish": "" if ask.another else ask.wish, "revises": ask.revises}
    panel["can_revise"] = result.optimized or ask.wish is not None or ask.another
    if ask.another or (result.optimized and not result.skipped):
        panel["asked"] = ask
    return CommandAnswer(panel, result.prompt if result.optimized else None)


def opening(request: HttpRequest) -> tuple[str, dict[str, Any]]:
    """The draft and panel that the address asks for: a scene, or a stored rewrite to revise."""
    if name := request.GET.get("scene"):
        scene = get_scene(
            current_library(), name, LANGUAGES.get(request.GET.get("language", ""), "en")
        )
        return scene.skeleton, {"scene": scene}
    key = request.GET.get("revise", "")
    if key.isdecimal():
        entry = get_object_or_404(Prompt.objects.exclude(series=""), pk=key[:20])
        return entry.enhanced, {
            "run": entry.rewrite,
            "entry": entry,
            "revises": entry.pk,
            "can_revise": True,
            "asked": RewriteRequest(entry.original, wish=entry.rewrite.get("wish")),
        }
    return "", {}


def controls(request: HttpRequest) -> dict[str, Any]:
    """What the page needs for the rewrite's options and for completing commands."""
    form, settings = request.POST, current_settings().optimizer
    choices = {
        name: [[choice, ""] for choice in command.choices] for name, command in COMMANDS.items()
    }
    library = current_library()
    scenes = search_scenes(library, "", commands.pinned_language(request) or "en")
    choices["template"] = [
        [scene.name, scene.title, *scene_terms(library, scene.name)] for scene in scenes
    ]
    context: dict[str, Any] = {
        "commands": [
            {**command._asdict(), "choices": choices[name]} for name, command in COMMANDS.items()
        ],
        "default_style": settings.output_style,
        "sense_needs": "sense_needs" in form if form else settings.sense_needs,
    }
    try:
        return {**context, "route": main_route()}
    except InputError as error:
        return {**context, "route_error": str(error)}
