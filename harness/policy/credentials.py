"""What secrets look like.

Each pattern is RE2 over bytes and has one group: the part to hide. A test after it weeds out look-alikes.
"""

import base64
import re
from collections.abc import Callable
from typing import NamedTuple

_PLACEHOLDER = re.compile(
    rb"(?i)your|change_?-?me|placeholder|example|dummy|redacted|xxxx|\*\*\*|\.\.\.|^[$%<{\[(/~]|^[A-Za-z_.]+[(\[]"
    rb"|\{[\w.:!\[\]()-]*(?:\}|$)|\{\{|<[\w/-]+>|://|^arn:|^\^[(\[]"
    rb"|^(?:my|the|some|test|new|old)?[_-]?(?:pass(?:w(?:or)?d)?|pwd?|secret|token|api_?key|key|true|false|none|null)$"
)
_CODE = re.compile(rb"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|_*(?:[A-Za-z]+\d{0,3}[_-]+)+[A-Za-z]*\d{0,3}")


def _real(value: bytes) -> bool:
    return not _PLACEHOLDER.search(value)


def _random(value: bytes) -> bool:
    """Not a word, a number, a name from code or a stand-in."""
    mixed = re.search(rb"\d", value) and re.search(rb"[A-Za-z]", value)
    return bool(mixed) and _real(value) and not _CODE.fullmatch(value)


