import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptlab.core.secrets import mask, secrets_in

# Joined here so that no scanner takes this file for a leak.
BODY = "Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6uX9a"
PREFIXES = [
    "sk-",
    "sk-proj-",
    "sk-ant-api03-",
    "sk_live_",
    "ghp_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "AIza",
    "plab_",
]
KEY_BLOCK = (
    "-----BEGIN RSA "
    + "PRIVATE KEY-----\n"
    + f"{BODY}\n{BODY}\nq0==\n-----END RSA PRIVATE KEY-----"
)


@pytest.mark.parametrize(
    "key", [*(prefix + BODY for prefix in PREFIXES), "AKIA" + "AB3DE6GH9JK2MN5P"]
)
def test_a_providers_key_is_masked_wherever_it_stands(key):
    assert mask(f'got {key}, "{key}" and \\n{key}') == 'got [masked], "[masked]" and \\n[masked]'


@pytest.mark.parametrize(
    "form",
    [
        "postgres://app:{}@db:5432/app",
        "redis://:{}@cache",
        "DB_PASSWORD={} make",
        "password: {}",
        "password = '{}'",
        '{{"api_key": "{}", "n": 1}}',
        '{{\\"client_secret\\": \\"{}\\"}}',
        "https://example.com/?access_token={}&page=2",
        "Authorization: Bearer {}",
        "{{'Authorization': 'Basic {}'}}",
        "X-Api-Key: {}",
        "aws_secret_access_key = {}",
        "mysql --password {} shop",
    ],
)
def test_a_value_that_is_named_as_a_secret_is_masked_and_the_rest_kept(form):
    assert mask(form.format("hunter2Hunter3")) == form.format("[masked]")


@pytest.mark.parametrize(
    "form",
    [
        *("DB_PASS=«»", "AZURE_OPENAI_KEY=«»", "SECRET_KEY_BASE=«»", "POSTGRES_PASSWORD: «»"),
        *("API key: «»", "**Password:** «»", "密码：«»", 'api_key: str = "«»"'),
        *('os.environ["API_KEY"] = "«»"', "curl -u admin:«»", "mysql -p«»", "--token «»"),
        *("Cookie: session=«»", "Pwd=«»;", "<password>«»</password>", "?sig=«»"),
        "https://«»@host/",
    ],
)
@pytest.mark.parametrize("value", [BODY, "hunter42", "swordfish", "9f8e7d6c5b4a39281706f5e4"])
def test_everyday_forms_are_masked_whatever_their_value(form, value):
    assert mask(form.replace("«»", value)) == form.replace("«»", "[masked]")


def test_all_of_a_value_with_punctuation_is_masked():
    assert mask("DB_PASSWORD=a&b;c#d\nPORT=25") == "DB_PASSWORD=[masked]\nPORT=25"


def test_a_known_secret_is_masked_where_it_stands_alone_but_not_inside_a_hash():
    known = secrets_in("password: 483920")
    assert mask("tried 483920 at 3f483920e3", known) == "tried [masked] at 3f483920e3"


def test_a_jwt_is_masked():
    assert mask(f"cookie eyJ{BODY}.eyJ{BODY}.{BODY};") == "cookie [masked];"


@pytest.mark.parametrize(
    "text",
    [KEY_BLOCK, KEY_BLOCK.replace("\n", "\\n"), KEY_BLOCK.replace("\n", " "), KEY_BLOCK[:100]],
)
def test_a_private_key_is_masked_even_when_escaped_or_cut_off(text):
    assert BODY[:12] not in mask(text)
    assert "q0==" not in mask(text)


@pytest.mark.parametrize(
    "text",
    [
        "def login(user: str, password: str) -> Token:",
        "connect(password=password, api_key=settings.API_KEY, secret=None)",
        "password = os.environ['DB_PASSWORD']",
        "password = getpass()",
        'ask(prompt="Password: ", keep_secret=is_web)',
        "if password == other:",
        "PASSWORD=${DB_PASSWORD} postgres://app:$PASSWORD@db",
        "Authorization: Bearer $TOKEN",
        "authorization: required",
        "Unexpected token: '}' max_tokens=4096 token = next_token",
        "tests/test_password.py::test_password[a] PASSED",
        "tests/test_auth.py::test_secret::case - password: too short",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b id 123e4567-e89b-12d3-a456-426614174000",
        "task-scheduler-with-a-long-name-2024 sk-learn-compatible-estimators",
        "http://localhost:8000/users/@me git@example.com:team/app.git",
        "密码 password: 不能为空",
        "sort key: name",
        "get(url, cookies=None, auth=auth); headers['Authorization'] = self._header",
    ],
)
def test_ordinary_code_and_output_is_left_alone(text):
    assert mask(text) == text


@given(
    st.lists(
        st.text(max_size=4)
        | st.sampled_from([*PREFIXES, BODY, KEY_BLOCK, "password=", '"', "://a:", "@", " "])
    )
)
def test_masking_twice_changes_nothing_more(parts):
    once = mask("".join(parts))
    assert mask(once) == once


def test_a_repeat_in_the_same_text_is_masked():
    text = "It refused Tr0ub4dor-7 twice.\nDB_PASS=Tr0ub4dor-7"
    assert mask(text) == "It refused [masked] twice.\nDB_PASS=[masked]"


def test_a_word_that_a_secret_begins_with_is_no_excerpt_of_it():
    known = ["postgres123"]
    assert mask("I started postgres", known) == "I started postgres"
    assert mask("postgres", known) == "postgres"
    assert mask("I tried postgres1", known) == "I tried [masked]"
    assert mask("I tried postgr…", known) == "I tried [masked]…"


def test_a_setting_is_masked_when_its_line_was_joined_to_the_next():
    assert mask("POSTGRES_PASSWORD: swordfish PORT: 1") == "POSTGRES_PASSWORD: [masked] PORT: 1"


def test_a_name_that_follows_the_word_login_is_no_password():
    text = "the login page fails since Release2024 was deployed"
    assert mask(text) == text
    assert mask("the login is Release2024 now") == "the login is [masked] now"
