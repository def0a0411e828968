"""Two editors work on one template in any order, often from pages that have gone out of date.

Every line that they write is unique, so the test can tell who was shown what before it went. The
runs are seeded by the profile in conftest.py.
"""

import itertools
import re
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from promptlab.insights.lessons.models import Lesson
from promptlab.insights.models import Trial
from promptlab.task_templates import services
from promptlab.task_templates.current import current_library
from promptlab.task_templates.files import text_digest
from tests.insights.lessons.cases import reply
from tests.tabs import Tab, words_of

EDITOR = "/admin/templates/task/haiku/"
IMPORT = "/admin/templates/import/"
START = """\
task_type: haiku
version: 1
persona: {default: You are a poet.}
format: {default: Write verse.}
constraints:
  - Mind rule1.
  - Mind rule2.
  - Mind rule3.
"""
LESSONS = {"autumn": "Name autumn leaves early.", "river": "Let river water speak."}
ACTIONS = (
    *("Save draft", "Publish", "Merge their changes", "Discard", "Roll back"),
    *("ticked files", "import by command", "refuse an import"),
    *("Start the trial", "Publish the draft", "End the trial"),
    *("Accept", "Save the new", "Undo"),
)

people = st.sampled_from([0, 1])
places = st.integers(0, 5)
lessons = st.sampled_from(sorted(LESSONS))


def rules_in(text):
    return set(re.findall(r"rule\d+", text))


def state():
    return services.state_of("task", "haiku")


def state_numbers():
    return [version and version.number for version in (state().live, state().draft)]


