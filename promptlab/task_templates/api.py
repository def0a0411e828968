import hashlib
import json
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.cache import get_conditional_response
from django.utils.http import parse_etags
from ninja import Query, Schema

from promptlab.accounts.access import Bearer, current_user
from promptlab.accounts.models import Role
from promptlab.agents.team import team_json
from promptlab.common.api_router import ApiRouter
from promptlab.common.api_schemas import ApiError, list_of
from promptlab.common.errors import Refused
from promptlab.common.pagination import Window, api_list
from promptlab.core.errors import InputError
from promptlab.core.kinds import kind_names
from promptlab.core.library import Template
from promptlab.core.schemas.problems import SchemaError
from promptlab.core.text import storable
from promptlab.task_templates import files, imports, services
from promptlab.task_templates.api_schemas import (
    ImportedVersion,
    PreviewedImport,
    PublishedByTeam,
    StoredVersion,
    TemplateRefusal,
)
from promptlab.task_templates.current import current_library, current_team
from promptlab.task_templates.models import Version
from promptlab.task_templates.store import stored_templates
from promptlab.task_templates.views import kind_or_404

router = ApiRouter(tags=["templates"])

# django-ninja describes only JSON by itself.
_YAML = {"application/yaml": {"schema": {"type": "string"}}}
_YAML_ANSWER = {
    "content": _YAML,
    "headers": {
        "ETag": {"schema": {"type": "string"}, "description": "For If-Match."},
        "Template-Version": {"schema": {"type": "integer"}},
    },
}
_STALE = (
    "The template has changed since the version in If-Match. GET it again, and redo your edit on "
    "that."
)


class TemplateFile(Schema):
    path: str
    text: str
    origin: str = ""


class TemplateFiles(Schema):
    files: list[TemplateFile]
    draft: bool = False
    force: bool = False


@router.get(
    "/team", auth=Bearer(Role.VIEWER, sends_data=True), response={200: PublishedByTeam, 304: None}
)
def team(request: HttpRequest) -> HttpResponse:
    """Every published template and the team's settings, which commands and hooks cache."""
    body = json.dumps(team_json(current_team())).encode()
    # The hash of the body, so that a client can work it out from its cached copy.
    tag = f'"{hashlib.sha256(body).hexdigest()}"'
    response = HttpResponse(body, content_type="application/json", headers={"ETag": tag})
    return get_conditional_response(request, etag=tag, response=response) or response


@router.get("/templates", auth=Bearer(Role.VIEWER), response=list_of(StoredVersion))
def list_templates(request: HttpRequest, window: Query[Window]) -> dict[str, Any]:
    """The published version of each template, newest first."""
    published = stored_templates().filter(kind__in=kind_names()).exclude(published=None)
    live = Version.objects.filter(pk__in=published.values("published"))
    versions = live.select_related("template", "author").order_by("-pk")
    return api_list(versions, window, Version.to_dict)


@router.post(
    "/templates",
    auth=Bearer(Role.EDITOR),
    response={200: list_of(ImportedVersion), 409: ApiError, 422: TemplateRefusal},
)
def import_templates(request: HttpRequest, body: TemplateFiles) -> HttpResponse:
    """Publish several templates, or save them as drafts. If any is invalid, none is stored.

    Without `force`, a file that equals an older version is skipped, and an edited one that would
    replace someone's later work is 409. A file's `origin` is the SHA-256, in hex, of the text that
    it was edited from.
    """
    try:
        results = imports.import_files(
            _sources(body), author=current_user(request), as_drafts=body.draft, force=body.force
        )
    except files.FilesError as error:
        return _invalid_files(error)
    return JsonResponse({"items": [one.to_dict() for one in results], "count": len(results)})


# A route of its own: an older server would ignore an unknown key, and publish.
@router.post(
    "/templates/preview",
    auth=Bearer(Role.EDITOR),
    response={200: list_of(PreviewedImport), 422: TemplateRefusal},
)
def preview_templates(request: HttpRequest, body: TemplateFiles) -> HttpResponse:
    """What importing these files would do. Nothing is stored."""
    try:
        plan = imports.preview(
            _sources(body), author=current_user(request), as_drafts=body.draft, force=body.force
        )
    except files.FilesError as error:
        return _invalid_files(error)
    return JsonResponse({"items": [one.to_preview() for one in plan], "count": len(plan)})


def _sources(body: TemplateFiles) -> list[files.TemplateSource]:
    return [files.TemplateSource(storable(one.path), one.text, one.origin) for one in body.files]


def _invalid_files(error: files.FilesError) -> HttpResponse:
    problems = [{"path": path, **problem._asdict()} for path, problem in error.problems]
    return _invalid(error, problems)


@router.get(
    "/templates/{kind}/{name}",
    auth=Bearer(Role.VIEWER),
    response={200: None, 304: None},
    openapi_extra={"responses": {200: _YAML_ANSWER}},
)
def get_template(request: HttpRequest, kind: str, name: str) -> HttpResponse:
    """The published YAML, exactly as it was saved."""
    try:
        response = _yaml(current_library().get(kind_or_404(kind).name, name))
    except InputError as error:
        raise Refused(404, str(error)) from None
    return get_conditional_response(request, etag=response["ETag"], response=response) or response


@router.put(
    "/templates/{kind}/{name}",
    auth=Bearer(Role.EDITOR),
    response={200: None, 201: None, 412: ApiError, 422: TemplateRefusal},
    openapi_extra={
        "requestBody": {"required": True, "content": _YAML},
        "responses": {200: _YAML_ANSWER, 201: _YAML_ANSWER},
    },
)
def put_template(request: HttpRequest, kind: str, name: str, note: str = "") -> HttpResponse:
    """Publish YAML as a new version.

    A stale `If-Match` is 412; invalid YAML or a failing example is 422.
    """
    stored = services.find_template(kind_or_404(kind).name, name)
    live = stored.published if stored else None
    conditional = _check_preconditions(request, _etag(live.as_template()) if live else None)
    base = (live.number if live else 0) if conditional else None
    text = files.read_text(request.body, "The body")
    try:
        version = services.publish_text(
            kind, name, text, author=current_user(request), note=note, base=base, from_live=True
        )
    except SchemaError as error:
        return _invalid(error, [problem._asdict() for problem in error.problems])
    except services.Conflict:
        raise Refused(412, _STALE) from None
    return _yaml(version.as_template(), status=200 if live else 201)


def _check_preconditions(request: HttpRequest, tag: str | None) -> bool:
    """Whether the request had any."""
    wanted = request.headers.get("If-Match")
    only_new = request.headers.get("If-None-Match", "").strip() == "*"
    if only_new and tag:
        raise Refused(412, "The template exists already.")
    # A proxy that compresses makes the tag weak, but it still names the same text.
    given = {found.removeprefix("W/") for found in parse_etags(wanted or "")}
    matches = tag is not None and (tag in given or "*" in given)
    if wanted is not None and not matches:
        raise Refused(412, _STALE)
    return only_new or wanted is not None


def _etag(template: Template) -> str:
    return f'"{template.version}-{hashlib.sha256(template.text.encode()).hexdigest()[:16]}"'


def _yaml(template: Template, status: int = 200) -> HttpResponse:
    headers = {
        "ETag": _etag(template),
        "Template-Version": template.version,
        "Cache-Control": "no-cache",
    }
    return HttpResponse(
        template.text,
        content_type="application/yaml; charset=utf-8",
        status=status,
        headers=headers,
    )


def _invalid(error: InputError, problems: list[dict[str, Any]]) -> HttpResponse:
    return JsonResponse({"detail": str(error), "problems": problems}, status=422)
