"""The JSON Schema of a policy file, for editors."""

import json
from pathlib import Path

from harness.policy.models import PolicyFile

PUBLISHED = Path(__file__).parent.parent / "policy.schema.json"


def schema() -> str:
    generated = PolicyFile.model_json_schema()
    generated["properties"]["$schema"] = {"type": "string"}
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps({**head, **generated, "title": "harness policy"}, indent=2) + "\n"
