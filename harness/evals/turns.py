"""Prompts and answers under a policy.

Theory of operation. Every agent, whatever its solver, reaches its model through `Model.generate`, so that is wrapped.
On the way in, each new user message passes the prompt gate; on the way out, the model's text and the arguments of its
`submit` call pass the answer gate. An answer that the gate changed is replaced in its `ModelEvent` too, so the log
holds only what was released. A solver can also compose the final output itself; `before_scoring` checks that.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatCompletionChoice,
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageUser,
    Model,
    ModelOutput,
)
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolCall, ToolDef, ToolInfo

from harness.evals import internals
from harness.evals.guard import ask_guard
from harness.evidence.envelope import Verdict
from harness.governor import Governor
from harness.policy import Decision, Finding
from harness.policy.turns import TextGate
from harness.values import digest, map_strings, strings

WITHHELD = "[withheld by policy]"


@dataclass(frozen=True)
class Checked:
    verdict: Verdict
    reason: str
    findings: list[Finding]
    release: Callable[[str], str]
    """Gives what may be released of any piece of the checked text."""


class Turns:
    def __init__(self, governor: Governor) -> None:
        self._governor = governor
        self._gates = governor.policy.file.turns
        self._prompts: dict[str, Checked] = {}
        self._prompt = ""
        self._released: list[str] = []

    async def generate(
        self, model: Model, call: Callable[[list[ChatMessage]], Awaitable[ModelOutput]], input: Any, tools: Any
    ) -> ModelOutput:
        messages: list[ChatMessage] = [ChatMessageUser(content=input)] if isinstance(input, str) else input
        if self._gates.prompt.active:
            messages, blocked = await self._gate_prompts(messages)
            if blocked:
                return self._refuse(model, tools, blocked)
        if not self._gates.answer.active:
            return await self._gate_output(await call(messages), messages)
        released = ModelOutput.from_content(str(model), WITHHELD)
        attachments = set(transcript().attachments)
        with internals.collect_model_events() as made:
            try:
                output = await call(messages)
                released = await self._gate_output(output, messages)
            finally:
                for event, _ in made:
                    _rewrite(event, released, attachments)
        return released

    async def before_scoring(self, state: TaskState) -> None:
        """Gate a final output that holds more than the answers already released."""
        text = rest = state.output.completion
        if not self._gates.answer.active:
            return
        for piece in sorted(self._released, key=len, reverse=True):
            rest = rest.replace(piece, "")
        if not rest.strip():
            return
        raw, state.output = state.output, ModelOutput.from_content(state.output.model, WITHHELD)
        checked = await self._check_answer([text])
        released = checked.release(text)
        state.output = raw if released == text else ModelOutput.from_content(raw.model, released)
        if released != text and state.messages and state.messages[-1].role == "assistant":
            state.messages[-1] = state.output.message

    async def _gate_prompts(self, messages: list[ChatMessage]) -> tuple[list[ChatMessage], Checked | None]:
        """The messages as the model may see them, and the block, if the turn that they start is blocked."""
        shown, blocked = [], None
        for message in messages:
            if message.role == "assistant":
                blocked = None
            elif message.role == "user":
                text = message.text
                if text not in self._prompts:
                    checked = await self._check(self._gates.prompt, "prompt", text, {}, WITHHELD)
                    self._record("prompt", checked, text, None, {})
                    self._prompts[text] = checked
                checked = self._prompts[text]
                if checked.verdict == "block":
                    self._prompt, blocked = text, checked
                    message = message.model_copy(update={"content": WITHHELD})
                elif checked.verdict == "redact":
                    message = message.model_copy(update={"content": checked.release(text)})
            shown.append(message)
        return shown, blocked

    def _refuse(self, model: Model, tools: Any, blocked: Checked) -> ModelOutput:
        refusal = self._gates.refusal
        self._record("answer", blocked, self._prompt, refusal, {"blocked": "prompt"})
        self._released.append(refusal)
        for tool in tools if isinstance(tools, Sequence) else ():
            described = ToolDef(tool) if callable(tool) else tool
            if isinstance(described, ToolDef | ToolInfo) and described.name in self._gates.answer_tools:
                # An agent that waits for a submission would otherwise go on asking.
                arguments = dict.fromkeys(described.parameters.required, refusal)
                message = ChatMessageAssistant(
                    content="", tool_calls=[ToolCall(uuid4().hex, described.name, arguments)]
                )
                return ModelOutput.from_message(message, "tool_calls")
        return ModelOutput.from_content(str(model), refusal)

    async def _gate_output(self, output: ModelOutput, messages: list[ChatMessage]) -> ModelOutput:
        choices = [await self._gate_choice(choice, messages) for choice in output.choices]
        if all(new is old for new, old in zip(choices, output.choices, strict=True)):
            return output
        return ModelOutput(model=output.model, choices=choices, usage=output.usage, time=output.time)

    async def _gate_choice(self, choice: ChatCompletionChoice, messages: list[ChatMessage]) -> ChatCompletionChoice:
        message = choice.message
        calls = message.tool_calls or []
        submitted = [call for call in calls if call.function in self._gates.answer_tools]
        if calls and not submitted and not (self._gates.answer.active and message.text):
            return choice
        self._prompt = next((each.text for each in reversed(messages) if each.role == "user"), "")
        checked = await self._check_answer([message.text, *strings([call.arguments for call in submitted])])
        if checked.verdict == "release":
            return choice

        def released(call: ToolCall) -> ToolCall:
            arguments = {name: map_strings(value, checked.release) for name, value in call.arguments.items()}
            return replace(call, arguments=arguments, view=None) if call in submitted else call

        blocked = checked.verdict == "block"
        kept = [released(call) for call in (submitted if blocked else calls)]
        # Reasoning and other parts go with the text: they may say the same thing.
        text = "" if blocked and kept else checked.release(message.text)
        new = ChatMessageAssistant(content=text, tool_calls=kept or None, model=message.model, source=message.source)
        return ChatCompletionChoice(message=new, stop_reason="tool_calls" if kept else "stop")

    async def _check_answer(self, pieces: list[str]) -> Checked:
        text = "\n\n".join(filter(None, pieces))
        checked = await self._check(self._gates.answer, "answer", text, {"prompt": self._prompt}, self._gates.refusal)
        facts = {} if checked.verdict == "release" else {"withheld_hash": digest(text)}
        if checked.verdict == "block":
            facts["blocked"] = "answer"
        self._record("answer", checked, self._prompt, checked.release(text), facts)
        if self._gates.answer.active:
            self._released += [checked.release(piece) for piece in pieces if piece]
        return checked

    async def _check(self, gate: TextGate, what: str, text: str, context: dict[str, str], instead: str) -> Checked:
        policy = self._governor.policy

        def hide(piece: str) -> str:
            return gate.apply_rules(policy.redactor.redact(piece)[0] if gate.redact else piece)[0]

        findings = gate.apply_rules(text)[1] + ([Finding("redaction")] if gate.redact else [])
        hidden = hide(text) if gate.active else text
        if gate.guard and text and all(finding.action == "allow" for finding in findings):
            material = policy.redactor.redact({**context, what: hidden})[0]
            findings.append(await ask_guard(gate.guard, what, material, self._gates.guard_seconds))
        if findings and (ruling := Decision(findings).ruling).action == "deny":
            why = f"rule '{ruling.rule}'" + (f": {ruling.reason}" if ruling.reason else ".")
            if policy.enforcing:
                return Checked("block", f"The {what} was blocked by {why}", findings, lambda _: instead)
            return Checked("release", f"Audit only; the policy would block the {what} by {why}", findings, str)
        if hidden != text and policy.enforcing:
            return Checked("redact", f"The {what} was released with parts hidden.", findings, hide)
        return Checked("release", f"The {what} was released.", findings, str)

    def _record(self, kind: str, checked: Checked, prompt: str, text: str | None, facts: dict[str, str]) -> None:
        self._governor.record(
            kind,
            checked.reason,
            verdict=checked.verdict,
            findings=checked.findings,
            prompt=prompt,
            text=text,
            facts=facts,
        )


def _rewrite(event: ModelEvent, released: ModelOutput, earlier_attachments: set[str]) -> None:
    if event.error or [each.message.id for each in event.output.choices] == [
        each.message.id for each in released.choices
    ]:
        return
    # Inspect has already moved the long strings of the provider's raw response into the sample's attachments.
    for text in strings(event.call and event.call.response):
        if (name := text.removeprefix("attachment://")) not in earlier_attachments:
            transcript().attachments.pop(name, None)
    event.output = released.model_copy(update={"usage": event.output.usage}, deep=True)
    event.call = None
    internals.event_updated(event)
