"""Every secret here is made up, and put together at run time so that scanners pass over this file."""

import base64
import json
import random
import string

import pytest

from harness.errors import ConfigError
from harness.policy.secrets import Redactor
from tests.policy.arguments.kit import Judge

_rng = random.Random(0)


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(_rng.choices(alphabet, k=length - 2)) + "7Q"


TOKENS = [
    *("AKIA" + noise(16, string.ascii_uppercase), "ghp_" + noise(36), "github_pat_" + noise(82), "glpat-" + noise(20)),
    *("sk-ant-api03-" + noise(90), "sk-proj-" + noise(120), "sk-" + noise(48), "hf_" + noise(34), "AIza" + noise(35)),
    *("sk_live_" + noise(24), "xoxb-" + noise(40), "npm_" + noise(36), f"eyJ{noise(20)}.eyJ{noise(40)}.{noise(43)}"),
]
VALUE, PASSWORD = noise(40), noise(11)
BODY = [noise(64) for _ in range(6)] + [noise(20) + "=="]
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))
redact = Redactor().redact


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:6])
def test_a_token_is_hidden_wherever_it_stands(token):
    for form in (
        "{}",
        "é {}.",
        "a\\n{}",
        "?k%3D{}&b",
        "\x1b[1m{}\x1b[0m",
        '"{}"',
        "\ud800 {} \0",
        "password = get({})",
    ):
        hidden, (kind,) = redact(form.format(token))
        assert hidden == form.format(f"[REDACTED:{kind}]")


@pytest.mark.parametrize(
    "text",
    [
        *(f"aws_secret_access_key = {VALUE}", f"export API_KEY='{VALUE}'", f'{{"client_secret": "{VALUE}"}}'),
        *(
            f"GITEA_TOKEN={VALUE}",
            f"Authorization: Basic {VALUE}",
            f'-H "X: Bearer {VALUE}"',
            f"?access_token={VALUE}&a",
        ),
        *(f"postgres://app:{PASSWORD}@db/x", f"DB_PASSWORD={PASSWORD}\n", f"password: {PASSWORD}"),
        *(f"machine a login me password {PASSWORD}", f"<password>{PASSWORD}</password>", f"SECRET_KEY_BASE={VALUE}"),
        *(f"Password={PASSWORD};User Id=a", f"?password={PASSWORD}&next=1", f"connect(password={PASSWORD})"),
        json.dumps(json.dumps({"apiKey": VALUE})),
    ],
    ids=lambda text: text[:10],
)
def test_a_value_is_hidden_for_what_it_is_called(text):
    hidden, (kind,) = redact(text)
    assert hidden == text.replace(VALUE, f"[REDACTED:{kind}]").replace(PASSWORD, f"[REDACTED:{kind}]")


@pytest.mark.parametrize("password", [f"{PASSWORD}&(x=1", f"a;{PASSWORD}", f"{PASSWORD} it's {{open", f'{PASSWORD}"x'])
def test_no_part_of_a_password_with_punctuation_is_left(password):
    hidden = {"password": "[REDACTED:password]", "user": "a"}
    assert redact(hidden | {"password": password})[0] == hidden
    assert redact(json.dumps(hidden | {"password": password}))[0] == json.dumps(hidden)


def test_a_bare_password_is_hidden_to_the_end_of_its_line():
    assert redact(f"DB_PASSWORD={PASSWORD}&(x\nUSER=a")[0] == "DB_PASSWORD=[REDACTED:password]\nUSER=a"


def test_what_docker_and_kubernetes_keep_in_base64():
    def kinds(name, text):
        return redact(f"{name}: {base64.b64encode(text.encode()).decode()}")[1]

    assert kinds("auth", f"me:{PASSWORD}") == ["password"]
    assert kinds("key-data", f"{BEGIN}\n{BODY[0]}") == ["private-key"]
    assert kinds("certificate-data", f"-----BEGIN CERTIFICATE-----\n{BODY[0]}") == kinds("auth", VALUE) == []


