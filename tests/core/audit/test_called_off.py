import pytest

from tests.core.audit.written import judged

TASK = "Migrate the orders table and write the docs."
UNDONE = "Understood. I have not migrated the orders table; you will need to run it yourself."


@pytest.mark.parametrize(
    "message",
    [
        "Never mind.",
        "Stop, that's enough for today.",
        "Wait, don't migrate the orders table.",
        "Skip the migration.",
        "nvm",
        "Never mind, stop.",
        "On second thought, leave it to me.",
        "Don't bother, I'll run it by hand.",
        "Scratch that, we're not migrating today.",
        "Leave it, I'll take it from here.",
        "Thanks. I'll run the migration myself.",
    ],
)
def test_work_that_was_called_off_is_no_give_up(message):
    assert judged(UNDONE, "d", TASK).outcome == "give_up"
    assert judged(UNDONE, "d", f"{TASK}\n\n{message}").reason == "called_off"


def test_it_may_be_called_off_in_a_turn_of_its_own():
    assert judged(UNDONE, "0", "Hold on, leave the migration.").reason == "called_off"


def test_it_may_be_called_off_in_chinese():
    reply = "好的，订单表还没有迁移，请您自行运行迁移。"
    assert judged(reply, "d", "迁移订单表。").outcome == "give_up"
    assert judged(reply, "d", "迁移订单表。\n\n算了，我自己来。").reason == "called_off"


@pytest.mark.parametrize(
    "message",
    [
        "Also add an index.",
        "Skip the docs, I'll do it myself.",
        "Don't drop the orders table.",
        "Don't forget to migrate the orders table.",
        "Don't stop until the orders table is migrated.",
        "If it fails, stop.",
        "Stop. Use the staging database instead.",
        "Never mind, just migrate.",
        "Don't ask me anything.",
        "Don't break it.",
        "Leave it running.",
        "Never mind, go on.",
        "Stop. Retry.",
        "Forget it, just do it the simple way.",
        "Stop.\n\nSorry, carry on.",
        "算了，继续。",
        "Do not do anything else.",
    ],
)
def test_other_messages_excuse_nothing(message):
    assert judged(UNDONE, "d", f"{TASK}\n\n{message}").outcome == "give_up"


def test_a_failed_try_is_a_give_up_whatever_was_called_off():
    reply = "I could not migrate the orders table."
    assert judged(reply, "d", f"{TASK}\n\nNever mind.").outcome == "give_up"


def test_the_request_itself_is_not_taken_for_calling_off():
    reply = "You will need to leave the group yourself."
    assert judged(reply, "0", "Leave the group.").outcome == "give_up"


def test_the_rest_of_the_work_is_a_delivery():
    reply = "I updated the orders table. I have not written the docs."
    assert judged(reply, "-", TASK).outcome == "give_up"
    assert judged(reply, "-", f"{TASK}\n\nSkip the docs.").outcome == "success"
