import re
from pathlib import Path

import pytest

from promptlab.core.kinds import get_kind
from promptlab.core.library import builtin_library
from promptlab.task_templates.checks import check, with_draft
from promptlab.task_templates.impact import detected_type
from tests.task_templates.texts import GATE, SQL_MIGRATION, line_with

ALIASES = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12)
)


def report(text, kind="task", name="sql_migration"):
    return check(get_kind(kind), name, text, builtin_library())


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("cues:", "cue:", "Did you mean 'cues'?"),
        ("examples:", "version: 2\nexamples:", "already on line 2"),
        ("version: 1", "version: one", "Write a whole number"),
        ("version: 1", "version:\u00a01", "no-break"),
        ("task_type:", "```yaml\ntask_type:", "Markdown fence"),
        ("  keywords:", "\tkeywords:", "Replace the tabs"),
        ("  keywords: [migration]", "  keywords: [migration", "Close the bracket"),
        ("  keywords: [migration]", "  patterns: ['(unclosed']", "not a valid pattern"),
        ("  keywords: [migration]", "  patterns: ['(a|aa)+$']", "takes too long"),
        ("task_type: sql_migration", "task_type: debugging", "Write 'sql_migration' here"),
    ],
)
def test_a_fault_names_its_line_and_how_to_mend_it(old, new, advice):
    text = SQL_MIGRATION.replace(old, new)
    [fault] = report(text).faults
    assert fault.line == line_with(text, new.split("\n")[0])
    assert advice in fault.message


@pytest.mark.parametrize(
    ("new", "advice"), [("{{ comand }}", "Did you mean 'command'?"), ("{{ 1 + 1 }}", "Only var")]
)
def test_a_fault_in_template_text_names_the_line_within_it(new, advice):
    text = GATE.replace("{{ command }}", new)
    [fault] = report(text, "gate", "test").faults
    assert fault.line == line_with(text, new)
    assert advice in fault.message


def test_a_missing_variable_is_named():
    assert (
        "Add {{ failures }}"
        in report(GATE.replace("failures", "tool"), "gate", "test").faults[0].message
    )


@pytest.mark.parametrize(
    ("text", "advice"),
    [(ALIASES, "Aliases expand"), ("#" * 300_000, "limit is 256,000")],
    ids=["aliases", "size"],
)
def test_what_would_exhaust_the_server_is_refused(text, advice):
    assert advice in report(text).faults[0].message


def test_a_failing_example_is_told_apart_from_a_fault():
    text = SQL_MIGRATION.replace("contains: rollback", "not_contains: rollback")
    found = report(text)
    assert (found.faults, found.examples) == ([], 1)
    assert [problem.line for problem in found.failed_examples] == [line_with(text, "not_contains")]


@pytest.mark.parametrize("page", ["guides/templates.md", "reference/enhancing.md"])
def test_the_docs_new_type_is_valid_and_takes_no_essay_for_sql(page):
    manual = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    text = re.search(r"^task_type: sql_migration\n.*?(?=```)", manual, re.S | re.M)[0]
    library = with_draft(builtin_library(), get_kind("task"), "sql_migration", text)
    assert report(text).findings == []
    for prompt in (
        "an essay about migration in Europe",
        "Explain bird migration",
        "Write a migration story for children",
        "Write a migration guide from Vue 2 to Vue 3",
    ):
        assert detected_type(get_kind("task"), library, prompt) != "sql_migration"


def with_constraint(line):
    return report(f"# 数据库 😀\n{SQL_MIGRATION}constraints:\n  - {line}\n")


@pytest.mark.parametrize(
    "line",
    ["Link the fix to ticket #123", "Tell #general first.", "text: Use colour #fff", "closes #12"],
)
def test_text_that_yaml_cuts_at_a_hash_is_not_called_valid(line):
    [problem] = with_constraint(line).problems
    assert (problem.line, "in quotes" in problem.message) == (12, True)


@pytest.mark.parametrize(
    ("line", "doubts"),
    [
        ('"Link ticket #123"', 0),
        ("Write C# and F#", 0),
        ("Be brief  #ours", 0),
        ("Be brief. # ours", 0),
        ("Start headings with # signs", 1),
        ("Link the fix to ticket  #123", 1),
        ("Link the fix to ticket\n    #123", 1),
        ("text: Be brief\n    #when: [index]", 0),
    ],
)
def test_a_comment_blocks_nothing(line, doubts):
    found = with_constraint(line)
    assert (found.problems, len(found.doubts)) == ([], doubts)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("Important: add a test.", "in quotes"),
        ("Test: add one", "in quotes"),
        ("Do this first:", "in quotes"),
        ("text: Important: add a test.", "in quotes"),
        ("{text: Be brief, and kind}", "in quotes"),
        ("#123 is the ticket", "in quotes"),
        ("txet: Be brief.", "Did you mean 'text'?"),
        ("when: [index]", "Add 'text:'"),
    ],
)
def test_a_sentence_that_yaml_misreads_gets_advice_that_mends_it(line, advice):
    [problem] = with_constraint(line).faults
    assert advice in problem.message
