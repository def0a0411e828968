"""Validate, export or import templates, so that a team can keep them in git."""

import argparse
import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from promptlab.cli._io import print_json, read_file
from promptlab.core.errors import InputError, did_you_mean
from promptlab.core.text import plural

if TYPE_CHECKING:
    from promptlab.core.library import Library, Template
    from promptlab.task_templates.files import TemplateSource


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    validate = actions.add_parser(
        "validate", help="check files and run their examples; needs no server or database"
    )
    export = actions.add_parser("export", help="write the published templates to files")
    import_ = actions.add_parser("import", help="publish files, all of them or none")
    for action in (validate, import_):
        action.add_argument(
            "paths", nargs="+", metavar="PATH", help="a file, a folder, a zip archive, or -"
        )
    export.add_argument(
        "path", metavar="PATH", help="a folder or a .zip for all; NAME.yaml or - for one"
    )
    export.add_argument("--only", metavar="KIND/NAME", help="export this one template")
    import_.add_argument("--draft", action="store_true", help="save drafts, and publish nothing")
    import_.add_argument(
        "--dry-run", action="store_true", help="show what would change, and change nothing"
    )
    import_.add_argument(
        "--force",
        action="store_true",
        help="also take files that equal an older version, or that replace someone's later work",
    )
    for action in (validate, export, import_):
        action.add_argument(
            "--json", action="store_true", help="print one JSON object for each template"
        )


def run(args: argparse.Namespace) -> int:
    {"validate": _validate, "export": _export, "import": _import}[args.action](args)
    return 0


def _sources(paths: list[str]) -> "list[TemplateSource]":
    from promptlab.task_templates import files

    sources = []
    for path in paths:
        if path == "-":
            sources += files.read_stream("Standard input", io.BytesIO(read_file("-")))
        else:
            sources += files.read_path(Path(path))
    return sources


def _validate(args: argparse.Namespace) -> None:
    """Against the built-in templates alone, so that the result is the same on every machine."""
    from promptlab.core.library import builtin_library
    from promptlab.task_templates import files

    checked = files.check_files(_sources(args.paths), builtin_library())
    for file in checked:
        problems = file.report.problems
        if args.json:
            found = [problem._asdict() for problem in problems]
            print_json(
                {
                    "path": file.path,
                    "kind": file.kind,
                    "name": file.name,
                    "valid": not found,
                    "problems": found,
                }
            )
            continue
        # PATH:LINE: is the form that editors and CI logs turn into links.
        for line, key, message in file.report.findings:
            print(f"{file.path}:{line}: {key + ': ' if key else ''}{message}")
    files.require_valid(checked)
    if not args.json:
        examples = plural(sum(file.report.examples for file in checked), "example")
        print(f"{plural(len(checked), 'template')} valid, {examples} passed.")


def _published() -> "Library":
    """Fresh from the team server or the database, never from a cache that may be behind."""
    from promptlab.agents.client import current_connection
    from promptlab.agents.home import home
    from promptlab.agents.team import refresh_team
    from promptlab.core.library import builtin_library

    if connection := current_connection():
        return refresh_team(connection).library
    if not os.environ.get("PROMPTLAB_DATABASE_URL") and not (home() / "promptlab.sqlite3").exists():
        return builtin_library()
    from promptlab.site import bootstrap

    bootstrap.prepare()
    from promptlab.task_templates.current import current_library

    return current_library()


def _one(library: "Library", wanted: str) -> "Template":
    named = {f"{template.kind}/{template.name}": template for template in library}
    found = [key for key in named if wanted in (key, key.partition("/")[2])]
    if len(found) != 1:
        advice = f"Use one of: {', '.join(found)}." if found else did_you_mean(wanted, named)
        raise InputError(
            f"Name the template to export with --only KIND/NAME, or give a folder for all. {advice}"
        )
    return named[found[0]]


