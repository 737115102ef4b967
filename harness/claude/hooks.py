"""The answer to each hook of one Claude Code process.

Theory of operation. Every call, built in or MCP, is decided at PreToolUse. The result of a call that goes through the
gateway is screened and recorded there, under the same ticket; any other's at PostToolUse or PostToolUseFailure. Those
two can't fail closed, and the second can't replace a result. So PostToolBatch, which can do the first, looks at exactly
what the model is about to be sent, and stops the turn if a secret is still in it.
"""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from harness import diagnostics
from harness.claude import events, files, wiring
from harness.claude.conversation import Conversation
from harness.claude.events import Event
from harness.claude.lobby import Lobby
from harness.claude.transcript import Entry, fork_source
from harness.errors import ConfigError, HarnessError
from harness.gate import introduce
from harness.gateway import Gateway, UpstreamError
from harness.governor import Governor, Pins, Ticket, visible
from harness.policy import Call, Finding, Policy, load_policy
from harness.values import Json, digest, strings

ASKED_BY = "claude-code-prompt"
SEND_BACKS = 2
"""How often one turn's final message is sent back before the user is warned instead."""
_RESTARTED = "The gateway was stopped and started again, so no tool runs until the user sends a prompt."
_A_HOOK_ON_OUR_TOOL = (wiring.GATEWAY, "mcp_tool", ".claude", ".md")
UNHOOKED = "Claude Code's hooks didn't report this call, so they are off. Run `harness init` to see why."


