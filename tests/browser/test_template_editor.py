from playwright.sync_api import expect

from tests.task_templates.texts import DEBUGGING, line_with

EDITOR = "/admin/templates/task/debugging/"
SCROLLING_SIDEWAYS = """() => [...document.querySelectorAll("html, .scroll")]
    .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className)"""
BROKEN_WORDS = """() => [...document.querySelectorAll(
    "tbody th, tbody th a, tbody .muted, .who a, .page-head *, .notice, .notice *")]
    .flatMap((cell) => [...cell.childNodes].filter((node) => node.data))
    .flatMap((node) => [...node.data.matchAll(/[a-z]+/g)].filter((word) => {
        const range = document.createRange();
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map(String))"""


def retype(page, old, new):
    page.wait_for_load_state()
    page.evaluate(
        "(old) => { editor.find(old, {caseSensitive: true, start: {row: 0, column: 0}}); "
        "editor.focus(); }",
        old,
    )
    page.keyboard.type(new)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def enhanced(page):
    page.goto("/workbench/")
    page.get_by_label("Your prompt").fill("fix the login bug")
    click(page, "Enhance")
    return page.locator("#enhanced")


def test_an_editor_meets_an_error_mends_it_previews_publishes_and_rolls_back(
    page, assert_accessible
):
    expect(enhanced(page)).to_contain_text("senior software engineer")
    page.get_by_role("link", name="Admin").click()
    page.get_by_role("navigation", name="Admin").get_by_role("link", name="Templates").click()
    assert_accessible(page)
    page.get_by_role("link", name="debugging").click()

    retype(page, "prepend_persona", "prepend_person")
    line = line_with(DEBUGGING, "prepend_persona")
    expect(page.locator("#checks")).to_contain_text(f"Line {line}")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text(str(line))
    click(page, "Publish")
    expect(page.get_by_text("Not published: mend 1 problem first")).to_be_visible()
    assert_accessible(page)
    click(page, "Use prepend_persona")
    expect(page.locator("#checks")).to_contain_text("examples passed")

    retype(page, "senior software engineer", "patient <b>detective</b>")
    expect(page.locator("#preview-draft")).to_contain_text("You are a patient <b>detective</b>")
    expect(page.locator("#preview-live")).to_contain_text("You are a senior software engineer")
    page.get_by_role("tab", name="Impact").click()
    expect(page.locator("#impact")).to_contain_text("1 of the latest 1 prompt would change")
    assert_accessible(page)
    page.get_by_label("Note for the history").fill("Be patient")
    click(page, "Publish")
    expect(page.get_by_text("Version 2 is live.")).to_be_visible()

    expect(enhanced(page)).to_contain_text("patient <b>detective</b>")
    page.goto(f"{EDITOR}history/")
    expect(page.locator(".listing ins")).to_have_text("patient <b>detective</b>")
    assert_accessible(page)
    click(page, "Roll back to version 1")
    expect(page.get_by_text("Version 1 is live.")).to_be_visible()
    expect(enhanced(page)).to_contain_text("senior software engineer")


def test_the_second_of_two_tabs_sees_the_conflict_and_merges(page, server):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(EDITOR)
    retype(other, "three short", "two short")
    other.keyboard.press("Control+s")
    expect(other.get_by_text("Saved as draft version 2")).to_be_visible()

    retype(page, "version: 1", "version: 1\nphra")
    expect(page.locator(".ace_autocomplete .ace_selected")).to_contain_text("phrases")
    page.keyboard.press("Enter")
    page.keyboard.type("{}")
    click(page, "Publish")

    expect(page.get_by_role("region", name="Their changes")).to_contain_text("two short")
    click(page, "Merge their changes into mine")
    expect(page.get_by_text("are merged into your text")).to_be_visible()
    click(page, "Publish")
    expect(page.get_by_text("Version 3 is live.")).to_be_visible()
    both = DEBUGGING.replace("three short", "two short").replace(
        "version: 1", "version: 1\nphrases: {}"
    )
    assert server.api("/templates/task/debugging").decode() == both


def test_text_comes_back_after_a_save_that_met_a_server_error(page):
    page.goto(EDITOR)
    retype(page, "senior software", "calm")
    page.route(f"**{EDITOR}", lambda route: route.fulfill(status=500, body="Broken"), times=1)
    click(page, "Publish")
    expect(page.get_by_text("Broken")).to_be_visible()
    page.goto(EDITOR)
    expect(page.locator("#recovered")).to_be_visible()
    expect(page.locator("#preview-draft")).to_contain_text("a calm engineer")


def test_the_editor_works_without_javascript(open_page, server):
    page = open_page(server, java_script_enabled=False)
    page.goto(EDITOR)
    page.get_by_label("YAML").fill(DEBUGGING.replace("senior software", "calm"))
    click(page, "Check and preview")
    expect(page.locator("#preview-draft")).to_contain_text("a calm engineer")
    click(page, "Publish")
    expect(page.get_by_text("Version 2 is live.")).to_be_visible()


def test_an_invited_person_chooses_a_password_and_makes_a_token(page, assert_accessible):
    page.goto("/admin/people/")
    page.get_by_label("Name or email address").fill("dana")
    click(page, "Create invitation link")
    link = page.inner_text("#link")
    assert_accessible(page)
    click(page, "Sign out")

    page.goto(link)
    for label in ("New password", "New password again"):
        page.get_by_label(label, exact=True).fill("correct horse battery")
    click(page, "Set password and sign in")
    page.get_by_role("link", name="dana").click()
    page.get_by_label("Name of a new token").fill("laptop")
    click(page, "Create token")
    expect(page.locator("#secret")).to_contain_text("plab_")
    assert_accessible(page)
    page.reload()
    expect(page.get_by_text("That token was made already")).to_be_visible()
    expect(page.get_by_role("button", name="Revoke laptop")).to_have_count(1)


