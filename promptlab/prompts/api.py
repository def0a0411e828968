from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Schema

from promptlab.accounts.access import Bearer, current_token, current_user
from promptlab.accounts.models import Role
from promptlab.common.api_router import ApiRouter
from promptlab.common.api_schemas import ApiError, list_of
from promptlab.common.errors import Refused
from promptlab.common.pagination import Window
from promptlab.core.errors import InputError
from promptlab.core.text import storable
from promptlab.prompts import enhancements, history, refinement
from promptlab.prompts.api_schemas import (
    DeletedPrompt,
    EnhancedPrompt,
    StoredPrompt,
    StoredRefinement,
)
from promptlab.prompts.models import Prompt

router = ApiRouter(tags=["Prompts"])


class EnhanceRequest(Schema):
    prompt: str
    analyze_only: bool = False
    task_type: str | None = None
    force: bool = False
    task_id: str | None = Field(None, max_length=200)
    answers: dict[str, str] = Field(
        {}, description="Answers to the result's `questions`, by question."
    )
    project: str | None = Field(None, description="The name of an added project.")
    without: list[str] = Field([], description="The ids of additions to leave out.")


class RefineRequest(Schema):
    feedback: str | None = None
    feedback_type: str | None = None
    action: refinement.Action | None = Field(None, description="`reopen` undoes the other two.")


@router.post(
    "/enhance",
    auth=Bearer(Role.MEMBER, sends_data=True),
    response=StoredPrompt | EnhancedPrompt,
    summary="Analyse and enhance a prompt",
)
def enhance(request: HttpRequest, body: EnhanceRequest) -> dict[str, Any]:
    """The result is stored in the history, with secrets masked, unless `analyze_only` is set."""
    if body.project and current_token(request).send_only:
        raise Refused(403, "A send-only token cannot read a project. Leave out 'project'.")
    options = enhancements.EnhanceOptions(
        task_type=body.task_type or "",
        force=body.force,
        answers=body.answers,
        without=tuple(body.without),
        project=body.project or "",
    )
    if body.analyze_only:
        return enhancements.preview(body.prompt, options, analyze_only=True)
    entry = Prompt(author=current_user(request), source="api", task_id=storable(body.task_id or ""))
    as_typed = enhancements.enhance_into(entry, body.prompt, options)
    return enhancements.as_json(entry) | as_typed


@router.get(
    "/prompts",
    auth=Bearer(Role.VIEWER),
    response=list_of(StoredPrompt),
    summary="List stored prompts",
)
def list_prompts(
    request: HttpRequest, window: Query[Window], q: str = "", task_type: str = "", task_id: str = ""
) -> dict[str, Any]:
    """With `q`, `count` stops at 1,000 matches beyond this page."""
    return history.api_page({"q": q, "task_type": task_type, "task_id": task_id}, window)


@router.get(
    "/prompts/{int:id}",
    auth=Bearer(Role.VIEWER),
    response=StoredPrompt,
    summary="Read a stored prompt",
)
def get_prompt(request: HttpRequest, id: int) -> dict[str, Any]:
    return enhancements.as_json(get_object_or_404(Prompt, pk=id))


@router.delete(
    "/prompts/{int:id}",
    auth=Bearer(Role.MEMBER),
    response=DeletedPrompt,
    summary="Delete a stored prompt",
)
def delete_prompt(request: HttpRequest, id: int) -> dict[str, Any]:
    entry = get_object_or_404(Prompt, pk=id)
    if not entry.can_be_deleted_by(current_user(request)):
        raise Refused(403, "Only its author or an editor can delete a prompt.")
    enhancements.delete(entry)
    return {"deleted": id}


@router.post(
    "/prompts/{int:id}/refine",
    auth=Bearer(Role.MEMBER),
    response={200: StoredRefinement, 409: ApiError},
    summary="Refine a stored prompt with feedback",
)
def refine(request: HttpRequest, id: int, body: RefineRequest) -> dict[str, Any]:
    entry = get_object_or_404(Prompt, pk=id)
    if body.action and body.feedback is None:
        refinement.act(entry, body.action)
    elif body.feedback is not None and not body.action:
        refinement.add_round(entry, body.feedback, body.feedback_type)
    else:
        raise InputError("Send either 'feedback', or an 'action' of accept, stop or reopen.")
    return {"id": entry.pk, **refinement.state_of(entry).to_dict()}
