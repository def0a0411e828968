"""Model rewriting on the caller's own machine, and the prompt hook's use of it."""

import contextlib
import dataclasses
import functools
import math
import os
import tempfile
import time
from pathlib import Path

from promptlab.agents import outbox
from promptlab.agents.home import home
from promptlab.agents.workspace import Workspace
from promptlab.core.rewrite.result import Optimization
from promptlab.core.rewrite.rewriter import Listener, Rewriter
from promptlab.core.rewrite.trigger import MARK, hook_instruction
from promptlab.core.settings.optimizer import OptimizerSettings
from promptlab.core.text import plural
from promptlab.llm import Client, resolve_route

_HOOK_TIMEOUT_MS = 25_000  # agents give a prompt hook 30 seconds
_FAR_FUTURE = 4_000_000_000


class WorkspaceRewriter(Rewriter):
    """Uses the environment's model, the workspace's templates and the data folder's cache."""

    def __init__(
        self,
        workspace: Workspace,
        settings: OptimizerSettings | None = None,
        *,
        use_project: bool = False,
        on_start: Listener | None = None,
        on_success: Listener | None = None,
        on_failure: Listener | None = None,
    ) -> None:
        route = resolve_route()
        store = _file_store(home() / "cache" / "rewrites")
        super().__init__(
            Client(route) if route else None,
            settings=settings or workspace.settings.optimizer,
            library=workspace.library,
            cache=store,
            conversations=store,
            facts=functools.partial(_facts, workspace) if use_project else None,
            on_start=on_start,
            on_success=on_success,
            on_failure=on_failure,
        )


def _facts(workspace: Workspace, instruction: str) -> str:
    from promptlab.agents.enhance import facts_for_rewrite

    return facts_for_rewrite(workspace, instruction)


def report(result: Optimization) -> str:
    """All but the prompt, for a person to read. A failure starts with its code in brackets."""
    lines = []
    if result.error_code:
        lines.append(f"[{result.error_code}] {result.message}")
    if result.optimized and result.checks:
        checks = plural(len(result.checks), "check")
        lines.append(f"Passed {checks} ({_cost(result)}, {result.duration_ms:,} ms).")
    return "\n".join([*lines, *remarks(result)])


def remarks(result: Optimization) -> list[str]:
    """The notices, and then the appendix if there is one."""
    appendix = [result.appendix] if result.appendix else []
    return [*result.notices, *appendix]


def _cost(result: Optimization) -> str:
    if result.cached:
        return "from the cache"
    tokens = plural(result.input_tokens + result.output_tokens, "token")
    about = "about " if result.tokens_estimated else ""
    return f"{plural(result.calls, 'call')}, {about}{tokens}"


def record(original: str, result: Optimization, *, source: str, task_id: str = "") -> None:
    """Queue a new rewrite for the history.

    A full disk must not cost the user the rewrite itself.
    """
    if result.optimized and not result.skipped:
        with contextlib.suppress(OSError):
            fields = {"original": original, "result": result.to_dict()}
            outbox.put_prompt("rewrite", fields, typed=original, task_id=task_id, source=source)


def rewrite_for_hook(
    prompt: str, workspace: Workspace, *, conversation_id: str | None, task_id: str = ""
) -> str | None:
    """The message rewritten and marked as optimized, or None to let it through. Never raises.

    `core.rewrite.trigger.hook_instruction` tells whether a message qualifies, without the cost of
    this module.
    """
    settings = workspace.settings.optimizer
    instruction = hook_instruction(prompt, settings)
    if not instruction:
        return None
    try:
        if resolve_route():
            text = _by_model(instruction, workspace, conversation_id, task_id)
        else:
            # A prefix is an explicit request, so the score threshold is only for other messages.
            had_prefix = instruction != prompt.strip()
            text = _by_rules(instruction, workspace, task_id, force=had_prefix)
    except Exception:
        return None
    if not text:
        return None
    if settings.hook_include_original:
        return f"{MARK}\n{text}\n\n[Original message]\n{instruction}"
    return f"{MARK}\n{text}"


def _by_model(
    instruction: str, workspace: Workspace, conversation_id: str | None, task_id: str
) -> str | None:
    settings = workspace.settings.optimizer
    settings = dataclasses.replace(settings, timeout_ms=min(settings.timeout_ms, _HOOK_TIMEOUT_MS))
    rewriter = WorkspaceRewriter(workspace, settings, use_project=True)
    result = rewriter.optimize(instruction, conversation_id=conversation_id)
    if not result.cached:
        record(instruction, result, source="hook", task_id=task_id)
    return result.prompt if result.optimized and not result.skipped else None


def _by_rules(instruction: str, workspace: Workspace, task_id: str, *, force: bool) -> str | None:
    from promptlab.agents.enhance import enhance_in, record_enhancement

    result = enhance_in(workspace, instruction, force=force, task_id=task_id)
    changed = result.enhanced != instruction
    if task_id and (changed or result.trial):
        record_enhancement(result, source="hook", task_id=task_id)
    return result.enhanced if changed else None


class _FileStore:
    """Lets commands and hooks, each a process of its own, share a cache.

    A file's time is its expiry.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str) -> str | None:
        path = self._folder / key
        try:
            return path.read_text(encoding="utf-8") if path.stat().st_mtime > time.time() else None
        except FileNotFoundError:
            return None

    def set(self, key: str, value: str, timeout: float | None) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lifetime = math.inf if timeout is None else timeout
        expires = min(time.time() + lifetime, _FAR_FUTURE)
        handle, partial = tempfile.mkstemp(dir=self._folder)
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(value)
        os.utime(partial, (expires, expires))
        Path(partial).replace(self._folder / key)

    def delete(self, key: str) -> None:
        (self._folder / key).unlink(missing_ok=True)

    def sweep(self) -> None:
        # The minute's grace spares a file that another process is still writing.
        with contextlib.suppress(OSError):
            for path in self._folder.iterdir():
                if path.stat().st_mtime < time.time() - 60:
                    path.unlink(missing_ok=True)


@functools.lru_cache(maxsize=4)
def _file_store(folder: Path) -> _FileStore:
    store = _FileStore(folder)
    store.sweep()
    return store