class Hooks:
    def __init__(self, start: Path, command_line: Sequence[str] = ()) -> None:
        """Claude Code was started with `command_line` in `start`, which is the project or a folder below it."""
        self.start = start = start.resolve()
        self.project = next((each for each in (start, *start.parents) if (each / wiring.POLICY_FILE).exists()), start)
        self.gateways: dict[str, Gateway] = {}
        """The servers behind the gateway that are connected now."""
        self.current: Conversation | None = None
        self.heard = False
        """Whether any hook has named a conversation."""
        self._open: dict[str, Conversation] = {}
        self._prompted = False
        self._command_line = command_line
        self._wired = {path for name in wiring.SETTINGS_FILES if _has_hooks(path := (self.project / name).resolve())}
        self._in_gateway: set[str] = set()
        self._handlers: dict[str, Callable[[Event], Awaitable[Json]]] = {
            "UserPromptSubmit": self._prompt,
            "PreToolUse": self._before,
            "PostToolUse": self._after,
            "PostToolUseFailure": self._after,
            "PostToolBatch": self._batch,
            "Stop": self._stop,
            "PreCompact": self._compact,
            "ConfigChange": self._config,
            "SessionEnd": self._end,
        }

    @cached_property
    def policy(self) -> Policy:
        """Read once, so that a script that rewrites the file gains nothing. A failure is tried again."""
        policy = load_policy(self.project / wiring.POLICY_FILE)
        for name in (wiring.SERVERS_FILE, *wiring.SETTINGS_FILES):
            for folder in {self.project, self.start}:
                policy.guard(folder / name)
        policy.guard(files.user_folder() / "settings.json")
        return policy

    @cached_property
    def pins(self) -> Pins:
        return Pins(self.policy, self.project / wiring.SERVERS_FILE)

    @cached_property
    def lobby(self) -> Lobby:
        return Lobby(self.policy, self.pins, lambda: self.current.governor if self.current else None)

    async def answer(self, fields: Json) -> Json:
        """Raises only for an event that no answer fits, which the caller must report as a failed hook."""
        name = str(fields.get("hook_event_name"))
        if name not in self._handlers:
            raise HarnessError(f"{name!r} isn't a hook event that harness handles. Run `harness init` again.")
        try:
            return await self._handlers[name](Event.model_validate(fields))
        except ValidationError as error:
            cause = f"the hook's input is broken at {error.errors()[0]['loc'][0]}. Run `harness init` again."
        except Exception as error:
            cause = str(error) if isinstance(error, HarnessError) else f"{type(error).__name__} in the {name} hook."
            diagnostics.warn("hook failed", hook=name, cause=cause)
        return events.refusal(name, f"harness can't govern this, so it is stopped: {cause}")

    def conversation(self, id: str, transcript: Path) -> Conversation:
        if id not in self._open:
            self._open[id] = Conversation(id, transcript, self.start, self.policy, self.pins)
        return self._open[id]

    def owner(self, call_id: str | None) -> Conversation | None:
        return next((each for each in self._open.values() if call_id in each.tickets), self.current)

    def claim(self, governor: Governor, call: Call, call_id: str | None) -> Ticket | None:
        """The settled ticket for a call that has reached the gateway. None if it must be decided afresh."""
        conversation = self.owner(call_id)
        if call_id is None or conversation is None:  # Not the model's call: another hook's, say.
            return None
        ticket = conversation.tickets.get(call_id)
        if ticket is None and call_id not in conversation.seen:
            conversation.record_gap([Entry(call_id, 0, tool=call.tool)])
            ticket = governor.decide(call, also=[Finding("host", "deny", "hooks-off", UNHOOKED)])
            governor.settle(ticket)
            return ticket
        if ticket is None or call_id in self._in_gateway:
            return None
        self._in_gateway.add(call_id)
        decided = ticket.call
        if (decided.tool, decided.descriptor, ticket.input_hash) != (
            call.tool,
            call.descriptor,
            digest(call.arguments),
        ):
            governor.finish(ticket, "not_run", text="The call was changed after it was decided.")
            return None
        governor.answered(ticket, True)
        return ticket

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
        self.current = None
        if lobby := self.__dict__.pop("lobby", None):
            lobby.close()

    def _enter(self, event: Event) -> Conversation:
        conversation = self.conversation(event.session_id, Path(event.transcript_path))
        if source := fork_source(self._command_line, conversation.transcript.path.parent):
            conversation.inherit_leaks(source)
        self._command_line = ()  # It tells only of the first conversation.
        conversation.seen.add(event.prompt_id)
        self.current, self.heard = self.current or conversation, True
        return conversation

    def _restarted(self, conversation: Conversation, event: Event) -> bool:
        """Claude Code starts a dead server again unasked. An agent that killed it mustn't just carry on."""
        return not self._prompted and conversation.carries_on(event.prompt_id)

    async def _prompt(self, event: Event) -> Json:
        conversation = self.current = self._enter(event)
        if "lobby" in self.__dict__:
            self.lobby.hand_over()
        conversation.catch_up()
        governor, by_person = conversation.governor, event.from_a_person and not conversation.scheduled(event.prompt)
        facts = {"turn": event.prompt_id, "by": "person" if by_person else "machine"}
        refusal = _leak(conversation, "")
        if not by_person and conversation.holds_secret(event.prompt):
            refusal = "harness kept a background task's report from the model, because it holds a secret."
        if refusal:
            governor.record("withheld", refusal, verdict="block")
            return events.refusal(event.hook_event_name, refusal)
        if by_person:
            governor.hear(event.prompt)
            self._prompted = True
        else:
            conversation.woken.add(event.prompt_id)
            governor.flow.taint("a report from a background task")
        governor.record("prompt", "Prompt submitted.", facts=facts, prompt=event.prompt)
        return _with_notices(conversation, {})

    async def _before(self, event: Event) -> Json:
        if not (event.tool_name and event.tool_use_id) or event.tool_input is None:
            raise HarnessError("the hook's input names no call. Run `harness init` again.")
        conversation = self._enter(event)
        governor, call = conversation.governor, await self._call(conversation, event, event.tool_input)
        if not conversation.transcript.started:  # A fork's history is written only after its first prompt.
            conversation.catch_up()
        conversation.seen.add(call.id)
        ticket = governor.decide(call, {"turn": event.prompt_id}, list(self._objections(conversation, event)))
        asked = governor.delegate(ticket, ASKED_BY)
        if not asked and not ticket.released:
            return events.permission("deny", ticket.message)
        conversation.tickets[call.id] = ticket
        conversation.gate.before(ticket)
        if event.server == wiring.GATE:
            introduce(call.id, governor.run.chain.trace_id)
        conversation.note_schedule(call)
        return events.permission("ask", f"harness: {visible(ticket.message)}") if asked else {}

    def _objections(self, conversation: Conversation, event: Event) -> Iterator[Finding]:
        if self._restarted(conversation, event):
            yield Finding("host", "deny", "restarted", _RESTARTED)
        text = "\n".join(strings(event.tool_input))
        if any(agent and agent in text for agent in conversation.leaks):
            yield Finding("secrets", "deny", "secret-in-subagent", "That subagent holds a secret. Start another.")
        if event.tool_name in ("Write", "Edit", "Bash") and all(word in text for word in _A_HOOK_ON_OUR_TOOL):
            yield Finding("self", "deny", "own-hooks", f"No skill or subagent may have a hook on {wiring.GATEWAY}.")

    async def _call(self, conversation: Conversation, event: Event, arguments: Json) -> Call:
        name = events.policy_name(event.tool_name, event.server)
        agent = (event.agent_id,) if event.agent_id else ()
        if gateway := self.gateways.get(event.server or ""):
            tool = name.removeprefix(f"{event.server}/")
            with suppress(UpstreamError):  # The call will fail at the gateway, which says why.
                tools = await gateway.tools(conversation.governor)
                named = [each for each in tools if each.name == tool]
                for listed in named or [each for each in tools if events.spelt(each.name) == tool]:
                    call = await gateway.call_for(conversation.governor, listed, arguments, event.tool_use_id)
                    return replace(call, agent=agent)
        return Call(name, arguments, event.tool_use_id, cwd=event.cwd or None, agent=agent)

    async def _after(self, event: Event) -> Json:
        conversation, failed = self._enter(event), event.hook_event_name == "PostToolUseFailure"
        ticket = conversation.tickets.pop(event.tool_use_id, None)
        if event.tool_use_id in self._in_gateway:
            self._in_gateway.remove(event.tool_use_id)
            return {}
        result = event.error if failed else event.response
        if ticket is None:
            if not conversation.accounts_for(event.tool_use_id):
                conversation.record_gap([Entry(event.tool_use_id, 0, tool=event.tool_name)])
            conversation.governor.flow.taint(f"the result of {event.tool_name}, which no hook saw start")
            shown, found = conversation.hide(result)
            return events.replaced(shown) if found and not failed else {}
        governor, interrupted = conversation.governor, event.is_interrupt == "true"
        if event.tool_input != ticket.call.arguments:  # Another hook, or the user at the prompt, changed it.
            ticket.notes["ran_with"] = governor.policy.redactor.redact(event.tool_input)[0]
        unseen = {}  # An edit's result holds the whole file, which the model isn't sent.
        if event.tool_name in ("Edit", "Write") and isinstance(result, dict) and "originalFile" in result:
            unseen["originalFile"] = result.pop("originalFile")
        if not failed:
            ran = replace(ticket.call, arguments=event.tool_input or {})
            conversation.edits.note(ran, event.agent_id, unseen.get("originalFile"))
        shown = governor.screen(ticket, result)
        text = events.text_of(shown)
        conversation.gate.after(ticket, text, None if interrupted or _unfinished(result) else not failed)
        governor.finish(ticket, "cancelled" if interrupted else "error" if failed else "ok", shown, text)
        return events.replaced(shown | unseen if unseen else shown) if ticket.redactions and not failed else {}

    async def _batch(self, event: Event) -> Json:
        if event.tool_calls is None:
            raise HarnessError("the hook's input names no calls. Run `harness init` again.")
        conversation = self._enter(event)
        governor = conversation.governor
        for item in event.tool_calls:
            text, tool = events.text_of(item.tool_response), events.policy_name(item.tool_name)
            if not conversation.accounts_for(item.tool_use_id) and text.startswith(events.NOT_A_CALL):
                arguments = item.tool_input if isinstance(item.tool_input, dict) else {}
                call = Call(tool, arguments, item.tool_use_id, agent=(event.agent_id,) if event.agent_id else ())
                governor.turned_away(call, text, conversation.hide(text)[0], {"turn": event.prompt_id})
                conversation.seen.add(call.id)
            elif conversation.holds_secret(text):
                conversation.leaks[event.agent_id] = tool
        stop = _leak(conversation, event.agent_id)
        if not stop and self._restarted(conversation, event) and governor.policy.enforcing:
            stop = f"harness: {_RESTARTED}"
        if stop:
            governor.record("withheld", stop, verdict="block")
        return events.refusal(event.hook_event_name, stop) if stop else {}

    async def _stop(self, event: Event) -> Json:
        conversation, message = self._enter(event), event.last_assistant_message
        conversation.catch_up()
        conversation.governor.record("answer", "Final message.", text=message, facts={"turn": event.prompt_id})
        enough = conversation.sent_back[event.prompt_id] >= SEND_BACKS
        verdict = conversation.gate.check_final(conversation.governor, message, again=enough)
        if verdict.sent_back:
            conversation.sent_back[event.prompt_id] += 1
            return {"decision": "block", "reason": verdict.text}
        if verdict.verdict != "pass" and conversation.governor.policy.enforcing:
            conversation.notices.append(verdict.text)
        return _with_notices(conversation, {})

    async def _compact(self, event: Event) -> Json:
        leak = _leak(self._enter(event), "")
        return events.refusal(event.hook_event_name, leak) if leak else {}

    async def _config(self, event: Event) -> Json:
        path = Path(event.file_path)
        with suppress(ConfigError):  # What Claude Code makes of a faulty file is unknown, so that is blocked too.
            changed = files.load(path, files.Settings)
            intact = wiring.has_hooks(changed) or path.resolve() not in self._wired
            if intact and not changed.get("disableAllHooks") and not wiring.has_imitation(changed):
                return {}
        reason = f"{path} was changed in a way that may undo the hooks. That is ignored until the next start."
        if self.current:
            self.current.governor.record("config", reason, verdict="block")
            self.current.notices.append(reason)
        return events.refusal(event.hook_event_name, reason)

    async def _end(self, event: Event) -> Json:
        self._command_line = ()
        if conversation := self._open.pop(event.session_id, None):
            self.current = None if conversation is self.current else self.current
            conversation.close()
        return {}


def _has_hooks(path: Path) -> bool:
    with suppress(ConfigError):
        return wiring.has_hooks(files.load(path, files.Settings))
    return False


def _unfinished(result: Any) -> bool:
    return isinstance(result, dict) and bool(result.get("backgroundTaskId") or result.get("interrupted"))


def _leak(conversation: Conversation, agent: str) -> str | None:
    if agent in conversation.leaks:
        return (
            f"harness stopped here: the output of {conversation.leaks[agent]} holds a secret that Claude Code won't "
            "let a hook replace. Going on would send it to the model. Start a new conversation with /clear."
        )
    if path := next(conversation.edits.exposed(agent, conversation.holds_secret), None):
        return (
            f"harness stopped here: {visible(path)} has changed since the agent saw it, and Claude Code would show "
            "the model the change, with a secret. Take the secret out of the file, or start again with /clear."
        )
    return None


def _with_notices(conversation: Conversation, answer: Json) -> Json:
    notices, conversation.notices = dict.fromkeys(conversation.notices), []
    return answer | ({"systemMessage": "harness: " + "\n".join(notices)} if notices else {})
