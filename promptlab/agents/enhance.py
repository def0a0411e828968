"""Enhancing the prompts that reach promptlab through hooks, `drive` and the MCP server."""

import contextlib
from collections.abc import Collection, Mapping

from promptlab.agents import outbox
from promptlab.agents.projects.local import project_in
from promptlab.agents.workspace import Workspace
from promptlab.core.prompts.enhancer import Enhancement, enhance, facts_as_text


def enhance_in(
    workspace: Workspace,
    prompt: str,
    *,
    task_type: str | None = None,
    force: bool = False,
    analyze_only: bool = False,
    answers: Mapping[str, str] | None = None,
    without: Collection[str] = (),
    task_id: str | None = None,
    use_project: bool = True,
) -> Enhancement:
    """With the workspace's templates and settings, and the facts of its project."""
    with project_in(workspace) if use_project else contextlib.nullcontext() as project:
        return enhance(
            prompt,
            workspace.library,
            workspace.settings.prompt_enhancement,
            task_type=task_type,
            force=force,
            analyze_only=analyze_only,
            answers=answers,
            without=without,
            task_id=task_id,
            project=project,
        )


def facts_for_rewrite(workspace: Workspace, prompt: str) -> str:
    """What the project would add to `prompt`, as context for a model."""
    with project_in(workspace) as project:
        settings = workspace.settings.prompt_enhancement
        return facts_as_text(prompt, workspace.library, settings, project) if project else ""


def record_enhancement(result: Enhancement, *, source: str, task_id: str) -> None:
    """Queue it for the history. A full disk costs the record, not the caller's task."""
    with contextlib.suppress(OSError):
        fields = {"result": result.to_dict()}
        outbox.put_prompt("prompt", fields, typed=result.original, task_id=task_id, source=source)