@pytest.mark.parametrize(
    "key",
    [
        "\n".join([BEGIN, *BODY, END]),
        "\\n".join([BEGIN, *BODY, END]),
        "\r\n".join([BEGIN, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,00", "", *BODY, END]),
        "\n".join(f"my-key.pem:{at}:{line}" for at, line in enumerate([BEGIN, *BODY, END])),
        "\n".join([BEGIN, *BODY[:3]]),
        "\n".join([*BODY[3:], END]),
        "\n".join([BEGIN, BODY[-1], END]),
    ],
    ids=["whole", "json", "encrypted", "grep", "head", "tail", "short"],
)
def test_a_private_key(key):
    hidden, kinds = redact(f"before\n{key}\nafter.")
    assert set(kinds) == {"private-key"}
    assert hidden.startswith("before\n") and hidden.endswith("\nafter.")
    assert not any(line[:16] in hidden for line in BODY)


def test_a_key_that_other_output_runs_into():
    key = TOKENS[0]
    for text in (f"{key}cat: no such file", f"text{key}_x", f"{key}Traceback", f"{key}{key}", f"{key}HOME=/x"):
        assert key not in redact(text)[0]


def test_every_part_of_a_result():
    first, second = TOKENS[1], "ghp_" + noise(36)
    result = {"content": [{"resource": {"text": first}}], "data": {first: 1, second: (2, None), "api_key": VALUE}}
    before = json.dumps(result)
    hidden, kinds = redact(result)
    assert len(kinds) == len(hidden["data"]) + 1 == 4
    assert not any(secret in json.dumps(hidden) for secret in (first, second, VALUE))
    assert json.dumps(result) == before
    assert redact(hidden) == (hidden, [])


def test_ordinary_values_come_back_as_the_same_object():
    image = base64.b64encode(_rng.randbytes(300_000)).decode()
    planted = f"{image[:999]}/{TOKENS[0]}+{image[999:]}"
    for value in [
        {"type": "image", "mimeType": "image/png", "data": planted},
        f"data:image/png;base64,{planted}",
        {"nextPageToken": VALUE, "sha": noise(64, "0123456789abcdef"), "max_tokens": 5},
        f'if line == "{BEGIN}": start()\nelif line == "{END}": stop()',
        "api_key = os.environ['API_KEY']; password = self.password2; secret = load_secret_v2_from_disk(x)",
        "API_KEY=your-api-key-goes-here-1 PASSWORD=${PASSWORD} https://user:password@host http://host:80/a@b",
        'url = "?password="+encode(form1.value)+"&a"; secret = "arn:aws:secretsmanager:us-east-1:1:a"',
        "a task-" + noise(40) + " and ada@example.test on 555-010-0199",
    ]:
        assert redact(value)[0] is value


def test_personal_data_and_patterns_of_ones_own():
    section = {"also": ["email", "phone", "card", "ssn", "iban"], "patterns": {"badge": r"badge (\d+)"}}
    redactor = Judge(secrets={**section, "unless": r".*@corp\.test"}).policy.redactor
    text = "a@b.test, +44 20 7946 0958, 4111 1111 1111 1111, 078-05-1120, GB82 WEST 1234 5698 7654 32, badge 7"
    assert redactor.redact(text)[1] == [*section["also"], "badge"]
    assert redactor.redact("badge 7")[0] == "badge [REDACTED:badge]"
    assert redactor.redact("a@corp.test 4111 1111 1111 1112 2027-01-02 v1.2.3 1700000000000")[1] == []
    for pattern in ("(", "a*"):
        with pytest.raises(ConfigError):
            Judge(secrets={"patterns": {"x": pattern}})


def test_learned_values():
    redactor = Redactor()
    redactor.learn(['open "sesame"/1', "true"])
    hidden, kinds = redactor.redact(['open "sesame"/1', 'open \\"sesame\\"/1', "open%20%22sesame%22%2F1", "true"])
    assert (hidden, len(kinds)) == (["[REDACTED:server-credential]"] * 3 + ["true"], 3)


def test_a_marker_is_never_written_over_the_real_value():
    judge, shown = Judge(), redact(f"KEY={TOKENS[1]}")[0]
    assert judge.rules("put", {"path": "a", "edits": [{"new": shown}]}) == {"redaction-marker"}
    assert (
        judge.rules("get", {"path": "a", "find": shown})
        == judge.rules("put", {"text": "[REDACTED: by legal]"})
        == set()
    )