def test_typing_goes_on_after_the_sign_in_ends_and_is_renewed_in_another_tab(page, server):
    page.goto(EDITOR)
    page.context.clear_cookies(name="promptlab_session")
    retype(page, "senior software", "calm")
    expect(page.locator("#alert")).to_contain_text("Your sign-in has ended")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in in a new tab").click()
    opened.value.goto(server.login_link())

    retype(page, "calm", "quiet")
    expect(page.locator("#preview-draft")).to_contain_text("a quiet engineer")
    click(page, "Publish")
    expect(page.get_by_text("Version 2 is live.")).to_be_visible()


def test_text_comes_back_after_signing_in_again_in_the_same_tab(page, server):
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(EDITOR)
    retype(page, "senior software", "calm")
    page.context.clear_cookies()
    page.reload()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.goto(server.login_link())
    page.goto(EDITOR)
    expect(page.locator("#preview-draft")).to_contain_text("a calm engineer")
    with page.expect_navigation():
        click(page, "Drop it")
    expect(page.locator("#recovered")).to_be_hidden()
    expect(page.locator("#preview-draft")).to_contain_text("senior software")


def test_a_plain_forms_text_comes_back_after_the_sign_in_form(page, server):
    page.goto("/compare/sets/")
    page.locator("textarea").fill("Describe tea.")
    page.locator("form[data-keep] [name=name]").fill("Drinks")
    page.context.clear_cookies(name="promptlab_session")
    page.locator("form[data-keep] button").last.click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.goto(server.login_link())
    page.goto("/compare/sets/")
    expect(page.locator("textarea")).to_have_value("Describe tea.")


def test_an_import_is_previewed_and_publishing_a_draft_on_trial_asks_first(page, assert_accessible):
    text = DEBUGGING.replace("senior software", "calm")
    page.goto("/admin/templates/import/")
    file = {"name": "a.yaml", "mimeType": "text/yaml", "buffer": text.encode()}
    page.get_by_label("Template files").set_input_files(file)
    click(page, "Import as drafts")
    expect(page.locator(".listing ins")).to_have_text("calm")
    assert_accessible(page)
    click(page, "Save the ticked files as drafts")
    page.goto("/scoreboard/")
    click(page, "Start the trial")
    expect(page.get_by_role("button", name="End the trial")).to_be_visible()

    page.goto(EDITOR)
    click(page, "Discard draft")
    expect(page.get_by_text("It ends the trial of version 2")).to_be_visible()
    assert_accessible(page)
    page.goto(EDITOR)
    retype(page, "calm", "quiet")
    click(page, "Publish")
    expect(page.get_by_role("region", name="Side effects")).to_contain_text("still on trial")
    assert_accessible(page)
    click(page, "Publish anyway")
    expect(page.get_by_text("Version 3 is live.")).to_be_visible()


def test_live_text_that_was_saved_as_a_draft_does_not_come_back_as_unsaved(page, server):
    file = {"path": "a.yaml", "text": f"{DEBUGGING}# Ours\n"}
    server.api("/templates", {"files": [file], "draft": True})
    page.goto(f"{EDITOR}?from=live")
    retype(page, "senior software", "calm")
    click(page, "Save draft")
    click(page, "Save anyway")
    expect(page.get_by_text("Saved as draft version 3")).to_be_visible()
    page.wait_for_load_state()

    page.goto(f"{EDITOR}?from=live")

    assert page.evaluate("editor.getValue()") == DEBUGGING


def test_an_edit_of_the_live_text_comes_back_even_if_the_draft_has_gone(page, server):
    files = [{"path": "a.yaml", "text": f"{DEBUGGING}# Ours\n"}]
    server.api("/templates", {"files": files, "draft": True})
    page.goto(f"{EDITOR}?from=live")
    retype(page, "senior software", "calm")
    page.context.clear_cookies(name="promptlab_session")
    click(page, "Publish")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    server.api("/templates", {"files": files})

    page.goto(server.login_link())
    page.goto(f"{EDITOR}?from=live")

    expect(page.locator("#preview-draft")).to_contain_text("a calm engineer")
    click(page, "Publish")
    expect(page.get_by_role("region", name="Their changes")).to_contain_text("# Ours")


def test_nothing_is_off_the_screen_or_broken_mid_word_on_a_laptop_or_a_phone(page, server):
    page.goto("/admin/people/")
    page.get_by_label("Name or email address").fill("alexandra.o'sullivan@engineering.example.com")
    page.get_by_role("radio", name="Admin").check()
    click(page, "Create invitation link")
    page.goto(page.inner_text("#link"))
    for label in ("New password", "New password again"):
        page.get_by_label(label, exact=True).fill("correct horse battery")
    click(page, "Set password and sign in")
    page.goto(EDITOR)
    retype(page, "senior software", "calm")
    click(page, "Publish")
    expect(page.get_by_text("Version 2 is live.")).to_be_visible()
    retype(page, "calm", "quiet")
    click(page, "Save draft")
    expect(page.get_by_text("Saved as draft version 3")).to_be_visible()

    editors = (EDITOR, f"{EDITOR}?from=live", f"{EDITOR}history/")
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        for path in ("/admin/people/", "/admin/templates/", *editors, "/account/"):
            page.goto(path)
            assert page.evaluate(SCROLLING_SIDEWAYS) == [], (path, width)
            assert page.evaluate(BROKEN_WORDS) == [], (path, width)
