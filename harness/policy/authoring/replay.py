"""What a policy would change in runs that have happened."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from harness.policy.authoring.rehearsal import Recording, rehearse
from harness.policy.engine import Policy
from harness.values import Json, clip, portable

_SHOWN_PER_RULE = 5


@dataclass
class Replay:
    runs: int = 0
    calls: int = 0
    decisions: dict[str, int] = field(default_factory=lambda: {"allow": 0, "ask": 0, "deny": 0})
    changes: list[Json] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def stricter(self) -> int:
        """How many calls that ran would now be denied, or newly held."""
        return sum(change["ran"] and change["now"] != "allow" for change in self.changes)

    def lines(self, everything: bool) -> Iterator[str]:
        groups: dict[tuple[str, str, str], list[Json]] = {}
        for change in self.changes:
            groups.setdefault((change["was"], change["now"], change["rule"]), []).append(change)
        for (was, now, rule), changes in sorted(groups.items(), key=lambda group: -len(group[1])):
            yield f"{was} -> {now} by rule '{rule}': {counted(len(changes), 'call')}"
            for change in changes if everything else changes[:_SHOWN_PER_RULE]:
                arguments = clip(json.dumps(change["arguments"], ensure_ascii=False), 160)
                yield f"  {change['run']}: {change['tool']} {arguments}"
                if change["reason"] and now != "allow":
                    yield f"    {clip(change['reason'], 300)}"
            if not everything and len(changes) > _SHOWN_PER_RULE:
                yield f"  and {len(changes) - _SHOWN_PER_RULE} more (--all shows them)"
            yield ""
        tally = ", ".join(f"{count} {action}" for action, count in self.decisions.items())
        size = f"{counted(self.calls, 'call')} in {counted(self.runs, 'run')}"
        yield f"{size}: {tally}. {len(self.changes)} would change."
        yield from self.notes


def replay(policy: Policy, recordings: Iterable[Recording]) -> Replay:
    result, partial, renamed = Replay(), 0, Counter[str]()
    for recording in recordings:
        result.runs += 1
        partial += not recording.whole
        for past, decision in rehearse(policy, recording):
            ruling = decision.ruling
            result.calls += 1
            result.decisions[ruling.action] += 1
            renamed[past.call.tool] += past.unqualified and "/" in past.call.tool
            if ruling.action != past.was:
                change = {"run": recording.name, "call": past.call.id, "tool": past.call.tool, "ran": past.ran}
                change |= {"was": past.was, "now": ruling.action, "rule": ruling.rule, "reason": ruling.reason}
                result.changes.append(portable(policy.redactor.redact({**change, "arguments": past.call.arguments})[0]))
    if +renamed:
        result.notes.append(f"The log names no servers. Its tools were taken to be: {', '.join(sorted(+renamed))}.")
    if partial:
        kept = "only the ends of long results and the first prompt"
        result.notes.append(f"The store keeps {kept}, so data flow may be judged differently than it was live.")
    if not policy.enforcing:
        result.notes.append("The policy is in audit mode: these are the decisions that it would record, not enforce.")
    return result


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
