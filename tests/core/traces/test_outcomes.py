"""What a file says of how a turn ended: a harness's reward, or the user's next message."""

import pytest

from promptlab.core.audit.complaints import complains
from tests.core.traces.samples import read


def turns(*prompts, **fields):
    messages = []
    for prompt in prompts:
        messages += [{"role": "user", "content": prompt}, {"role": "assistant", "content": "Done."}]
    return read({"messages": messages, **fields})


@pytest.mark.parametrize(
    ("fields", "verified"),
    [
        ({}, None),
        ({"resolved": False}, False),
        ({"resolved": 1}, True),
        ({"reward": 0.0}, False),
        ({"reward": 0.4}, None),
        ({"reward": {"style": 1}}, None),
        ({"verifier_result": {"rewards": {"reward": 1.0}}}, True),
        ({"target": False, "instance_id": "a-1"}, False),
        ({"target": False}, None),
    ],
)
def test_a_runs_outcome_goes_to_its_last_turn(fields, verified):
    assert [turn.verified for turn in turns("Fix a", "Fix b", **fields)] == [None, verified]


def test_a_complaint_reopens_the_turn_before_it():
    found = turns("Fix a", "It still fails.", "Thanks. Now fix b")
    assert [turn.reopened for turn in found] == [True, False, False]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("That’s not what I asked for", True),
        ("還是不行", True),
        ("The login fails with a 500. Fix it.", False),
        ("Run it again, and if it still fails, roll back.", False),
        ("Write a reply to this:\nYou forgot my order", False),
    ],
)
def test_only_words_that_point_back_are_a_complaint(message, expected):
    assert complains(message) is expected


def test_a_rows_id_is_the_one_that_the_first_release_gave_it():
    [row] = read({"prompt": "Hi", "response": "Hello", "verified": True})
    assert row.id == "row-2cda9eb52381eb396301b6722670c718"
