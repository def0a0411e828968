"""The editor's page, and the fragments that keep it current while someone types."""

from collections.abc import Callable
from typing import NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from promptlab.accounts.access import current_user
from promptlab.accounts.admin_site import site
from promptlab.core.errors import InputError
from promptlab.core.library import Library
from promptlab.core.schemas.key_reference import keys_of
from promptlab.core.schemas.problems import SchemaError
from promptlab.core.settings import PROJECT_ONLY
from promptlab.core.text import storable
from promptlab.task_templates import checks, impact, services
from promptlab.task_templates.changes import Unconfirmed
from promptlab.task_templates.confirming import seen_in
from promptlab.task_templates.diffs import Diff, Piece, line_diff, merge, word_diff
from promptlab.task_templates.edited_template import EditedTemplate
from promptlab.task_templates.models import Version
from promptlab.task_templates.views import number_in

_MAX_SAMPLE = 20_000


class _Form(NamedTuple):
    text: str
    base: int  # the latest version that the writer has seen; 0 for a new template
    ancestor: int  # the one that the text was made from, which differs after a conflict
    from_live: bool  # the writer works on the live version, and leaves the draft alone
    sample: str = ""
    note: str = ""


class _Side(NamedTuple):
    """One half of the preview."""

    pieces: list[Piece]
    detected: str


class _Clash(NamedTuple):
    theirs: Version | None
    diff: Diff | None  # what they changed
    can_merge: bool


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, kind: str | None = None, name: str | None = None) -> HttpResponse:
    subject = EditedTemplate.at(kind, name)
    if request.method == "GET":
        return _page(request, subject, _opening_form(subject, request.GET.get("from") == "live"))
    form = _posted(request)
    match request.POST.get("action"):
        case "check":
            return _page(request, subject, form, 200, **_impact(subject, form))
        case "merge":
            return _merge(request, subject, form)
        case action:
            return _save(request, subject, form, publish=action == "publish")


@require_POST
def check(request: HttpRequest, kind: str | None = None, name: str | None = None) -> HttpResponse:
    subject, form = EditedTemplate.at(kind, name), _posted(request)
    # Impact is asked for apart, since it takes longer than a pause in typing.
    if "impact" in request.GET:
        return render(
            request,
            "task_templates/_live_impact.html",
            {"subject": subject, **_impact(subject, form)},
        )
    return render(
        request, "task_templates/_live.html", {"subject": subject, **_findings(subject, form)}
    )


def _posted(request: HttpRequest) -> _Form:
    text, sample = (checks.tidy(request.POST.get(field, "")) for field in ("text", "sample"))
    base = number_in(request.POST.get("base")) or 0
    ancestor = number_in(request.POST.get("ancestor"))
    return _Form(
        text,
        base,
        base if ancestor is None else ancestor,
        request.POST.get("from") == "live",
        storable(sample[:_MAX_SAMPLE]),
        request.POST.get("note", ""),
    )


def _opening_form(subject: EditedTemplate, wants_live: bool) -> _Form:
    # Even with no draft, since text that was typed while there was one is kept under this address.
    from_live = wants_live and subject.published is not None
    if source := subject.published if from_live else subject.working:
        return _Form(source.text, source.number, source.number, from_live)
    return _Form(subject.kind.starter(subject.name) if subject.kind.starter else "", 0, 0, False)


def _save(
    request: HttpRequest, subject: EditedTemplate, form: _Form, *, publish: bool
) -> HttpResponse:
    store: Callable[..., Version] = services.publish_text if publish else services.save_draft
    kind, name = subject.kind.name, subject.name
    try:
        version = store(
            kind,
            name,
            form.text,
            author=current_user(request),
            note=form.note,
            base=form.base,
            ancestor=form.ancestor,
            from_live=form.from_live,
            seen=seen_in(request),
        )
    except SchemaError:
        refused = "published" if publish else "saved"
        return _page(request, subject, form, status=422, refused=refused)
    except services.Conflict as conflict:
        return _conflict_page(request, EditedTemplate(subject.kind, name), form, conflict.theirs)
    except Unconfirmed as asked:
        return _page(request, subject, form, status=409, asked=asked)
    if version == subject.published:
        news = f"This is the text of version {version.number}, which is live already."
        news += services.kept_draft(kind, name)
    elif publish:
        news = f"Version {version.number} is live.{services.kept_draft(kind, name)}"
    else:
        news = f"Saved as draft version {version.number}. Nothing changes until you publish it."
    messages.success(request, news)
    return redirect(subject.urls.edit + ("?from=live" if form.from_live and publish else ""))


