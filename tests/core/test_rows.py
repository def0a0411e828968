import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptlab.core.rows import json_rows


def summary(rows):
    return [(row.line, "error" if row.error else row.value) for row in rows]


def test_each_item_of_an_array_has_its_own_line():
    text = json.dumps([{"a": [1, 2]}, {"a": 3}], indent=2)
    assert summary(json_rows(text)) == [(2, {"a": [1, 2]}), (8, {"a": 3})]


def test_a_named_list_inside_an_object_is_unwrapped():
    text = '{"note": "items: [", "tags": [1],\n "Items": [\n{"a": 1},\n{"a": 2}]}'
    assert summary(json_rows(text, lists=["items"])) == [(3, {"a": 1}), (4, {"a": 2})]
    assert summary(json_rows(text)) == [(1, json.loads(text))]


@pytest.mark.parametrize(
    "bad",
    ['{"a": ', '{"a": "cut', "{'a': 2}", "2024 export", "[" * 100_000, "9" * 5000],
    ids=range(6),
)
def test_a_bad_json_line_is_named_and_the_rest_go_through(bad):
    assert summary(json_rows(f'{{"a": 1}}\n\n{bad}\n{{"a": 3}}\n')) == [
        (1, {"a": 1}),
        (3, "error"),
        (4, {"a": 3}),
    ]


def test_a_broken_item_of_an_indented_array_spares_the_others():
    rows = list(
        json_rows('[\n  {\n    "a": 1\n  },\n  {\n    "a": oops\n  },\n  {\n    "a": 3\n  },\n]')
    )
    assert summary(rows) == [(2, {"a": 1}), (5, "error"), (8, {"a": 3})]
    assert "line 6" in rows[1].error


def test_indented_objects_may_follow_one_another():
    assert summary(json_rows('{\n  "a": 1\n}\n{\n  "a": 2\n}\n')) == [(1, {"a": 1}), (4, {"a": 2})]


def test_a_unicode_line_separator_does_not_end_a_row():
    assert summary(json_rows('{"a": "x\u2028y"}\n{"a": 2}')) == [
        (1, {"a": "x\u2028y"}),
        (2, {"a": 2}),
    ]


@given(st.text(alphabet='{}[]",:;\n a1\\\x00'))
def test_any_text_gives_rows_in_order_and_never_a_crash(text):
    lines = [row.line for row in json_rows(text, lists=["a"])]
    assert lines == sorted(lines)