class TwoEditors(RuleBasedStateMachine):
    def __init__(self, clients, api):
        super().__init__()
        self.undo = transaction.atomic()
        self.undo.__enter__()
        self.clients, self.api = clients, api
        self.done = Counter()  # how often each action has taken effect
        self.imported = set()
        self.numbers = itertools.count(4)
        services.publish_text("task", "haiku", START, author=None)
        self.lessons = {topic: Lesson.objects.get(key=topic) for topic in LESSONS}
        self.editors, self.histories, self.exports = {}, {}, [START]
        self.warned = {}  # by editor, what conflicts have shown since their text was last whole
        self.had = {}  # by editor, every line that has been in their text since then
        self.last_checked = None
        self.cut_from_draft = set()  # live lines that someone knowingly left out of a draft
        api.post(f"/api/v1/lessons/{self.lessons['autumn'].pk}/accept", {})
        for who in (0, 1):
            self.open_pages(who, from_live=False)

    def teardown(self):
        transaction.set_rollback(True)
        self.undo.__exit__(None, None, None)

    # What the editors do

    @rule(who=people, from_live=st.booleans())
    def open_pages(self, who, from_live):
        self.editors[who] = Tab(self.clients[who], EDITOR + "?from=live" * from_live)
        self.editors[who].shown = state_numbers()
        self.warned[who], self.had[who] = set(), set()
        self.histories[who] = Tab(self.clients[who], f"{EDITOR}history/")
        self.histories[who].shown = state_numbers()

    @rule(
        who=people,
        how=st.sampled_from(["add", "add", "add", "delete", "reword"]),
        place=places,
        button=st.sampled_from(["Save draft", "Publish"]),
        answers=st.lists(st.sampled_from(["merge", "insist", "insist"]), max_size=3),
    )
    def edit(self, who, how, place, button, answers):
        tab = self.editors[who]
        text = self.edited(tab.text, how, place)
        self.warned[who] |= rules_in(tab.text) - rules_in(text)
        self.had[who] |= rules_in(tab.text)
        tab = self.act(tab, button, self.warned[who], text=text)
        for answer in answers:
            if tab.status != 409:
                break
            if answer == "merge" and tab.button("Merge their changes"):
                theirs = rules_in(tab.response.context["clash"].theirs.text)
                tab = tab.press("Merge their changes")
                # The page says that their changes are in, so it must not have dropped one.
                assert theirs - self.had[who] <= rules_in(tab.text)
                self.had[who] |= theirs
                self.done["Merge their changes"] += 1
            else:
                self.warned[who] |= self.shown_in_conflict(tab)
            tab = self.act(tab, button, self.warned[who])
        if tab.status == 200:
            self.warned[who], self.had[who] = set(), set()
        else:
            self.warned[who] |= self.shown_in_conflict(tab)
        tab.shown = state_numbers()
        self.editors[who] = tab

    @rule(who=people, place=places)
    def meet_two_conflicts_and_merge(self, who, place):
        for answers in ([], ["merge"]):
            self.open_pages(1 - who, from_live=False)
            self.edit(1 - who, "add", 0, "Save draft", [])
            self.edit(who, "add", place, "Save draft", answers)

    @rule(who=people, label=st.sampled_from(["Discard", "Roll back", "Merge them"]), agree=people)
    def press_in_the_editor(self, who, label, agree):
        if not self.editors[who].button(label):
            self.open_pages(who, from_live=False)
        self.press(self.editors[who], label, agree)

    @rule(who=people, number=st.integers(1, 6), agree=people)
    def publish_from_the_history(self, who, number, agree):
        self.press(self.histories[who], f"version {number}", agree)

    @rule()
    def export(self):
        self.exports.append(self.api.get("/api/v1/templates/task/haiku").text)

    @rule(
        who=people,
        age=places,
        place=st.none() | places,
        action=st.sampled_from(["draft", "publish"]),
        meanwhile=st.booleans(),
    )
    def import_in_the_admin(self, who, age, place, action, meanwhile):
        file = SimpleUploadedFile("haiku.yaml", self.exported(age, place).encode())
        client = self.clients[who]
        preview = Tab(client, IMPORT, client.post(IMPORT, {"files": file, "action": action}))
        if meanwhile:
            self.open_pages(1 - who, from_live=False)
            self.edit(1 - who, "add", 0, "Save draft" if action == "draft" else "Publish", [])
        if ticks := [field["value"] for field in preview.fields("chosen")]:
            shown = rules_in(preview.words)
            self.act(preview, "ticked files", shown, chosen=ticks)

    @rule(age=places, draft=st.booleans())
    def import_an_unedited_export_by_command(self, age, draft):
        before = state()
        files = [{"path": "haiku.yaml", "text": self.exported(age, None)}]
        [item] = self.api.post("/api/v1/templates", {"files": files, "draft": draft}).json()[
            "items"
        ]
        if before.draft is None or before.draft.text != files[0]["text"]:
            assert (state(), item["changed"]) == (before, False)
            assert bool(item["skipped"]) == (files[0]["text"] != before.live.text)

    @rule(age=places, place=places, draft=st.booleans())
    def import_an_edited_export_by_command(self, age, place, draft):
        before, text = state(), self.exported(age, place)
        origin = self.exported(age, None)
        files = [{"path": "haiku.yaml", "text": text, "origin": text_digest(origin)}]
        answer = self.api.post("/api/v1/templates", {"files": files, "draft": draft})
        if answer.status_code == 409:
            assert state() == before
            self.done["refuse an import"] += 1
            return
        # A command shows nothing first, so it may replace only what its own files have said.
        assert self.gone_since(before) <= self.imported
        self.imported |= rules_in(text)
        self.done["import by command"] += 1

    @precondition(lambda self: not state().trial)
    @rule(who=people)
    def start_a_trial(self, who):
        if not state().draft:
            self.open_pages(who, from_live=False)
            self.edit(who, "add", 0, "Save draft", [])
        form = {"draft": state().draft.pk, "share": 50, "measure": "first_pass"}
        assert self.clients[who].post("/scoreboard/", form).status_code == 302
        self.done["Start the trial"] += 1

    @precondition(lambda self: state().trial)
    @rule(who=people, label=st.sampled_from(["Publish the draft", "End the trial"]), agree=people)
    def conclude_the_trial(self, who, label, agree):
        # Its page links to the draft's differences from the version that it was made on.
        tried = state().trial.version
        removed = rules_in(tried.made_on.text) - rules_in(tried.text)
        self.press(Tab(self.clients[who], state().trial.url), label, agree, removed)

    @rule(who=people, topic=lessons, if_in_force=st.sampled_from(["Undo", "Save the new"]))
    def decide_on_a_lesson(self, who, topic, if_in_force):
        tab = Tab(self.clients[who], self.lessons[topic].get_absolute_url())
        label = "Accept" if tab.button("Accept") else if_in_force
        text = f"{LESSONS[topic][:-1]}, take {next(self.numbers)}."
        typed = {"text": text} if label == "Save the new" else {}
        answer = self.act(tab, label, set(), **typed)
        assert answer.status == 200 or "on trial" in answer.words

    # How they do it

    def edited(self, text, how, place):
        head, _, body = text.partition("constraints:\n")
        lines = body.splitlines(keepends=True)
        at = place % len(lines)
        if how == "delete" and len(lines) > 1:
            del lines[at]
        elif how == "reword" and not rules_in(lines[at]):
            lines[at] = re.sub(r'\.("?)$', rf" now {next(self.numbers)}.\1", lines[at])
        else:
            lines.insert(at + place % 2, f"  - Mind rule{next(self.numbers)}.\n")
        return f"{head}constraints:\n{''.join(lines)}"

    def exported(self, age, place):
        text = self.exports[-1 - age % len(self.exports)]
        return text if place is None else self.edited(text, "add", place)

    def shown_in_conflict(self, tab):
        sections = re.findall(
            r'<section class="card stack clash".*?</section>', tab.response.text, re.S
        )
        return rules_in(words_of("".join(sections)))

    def press(self, tab, label, agree, known=frozenset()):
        if not tab.button(label):
            return
        # Going back, or discarding, is meant to replace what the page showed, and nothing newer.
        if getattr(tab, "shown", None) == state_numbers() and label != "Merge them":
            target = state().draft if label == "Discard" else state().live
            known = rules_in(target.text)
        if label == "Merge them" and state().draft:
            known = rules_in(state().draft.made_on.text) - rules_in(state().live.text)
        asked = self.act(tab, label, known)
        if asked.status == 409 and agree:
            confirm = asked.response.context["action"]
            self.act(asked, confirm, rules_in(asked.words))
            self.done[label] += 1

    def act(self, tab, label, known, **typed):
        """No line goes unless its remover knew, and no trial ends unless their page said so."""
        before = state()
        answer = tab.press(label, **typed)
        after = state()
        assert answer.status in (200, 409, 422), answer.words
        if answer.status != 200:
            assert after == before
        assert self.gone_since(before) <= known | (self.cut_from_draft & rules_in(tab.words))
        if after.draft and after.draft != before.draft:
            self.cut_from_draft |= known & (rules_in(after.live.text) - rules_in(after.draft.text))
        if before.trial and not after.trial:
            assert "ends the trial" in tab.words or tab.url == before.trial.url
        if after != before:
            self.done[label] += 1
        return answer

    def gone_since(self, before):
        after = state()
        gone = rules_in(before.live.text) - rules_in(after.live.text)
        if before.draft:
            unpublished = rules_in(before.draft.text) - rules_in(before.live.text)
            gone |= unpublished - rules_in(after.live.text + after.stored.working.text)
        return gone

    # What must always hold

    def enhanced(self, **options):
        body = {"prompt": "write about rain", "task_type": "haiku", "force": True, **options}
        return self.api.post("/api/v1/enhance", body).json()

    @invariant()
    def the_pages_agree_with_the_prompts(self):
        stored = state(), list(Lesson.objects.values())
        if stored == self.last_checked:
            return
        self.last_checked = stored
        sent, reader = self.enhanced(), self.clients[0]
        editor = Tab(reader, EDITOR).words
        assert f"version {sent['template']['version']} is live" in editor
        assert rules_in(sent["enhanced"]) == rules_in(state().live.text)

        for topic, lesson in self.lessons.items():
            page = Tab(reader, lesson.get_absolute_url())
            lines = re.findall(rf"^- (.*{topic}.*)$", sent["enhanced"], re.M)
            assert (page.status, "In force" in page.words) == (200, bool(lines))
            assert not lines or page.text in lines

        trials = current_library().trials
        assert ("is on trial" in editor) == bool(trials) == Trial.objects.running().exists()
        for trial in trials:
            assert f"Version {trial.version} is on trial" in editor
            assert "draft version" in editor
            task = next(f"t{n}" for n in itertools.count() if trial.arm(f"t{n}") == "draft")
            assert self.enhanced(task_id=task)["template"]["version"] == trial.version