def _export(args: argparse.Namespace) -> None:
    from promptlab.task_templates import files, origins

    library, path = _published(), Path(args.path)
    suffix = "" if path.is_dir() else path.suffix.lower()
    templates = [_one(library, args.only)] if args.only else list(library)
    if args.path == "-":
        print(_one(library, args.only or "").text, end="")
        return
    if suffix in (".yaml", ".yml"):
        in_its_folder = path.stem in library.names(path.parent.name)
        written = {
            path: _one(
                library, args.only or (f"{path.parent.name}/" if in_its_folder else "") + path.stem
            )
        }
    else:
        written = {_place(path, files.file_name(template)): template for template in templates}
    if suffix == ".zip":
        _write(path, files.as_zip(templates))
    for file, template in written.items():
        if suffix != ".zip":
            _write(file, template.text.encode())
            origins.remember(file, template.text)
        if args.json:
            print_json(
                {
                    "path": str(file),
                    "kind": template.kind,
                    "name": template.name,
                    "version": template.version,
                }
            )
    if not args.json:
        print(f"Exported {plural(len(written), 'template')} to {path}.")


def _place(folder: Path, name: str) -> Path:
    """A team that names its files .yml must not end up with each template twice."""
    short = (folder / name).with_suffix(".yml")
    return short if short.exists() else folder / name


def _write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _import(args: argparse.Namespace) -> None:
    from promptlab.agents.client import call, current_connection
    from promptlab.agents.team import refresh_team
    from promptlab.task_templates import origins

    sources = [
        source._replace(origin=origins.recall(Path(source.path))) for source in _sources(args.paths)
    ]
    if connection := current_connection():
        files = [source._asdict() for source in sources]
        body = {"files": files, "draft": args.draft, "force": args.force}
        route = "/api/v1/templates/preview" if args.dry_run else "/api/v1/templates"
        items = call(connection, "POST", route, body, timeout=120)["items"]
    else:
        items = _import_here(sources, args)
    if args.dry_run:
        _report_preview(items, args)
        return
    for source, item in zip(sources, items, strict=True):
        is_live = not (args.draft or item.get("skipped"))
        if source.origin and is_live:
            origins.remember(Path(source.path), source.text)
    _report(items, args)
    if connection:
        refresh_team(connection)


def _import_here(sources: "list[TemplateSource]", args: argparse.Namespace) -> list[dict[str, Any]]:
    from promptlab.site import bootstrap

    bootstrap.prepare()
    from promptlab.common.errors import Refused
    from promptlab.task_templates.imports import import_files, preview

    if args.dry_run:
        plan = preview(sources, author=None, as_drafts=args.draft, force=args.force)
        return [planned.to_preview() for planned in plan]
    try:
        results = import_files(sources, author=None, as_drafts=args.draft, force=args.force)
    except Refused as refusal:
        raise InputError(str(refusal)) from None
    return [result.to_dict() for result in results]


def _report(items: Iterable[dict[str, Any]], args: argparse.Namespace) -> None:
    # Only counted, or a whole export's lines would bury the one that was skipped.
    unchanged = 0
    for item in items:
        template = f"{item['kind']}/{item['name']}"
        if args.json:
            print_json(item)
        elif item.get("skipped"):
            print(f"{template}: skipped. {item['skipped']} Use --force to go back to it.")
        elif item["changed"]:
            saved = "saved as a draft" if args.draft else "published"
            print(f"{template}: {saved}, version {item['version']}")
            for effect in item.get("side_effects", ()):
                print(f"  {effect}")
        else:
            unchanged += 1
    if unchanged:
        print(f"{plural(unchanged, 'template')} unchanged.")


def _report_preview(items: list[dict[str, Any]], args: argparse.Namespace) -> None:
    for item in items:
        template = f"{item['kind']}/{item['name']}"
        if args.json:
            print_json(item)
        elif item["skipped"]:
            print(f"{template}: would be skipped. {item['skipped']}")
        elif item["changed"]:
            print(f"{template}: would be {'saved as a draft' if args.draft else 'published'}")
            for line in (*item["side_effects"], *item["diff"]):
                print(f"  {line}")
    if refused := [f"{item['kind']}/{item['name']}" for item in items if item["refused"]]:
        raise InputError(
            f"The import would be refused, since it replaces later work in {', '.join(refused)}. "
            f"Start from a new export, or add --force."
        )
    if not args.json:
        changed = plural(sum(item["changed"] for item in items), "template")
        print(f"{changed} would change. Nothing was imported.")
