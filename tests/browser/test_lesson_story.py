import sys

from playwright.sync_api import expect

from tests.agents.gates.projects import PYTHON, Sandbox
from tests.server import wait_for

LESSON = "Remove every import that your change leaves unused."
# It leaves an import unused, unless its prompt says not to or a gate sends it back.
AGENT = f"""\
import os, pathlib, sys
prompt = sys.stdin.read()
careful = {LESSON!r} in prompt or "F401" in prompt
code = f"TASK = {{os.environ['PROMPTLAB_TASK_ID']!r}}\\n"
pathlib.Path("login.py").write_text(code if careful else "import os\\n" + code)
print("The login bug is fixed in login.py.")
"""


def test_a_failure_that_keeps_coming_back_becomes_a_lesson_and_the_next_task_passes(
    tmp_path, home, server, page, assert_accessible
):
    (home / "coder.py").write_text(AGENT)
    lint = f"'{sys.executable} -m ruff check --isolated --no-cache --select F .'"
    box = Sandbox(
        tmp_path, {"promptlab.yaml": f"gates:\n  checks:\n    - {{type: lint, command: {lint}}}\n"}
    )

    def do_task(task_id):
        agent = ["--agent-command", f"{PYTHON} {home / 'coder.py'}"]
        done = box.run("drive", "fix the login bug", "--enhance", "--task-id", task_id, *agent)
        assert done.returncode == 0, done.stderr
        wait_for(
            lambda: any(
                row["task_id"] == task_id and row["passed"]
                for row in server.api("/gate-runs")["items"]
            )
        )

    for number in (1, 2, 3):
        do_task(f"before-{number}")
    wait_for(lambda: server.api("/lessons")["count"])

    page.get_by_role("link", name="Overview").click()
    page.get_by_role("link", name=LESSON).click()
    expect(page.locator(".page-head")).to_contain_text("for the debugging template")
    expect(page.locator(".attention li")).to_contain_text(["F401"] * 3)
    assert_accessible(page)
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("status").first).to_contain_text("Published as version 2")

    do_task("after")
    page.get_by_role("link", name="Tasks").click()
    page.locator("a[href$='/tasks/after']").click()
    expect(page.locator("main")).to_contain_text(LESSON)

    page.get_by_role("link", name="Scoreboard").click()
    expect(page.get_by_role("row", name="debugging version 1")).to_contain_text("0–56%, of 3")
    expect(page.get_by_role("row", name="debugging version 2")).to_contain_text("21–100%, of 1")

    wait_for(lambda: server.api("/lessons/1")["observed"]["after"]["sample"])
    page.get_by_role("link", name="Lessons").click()
    expect(page.locator("article dd")).to_contain_text(["3 of 3 runs", "0 of 1 runs"])
    assert_accessible(page)

    # A wording that comes back after the sign-in form does not replace one made meanwhile.
    page.goto("/lessons/1/")
    page.get_by_label("The lesson").fill("Leave no import unused.")
    page.context.clear_cookies(name="promptlab_session")
    page.get_by_role("button", name="Save the new wording").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    server.api("/lessons/1/reword", {"text": "Delete unused imports."})
    page.goto(server.login_link())
    page.goto("/lessons/1/")
    page.get_by_role("button", name="Save the new wording").click()
    expect(page.locator(".notice.bad")).to_contain_text("It now says: Delete unused imports.")
    expect(page.get_by_label("The lesson")).to_have_value("Leave no import unused.")
