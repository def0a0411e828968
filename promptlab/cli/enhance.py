"""Analyse a prompt, and add the project's facts and the wording that it lacks."""

import argparse
import contextlib
import functools
import sys
from collections.abc import Callable

from promptlab.agents import outbox
from promptlab.agents.projects.local import project_in
from promptlab.agents.workspace import load_workspace
from promptlab.cli._io import print_json, read_file, read_text_argument
from promptlab.core.errors import InputError, did_you_mean
from promptlab.core.prompts.enhancer import Enhancement, enhance


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "prompt", nargs="?", metavar="PROMPT", help="the prompt, or - to read standard input"
    )
    parser.add_argument(
        "--batch",
        metavar="FILE",
        help="a file of prompts: JSON Lines, JSON, CSV, Excel or text; nothing is stored",
    )
    parser.add_argument(
        "--analyze-only",
        action="store_true",
        help="show everything but the enhanced prompt, and store nothing",
    )
    parser.add_argument(
        "--task-type", metavar="TYPE", help="use this type instead of detecting one"
    )
    parser.add_argument(
        "--force", action="store_true", help="enhance even a prompt that is good enough"
    )
    parser.add_argument(
        "--no-project", action="store_true", help="add no facts from the project in this folder"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object for each prompt")
    parser.add_argument(
        "--task-id", metavar="ID", help="link the result to a task's gate runs and audits"
    )
    parser.add_argument(
        "--no-history", action="store_true", help="keep the result out of the history"
    )


def run(args: argparse.Namespace) -> int:
    if (args.prompt is None) == (args.batch is None):
        raise InputError("Give either a prompt or --batch FILE. See 'promptlab enhance --help'.")
    workspace = load_workspace()
    settings, types = workspace.settings.prompt_enhancement, workspace.library.names("task")
    # Checked here too, so that a batch is refused once and not row by row.
    if args.task_type is not None and args.task_type not in types:
        raise InputError(
            f"There is no task type named {args.task_type[:60]!r}. "
            f"{did_you_mean(args.task_type, types)}"
        )
    # Read first, since whatever writes it may also be changing the project.
    prompt = "" if args.prompt is None else read_text_argument(args.prompt)
    with contextlib.nullcontext() if args.no_project else project_in(workspace) as project:
        enhance_one = functools.partial(
            enhance,
            library=workspace.library,
            settings=settings,
            task_type=args.task_type,
            force=args.force,
            analyze_only=args.analyze_only,
            task_id=args.task_id,
            project=project,
        )
        if args.batch is not None:
            return _run_batch(args, enhance_one, settings.show_analysis)
        result = enhance_one(prompt)
    if not (args.analyze_only or args.no_history):
        _remember(result, args.task_id)
    if args.json:
        print_json(result.to_dict())
    else:
        print(_report(result, settings.show_analysis))
    return 0


def _run_batch(
    args: argparse.Namespace, enhance_one: Callable[[str], Enhancement], show_analysis: bool
) -> int:
    from promptlab.core.prompts.batch import read_prompts

    name = "Standard input" if args.batch == "-" else args.batch
    done = failed = 0
    for row in read_prompts(read_file(args.batch), name):
        try:
            if row.prompt is None:
                raise InputError(row.error)
            result = enhance_one(row.prompt)
        except InputError as error:
            failed += 1
            print(f"promptlab: {name}, line {row.line}: {error}", file=sys.stderr)
            if args.json:
                print_json({"line": row.line, "error": str(error)})
            continue
        if args.json:
            print_json(result.to_dict())
        else:
            print(("\n---\n\n" if done else "") + _report(result, show_analysis))
        done += 1
    return 2 if failed else 0


def _report(result: Enhancement, show_analysis: bool) -> str:
    from promptlab.core.prompts.report import enhancement_report

    return enhancement_report(result, show_analysis=show_analysis)


def _remember(result: Enhancement, task_id: str | None) -> None:
    try:
        outbox.put_prompt(
            "prompt",
            {"result": result.to_dict()},
            typed=result.original,
            task_id=task_id or "",
            source="cli",
        )
    except (OSError, InputError) as error:
        print(f"promptlab: The result is not in the history: {error}", file=sys.stderr)
