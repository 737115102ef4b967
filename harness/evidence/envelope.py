"""The envelope as plain data: how one is laid out, hashed and signed. `models` has the typed form."""

import hashlib
import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal

from harness.evidence.keys import Signer
from harness.values import Json, canonical

SCHEMA = "phionyx.governed_response_envelope.v0_2"
GENESIS = "sha256:" + "0" * 64
FORMAT = 1
"""Version of our own signed fields, which sit in the last step of `path`."""
_NO_REF = b'"signed_envelope_ref":null'

Verdict = Literal["release", "block", "defer", "redact"]
VERDICTS: tuple[Verdict, ...] = ("release", "redact", "block", "defer")


def stamp(envelope: Mapping[str, Any]) -> Json:
    """Our own signed fields, or nothing for an envelope that another runtime wrote."""
    return envelope["path"][-1] if envelope["subject"]["runtime"] == "harness" else {}


def link_hash(record: bytes, previous: str) -> str:
    hashed = hashlib.sha256(b'{"previous":%b,"record":' % canonical(previous))
    hashed.update(record)
    hashed.update(b"}")
    return "sha256:" + hashed.hexdigest()


def content_hash(envelope: Mapping[str, Any]) -> str:
    """What `integrity.current` must be."""
    record = {key: value for key, value in envelope.items() if key != "integrity"}
    if "signed_envelope_ref" in (record.get("mcp_tool_audit") or ()):
        record["mcp_tool_audit"] = {**record["mcp_tool_audit"], "signed_envelope_ref": None}
    return link_hash(canonical(record), envelope["integrity"]["previous"])


def sign(record: Json, previous: str, signer: Signer) -> bytes:
    """Turn `record` into an envelope, in place, and return its canonical bytes.

    Arguments can be megabytes, so the record is serialised once and the two late fields are spliced in. Only `input`,
    whose keys are fixed, sorts before them: the first match is always ours.
    """
    data = canonical(record)
    current, view = link_hash(data, previous), memoryview(data)
    integrity = {"canonical_json": True, "current": current, "previous": previous, "signature": signer.sign(current)}
    record["integrity"] = integrity
    if "mcp_tool_audit" not in record:
        at = data.index(b',"metrics":')
        return b"".join((view[:at], _integrity_text(integrity), view[at:]))
    record["mcp_tool_audit"]["signed_envelope_ref"] = f"envelope://{current}"
    at = data.index(b',"mcp_tool_audit":')
    ref = data.index(_NO_REF, at)
    return b"".join(
        (view[:at], _integrity_text(integrity), view[at:ref], _ref_text(current), view[ref + len(_NO_REF) :])
    )


def is_as_signed(envelope: Json, data: bytes) -> bool:
    """Whether `data`, which reads as `envelope`, is byte for byte what `sign` returned.

    This undoes the splice instead of serialising again. A match leaves no room for a second reading of the bytes.
    """
    integrity = envelope["integrity"]
    before, found, rest = data.partition(_integrity_text(integrity))
    if "signed_envelope_ref" in (envelope.get("mcp_tool_audit") or ()):
        rest = rest.replace(_ref_text(integrity["current"]), _NO_REF, 1)
    return bool(found and link_hash(before + rest, integrity["previous"]) == integrity["current"])


def _integrity_text(integrity: Json) -> bytes:
    return (
        f',"integrity":{{"canonical_json":true,"current":"{integrity["current"]}",'
        f'"previous":"{integrity["previous"]}","signature":"{integrity["signature"]}"}}'
    ).encode()


def _ref_text(current: str) -> bytes:
    return f'"signed_envelope_ref":"envelope://{current}"'.encode()


def read_json(data: bytes) -> Any:
    """Parse `data`, unless two readers could take it differently while it hashes the same."""
    try:
        return json.loads(data, object_pairs_hook=_unique_keys, parse_float=_exact_float)
    except (RecursionError, ArithmeticError):
        raise ValueError("it is nested too deeply, or a number in it is out of range") from None


def _unique_keys(pairs: list[tuple[str, Any]]) -> Json:
    value = dict(pairs)
    if len(value) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(f"the key {key[:80]!r} is given twice")
            seen.add(key)
    return value


def _exact_float(text: str) -> float:
    value = float(text)
    if repr(value) != text and Decimal(text) != Decimal(repr(value)):
        raise ValueError(f"the number {text[:80]} would be hashed as {value!r}")
    return value