def _decoded(value: bytes) -> bytes:
    start = value.rstrip(b"=")[:200]
    return base64.b64decode(start[: len(start) // 4 * 4])


def _is_login(value: bytes) -> bool:
    """`user:password` in base64, as Docker and npm keep it."""
    return bool(re.fullmatch(rb"[\w.@$-]+:[ -~]+", _decoded(value)))


def _is_wrapped_key(value: bytes) -> bool:
    """A key's PEM file in base64, as Kubernetes keeps it."""
    return b"PRIVATE KEY-----" in _decoded(value)


def _luhn(value: bytes) -> bool:
    digits = [byte - 48 for byte in reversed(value) if 48 <= byte <= 57]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _mod97(value: bytes) -> bool:
    text = value.replace(b" ", b"").decode()
    return int("".join(str(int(character, 36)) for character in text[4:] + text[:4])) % 97 == 1


class Kind(NamedTuple):
    name: str
    pattern: str
    test: Callable[[bytes], bool] | None = None
    open_ended: bool = False
    """The group is only the start of a value that runs to its closing quote, or to the end of its line."""


# Escapes and colour codes end in a letter, so a token can follow one with no word boundary.
_START = r"(?:\b|_|\\[nrt]|%3[AD]|%2[02]|[\d\[]m)"
_IS = r"""\\?["']?[ \t]*(?:=>?|:=?|\x00)[ \t]*"""
_QUOTE = r"""\\?["']"""
_VALUE = r"""[^\s\x00"'`\\=:,;&<>(){}\[\]\x80-\xff]"""
_PASSWORD = r"(?i:passw(?:or)?d|passphrase)"
_PASSWORD_VARIABLE = r"(?:PASSW(?:OR)?D|PASSPHRASE|_PASS|MYSQL_PWD)="
_KEY_NAME = (
    r"(?:(?i:(?:api|private|encryption|master|signing|subscription)[_-]?key|secret(?:[_-]?key(?:_base)?)?"
    r"|(?:access|auth|refresh|api|bot|session|private)[_-]?token)|TOKEN)"
)


def _value(name: str, least: int) -> list[str]:
    """Patterns for the first word of the value of `name`: in quotes or a field, where it may hold anything, or bare."""
    # After the quote that ends `"password="`, code goes on with an operator.
    word = rf"""([^\s\x00"'`\\+,;.)][^\s\x00"'`\\]{{{least - 1},}})"""
    sign = "" if name.endswith("=") else _IS
    return [rf"{name}(?:{sign}{_QUOTE}|\x00){word}", rf"{name}{sign}({_VALUE}{{{least},}}=*)"]


CREDENTIALS = [
    Kind("private-key", r"(-----(?:BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----)"),
    Kind("private-key", r"(AGE-SECRET-KEY-1[0-9A-Z]{58})"),
    Kind(
        "aws-key",
        r"(?:^|[^0-9A-Z]|%3[AD]|%2[02])((?:(?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16})+)(?:[^0-9A-Z]|$|[A-Z][a-z_]|[A-Z_]+=)",
    ),
    Kind("aws-key", rf"(?i:secret_?access_?key|aws_?session_?token){_IS}(?:{_QUOTE})?([A-Za-z0-9/+]{{40,}}=*)"),
    Kind("github-token", r"(gh[pousr]_[0-9A-Za-z]{36,}|github_pat_\w{22,})"),
    Kind("gitlab-token", r"(gl(?:pat|rt|dt|ptt)-[\w-]{20,}(?:\.\w+\.\w+)?)"),
    Kind("api-key", r"(sk-(?:ant|proj|svcacct|admin|or-v1)-[\w-]{20,})"),
    Kind("api-key", _START + r"((?:sk|xai|pplx)-[0-9A-Za-z]{32,}|(?:gsk|hf|r8)_[0-9A-Za-z]{34,}|tvly-[\w-]{32,})"),
    Kind("api-key", _START + r"(dop_v1_[0-9a-f]{64}|dapi[0-9a-f]{32}|shp(?:at|ss)_[0-9a-f]{32}|lin_api_\w{40})"),
    Kind("api-key", _START + r"(SG\.[\w-]{22}\.[\w-]{43}|hvs\.[\w-]{24,})"),
    Kind("google-key", r"(AIza[\w-]{35}|ya29\.[\w.-]{30,}|GOCSPX-[\w-]{28})"),
    Kind("stripe-key", r"([sr]k_(?:live|test)_[0-9A-Za-z]{16,}|whsec_[0-9A-Za-z]{32,})"),
    Kind("slack-token", r"(xox[abeprs]-[0-9A-Za-z-]{10,}|xapp-\d-[0-9A-Za-z-]{20,})"),
    Kind("webhook", r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{30,})", _real),
    Kind("package-token", r"(npm_[0-9A-Za-z]{36,}|pypi-AgE[\w-]{50,}|dckr_pat_[\w-]{27,})"),
    Kind("azure-key", r"(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{40,}=*)"),
    Kind("jwt", r"(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{10,})"),
    Kind("password", r"""://[^\s\x00/:@"'`]*:([^\s\x00/?#"'`\\]{3,})@[\w\[]""", _real),
    Kind("token", rf"(?i:authorization){_IS}(?:{_QUOTE})?(?i:basic|bearer|token) ([\w.~+/-]{{12,}}=*)", _real),
    Kind("token", r"Bearer ([\w.~+/-]{20,}=*)", _random),
    *(Kind("password", pattern, _real, open_ended=True) for pattern in _value(_PASSWORD_VARIABLE, 6)),
    *(Kind("password", pattern, _random, open_ended=True) for pattern in _value(_PASSWORD, 7)),
    *(Kind("token", pattern, _random, open_ended=True) for pattern in _value(_KEY_NAME, 16)),
    Kind("password", r"""(?:\blogin[ \t]+\S+\s+password[ \t]+|--password )([^\s\x00"'`\\]{6,})""", _random),
    Kind("password", r"(?i:<password>)([^<\s\x00]{6,})</", _random),
    Kind("password", rf"\b_?auth{_IS}(?:{_QUOTE})?([A-Za-z0-9+/]{{12,}}=*)", _is_login),
    Kind("private-key", r"(LS0tLS1CRUdJTi[A-Za-z0-9+/]{60,}=*)", _is_wrapped_key),
]

PERSONAL = [
    Kind("email", r"([\w.%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,})\b"),
    Kind("iban", r"\b([A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?))\b", _mod97),
    Kind("card", r"\b([2-6]\d{12,18}|[2-6]\d{3}(?:[ -]\d{4}){3}|3\d{3}[ -]\d{6}[ -]\d{4,5})\b", _luhn),
    Kind("ssn", r"\b([0-8]\d\d-\d\d-\d{4})\b", lambda value: not re.match(rb"000|666|...-00|.*0000", value)),
    Kind("phone", r"(\+[1-9](?:[ .-]?\(?\d\)?){8,14}|\(\d{3}\) ?\d{3}[ .-]\d{4}|\b\d{3}[.-]\d{3}[.-]\d{4})\b"),
]