def _conflict_page(
    request: HttpRequest, subject: EditedTemplate, form: _Form, theirs: Version | None
) -> HttpResponse:
    """The form now stands on their version, so saving again is a decision to replace it.

    Its ancestor stays, since the text holds nothing of theirs until it is merged.
    """
    clash = _Clash(None, None, False)
    if theirs:
        ancestor = subject.state.version(form.ancestor)
        diff = line_diff(ancestor.text if ancestor else form.text, theirs.text)
        clash = _Clash(theirs, diff, _merged(subject, form, theirs) is not None)
    form = form._replace(base=theirs.number if theirs else 0)
    return _page(request, subject, form, status=409, clash=clash)


def _merged(subject: EditedTemplate, form: _Form, theirs: Version) -> str | None:
    ancestor = subject.state.version(form.ancestor)
    return merge(ancestor.text, form.text, theirs.text) if ancestor else None


def _merge(request: HttpRequest, subject: EditedTemplate, form: _Form) -> HttpResponse:
    theirs = subject.state.version(form.base)
    merged = _merged(subject, form, theirs) if theirs else None
    if merged is None:
        latest = subject.published if form.from_live else subject.working
        return _conflict_page(request, subject, form, latest)
    messages.success(
        request,
        f"The changes of version {form.base} are merged into your text. Check it, then save.",
    )
    return _page(request, subject, form._replace(text=merged, ancestor=form.base))


def _page(
    request: HttpRequest, subject: EditedTemplate, form: _Form, status: int = 200, **extra: object
) -> HttpResponse:
    own = subject.kind.variables(subject.name)
    keys = [
        key._replace(variables=own.get(key.name, key.variables))
        for key in keys_of(subject.kind.schema, without=PROJECT_ONLY)
    ]
    previous = None
    if subject.stored and subject.published:
        previous = services.previous_version(subject.stored)
    context = {
        "title": subject.title,
        "subject": subject,
        "stored": subject.stored,
        "form": form._replace(text=storable(form.text), note=storable(form.note)),
        "unsaved": request.method == "POST",
        "previous": previous,
        "can_catch_up": subject.state.draft_is_behind and services.caught_up(subject.state),
        "has_impact": impact.has_samples(subject.kind),
        "keys": keys,
        "completions": [key._asdict() for key in keys],
        **_findings(subject, form),
        **extra,
    }
    return site.render(request, "task_templates/editor.html", context, status=status)


def _findings(subject: EditedTemplate, form: _Form) -> dict[str, object]:
    report = checks.check(subject.kind, subject.name, form.text, subject.library)
    findings: dict[str, object] = {
        "report": report,
        "diff": line_diff(subject.published.text if subject.published else "", storable(form.text)),
    }
    if not report.faults:
        draft = checks.with_draft(subject.library, subject.kind, subject.name, form.text)
        own_sample = subject.kind.sample_for(draft, subject.name) or subject.kind.sample
        findings["own_sample"] = own_sample
        findings["sides"] = _preview(subject, draft, form.sample.strip() or own_sample)
        findings["neighbours"] = checks.broken_neighbours(
            subject.kind, subject.name, subject.library, draft
        )
    return findings


def _preview(subject: EditedTemplate, draft: Library, sample: str) -> list[_Side]:
    libraries = (subject.library, draft)
    now, then = (_previewed(subject, library, sample) for library in libraries)
    marked = word_diff(now, then) if now else ([], [(then, False)])
    types = [impact.detected_type(subject.kind, library, sample) for library in libraries]
    return list(map(_Side, marked, types))


def _previewed(subject: EditedTemplate, library: Library, sample: str) -> str:
    if subject.name not in library.names(subject.kind.name):
        return ""
    try:
        return subject.kind.preview(library, subject.name, sample)
    except InputError as error:
        return str(error)


def _impact(subject: EditedTemplate, form: _Form) -> dict[str, object]:
    kind, name, library = subject.kind, subject.name, subject.library
    if not impact.has_samples(kind):
        return {}
    if checks.check(kind, name, form.text, library).faults:
        return {"impact_blocked": True}
    return {
        "impact": impact.measure(
            kind, name, library, checks.with_draft(library, kind, name, form.text)
        )
    }
