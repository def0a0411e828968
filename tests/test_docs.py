"""The manual names what the product has, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from docs import generate
from promptlab import cli
from promptlab.core.schemas.key_reference import keys_of
from promptlab.core.settings import Settings, resolve
from promptlab.site.api import api

CHECKOUT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in (CHECKOUT / "README.md", *CHECKOUT.glob("docs/**/*.md"))
}
SET_FOR_OUR_OWN_PROCESSES = {"PROMPTLAB_DRIVE", "PROMPTLAB_GATE_ROOT"}
GENERATED = generate.pages()
MANUAL = "\n".join(PAGES.values())


def anchors(text):
    return {
        re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        for title in re.findall(r"^#+ (.+)", text, re.M)
    }


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: f"{page.parent.name}/{page.name}")
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", PAGES[page]):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(PAGES[target]), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[CHECKOUT / "README.md"]
    assert [
        page.name
        for page in CHECKOUT.glob("docs/**/*.md")
        if f"({page.relative_to(CHECKOUT)}" not in readme
    ] == []


def test_every_api_route_is_described():
    def plain(text):
        return re.sub(r"\{\w+\}", "{}", text)

    manual = plain(MANUAL)
    assert [
        route for route in api.get_openapi_schema()["paths"] if plain(route) not in manual
    ] == []


@pytest.mark.parametrize("page", GENERATED, ids=lambda page: page.name)
def test_a_generated_page_is_up_to_date(page):
    assert PAGES[page] == GENERATED[page], "Run `make docs`."


def test_every_setting_has_a_meaning():
    keys = [key for key in keys_of(Settings) if key.parent]
    assert [key.name for key in keys if not key.meaning] == [], "Put a string under the field."


@pytest.mark.parametrize("name", cli.command_modules())
def test_a_summary_is_a_whole_sentence(name):
    assert cli.summary(name).endswith(".")


def test_the_example_configuration_is_valid():
    example = re.search(
        r"```yaml\n(.*?)```", PAGES[CHECKOUT / "docs/reference/configuration.md"], re.S
    )[1]
    assert [check.type for check in resolve(example).gates.checks] == ["lint", "test"]


def test_every_environment_variable_is_described():
    source = "".join(
        file.read_text(encoding="utf-8") for file in CHECKOUT.glob("promptlab/**/*.py")
    )
    variables = set(re.findall(r"\bPROMPTLAB_[A-Z_]+", source)) - SET_FOR_OUR_OWN_PROCESSES
    assert "PROMPTLAB_HOME" in variables
    assert [name for name in variables if name not in MANUAL] == []


@pytest.mark.slow
def test_the_template_in_the_guide_does_what_the_guide_says(cli, tmp_path):
    guide = PAGES[CHECKOUT / "docs/guides/templates.md"]
    template = tmp_path / "sql_migration.yaml"
    template.write_text(re.search(r"```yaml\n(.*?)```", guide, re.S)[1])

    assert cli("templates", "import", str(template)).returncode == 0

    enhanced = cli("enhance", "Write a database migration that drops a column").stdout
    assert "then its rollback" in enhanced