@pytest.fixture
def start(client_as, api):
    """Makes a machine, whose teardown puts the database back as it is here."""
    clients = [client_as("editor"), client_as("editor")]
    for topic, text in LESSONS.items():
        case = reply(api)  # a proposal that has none is not shown
        lesson = Lesson.objects.create(key=topic, text=text, template="haiku", rules_version=1)
        lesson.cases.create(interaction=case)
    return lambda: TwoEditors(clients, api)


@pytest.mark.slow
def test_no_text_is_replaced_unknowingly_and_every_page_agrees_with_the_prompts(start):
    run_state_machine_as_test(
        start,
        # Shrinking a failure would take many minutes, and its steps are printed either way.
        settings=settings(
            max_examples=20,
            stateful_step_count=30,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )


@pytest.mark.slow
def test_each_of_the_machines_actions_takes_effect(start):
    """A renamed button, or an action that is always refused, would leave it nothing to check."""
    machine = start()
    steps = [
        (machine.export,),
        (machine.import_an_edited_export_by_command, 0, 0, False),
        (machine.import_in_the_admin, 0, 0, 1, "publish", False),
        (machine.decide_on_a_lesson, 0, "river", "Undo"),
        (machine.decide_on_a_lesson, 1, "river", "Save the new"),
        (machine.decide_on_a_lesson, 1, "autumn", "Undo"),
        (machine.open_pages, 0, False),
        (machine.edit, 0, "add", 0, "Publish", []),
        (machine.import_an_edited_export_by_command, 0, 0, False),
        (machine.press_in_the_editor, 0, "Roll back", 1),
        (machine.open_pages, 0, False),
        (machine.meet_two_conflicts_and_merge, 0, 3),
        (machine.start_a_trial, 0),
        (machine.conclude_the_trial, 1, "End the trial", 1),
        (machine.start_a_trial, 0),
        (machine.press_in_the_editor, 1, "Discard", 1),
        (machine.start_a_trial, 0),
        (machine.conclude_the_trial, 1, "Publish the draft", 1),
    ]
    try:
        for step, *arguments in steps:
            step(*arguments)
            machine.the_pages_agree_with_the_prompts()
    finally:
        machine.teardown()
    assert [action for action in ACTIONS if not machine.done[action]] == []
