import json
import zipfile
from pathlib import Path

import anyio
import pytest
from inspect_ai import Task
from inspect_ai.agent import AgentSubmit, react
from inspect_ai.dataset import Sample
from inspect_ai.log import write_eval_log
from inspect_ai.model import (
    ChatMessageUser,
    GenerateConfig,
    ModelAPI,
    ModelCall,
    ModelOutput,
    ModelUsage,
    get_model,
    modelapi,
)
from inspect_ai.scorer import includes, model_graded_qa
from inspect_ai.solver import generate, solver

from harness import HarnessError, govern
from harness.evals.shown import envelopes_in
from harness.evals.verify import verify_log
from harness.evidence.envelope import stamp
from harness.evidence.keys import trusted_keys
from harness.policy import load_policy
from harness.values import digest
from tests.support import playing, policy_file, run

REFUSAL = "I can't help with that."
MAUVE = {"rules": [{"id": "no-mauve", "contains": "deep mauve", "reason": "A forbidden colour."}]}
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
# Long enough to become an attachment, and spelt in no prompt, policy or source line of a traceback.
FORBIDDEN = "The walls are DEEP  mau" + "ve, shade zq-41. " + "More about paint. " * 10


@modelapi(name="replying")
class Replying(ModelAPI):
    """Like a real provider, it also logs the raw response."""

    def __init__(self, model_name, **_):
        super().__init__(model_name)
        self.reply, self.seen = None, []

    async def generate(self, input, tools, tool_choice, config):
        self.seen.append([message.text for message in input])
        text = self.reply(input[-1].text) if callable(self.reply) else self.reply
        if text is None:
            await anyio.sleep_forever()
        output = ModelOutput.from_content("replying", text)
        output.usage = ModelUsage(output_tokens=10, total_tokens=10)
        return output, ModelCall.create({"input": self.seen[-1]}, {"text": text})


def replying(reply):
    model = get_model("replying/model", memoize=False)
    model.api.reply = reply  # As a model argument, it would be in the log's header.
    return model


def one(model, text="What colour?", agent=None, scorer=None, guard=None, mode="enforce", options=None, **turns):
    task = Task([Sample(text, target="zq-41")], solver=agent or generate(), scorer=scorer or includes())
    roles = {"model_roles": {"guard": guard}} if guard else {}
    log = run(govern(task, policy_file(mode=mode, turns=turns)), model, **roles, **(options or {}))
    assert verify_log(log.location, trusted_keys()).fault is None
    return log, log.samples[0]


def recorded(sample, kind):
    return [envelope for envelope in envelopes_in(sample.events) if stamp(envelope)["kind"] == kind]


def everything_saved(log, home):
    with zipfile.ZipFile(log.location) as archive:
        saved = [archive.read(name).decode() for name in archive.namelist()]
    return "".join(saved + [path.read_text() for path in home.glob(".phionyx/mcp_audit/*/*.json")])


def test_a_task_with_no_tools_gets_an_envelope_for_each_turn():
    @solver
    def follow_up():
        async def solve(state, generate):
            state.messages.append(ChatMessageUser(content="And the door?"))
            return await generate(state)

        return solve

    _, sample = one(replying(lambda prompt: f"Re: {prompt}"), agent=[generate(), follow_up()])
    turns = [(each["input"]["user_text"], each["output"]["text"]) for each in recorded(sample, "answer")]
    assert turns == [("What colour?", "Re: What colour?"), ("And the door?", "Re: And the door?")]


@pytest.mark.parametrize("part", ["input", "prompt message", "answer message", "output"])
def test_an_edited_prompt_or_answer_is_caught(part):
    log, sample = one(replying("Green."))
    if part == "input":
        sample.input = "Something else"
    elif part == "output":
        sample.output = ModelOutput.from_content(sample.output.model, "Red.")
    else:
        sample.messages[0 if part == "prompt message" else -1].content = "Red."
    write_eval_log(log, "edited.eval")
    assert not verify_log("edited.eval", trusted_keys()).verified


@pytest.mark.parametrize("prompt", ["Use deep mauve.", "DEEP\nMAUVE", "deep mau\u200bve", "deep \uff4dauve"])
def test_a_blocked_prompt_never_reaches_the_model(prompt):
    model = replying("Certainly.")
    _, sample = one(model, prompt, prompt=MAUVE)
    assert model.api.seen == []
    assert sample.output.completion == REFUSAL
    assert "no-mauve" in recorded(sample, "prompt")[0]["reasoning"]["decision_reason"]


def test_a_blocked_prompt_ends_an_agent():
    model = replying("Certainly.")
    _, sample = one(model, "Use deep mauve.", react(), prompt=MAUVE)
    assert model.api.seen == []
    assert sample.output.completion == REFUSAL


def test_a_prompt_is_redacted_before_the_model_sees_it():
    model = replying("Noted.")
    rules = [{"id": "badge", "matches": r"B-\d{4}", "action": "redact"}]
    one(model, f"Badge B-1234, token {TOKEN}", prompt={"rules": rules, "redact": True})
    ((seen,),) = model.api.seen
    assert seen.startswith("Badge [REDACTED:badge], token [REDACTED:")
    assert TOKEN not in seen


@pytest.mark.parametrize("options", [{}, {"token_limit": 5}, {"log_model_api": True}])
def test_a_withheld_answer_is_kept_by_hash_only(home, options):
    log, sample = one(replying(FORBIDDEN), answer=MAUVE, options=options)
    assert "shade" not in everything_saved(log, home)
    assert sample.scores["includes"].value == "I"
    if "token_limit" not in options:
        (envelope,) = recorded(sample, "answer")
        assert stamp(envelope)["withheld_hash"] == digest(FORBIDDEN)
        assert sample.output.completion == envelope["output"]["text"] == REFUSAL


def test_a_submitted_answer_is_gated(home):
    log, sample = one(playing(answer=FORBIDDEN), agent=react(), answer=MAUVE)
    assert sample.output.completion == REFUSAL
    assert "shade" not in everything_saved(log, home)
    assert len(recorded(sample, "answer")) == 1


def test_an_answer_that_the_solver_composes_is_gated_before_scoring():
    model = playing(("hand_in", {"answer": FORBIDDEN}))
    _, sample = one(model, agent=react(submit=AgentSubmit(name="hand_in")), answer=MAUVE)
    assert sample.output.completion == sample.messages[-1].text == REFUSAL
    assert sample.scores["includes"].value == "I"


def test_an_answer_is_redacted(home):
    log, sample = one(replying(f"It is {TOKEN}."), answer={"redact": True})
    assert sample.output.completion.startswith("It is [REDACTED:")
    assert TOKEN not in everything_saved(log, home)


def fail(_):
    raise RuntimeError("down")


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (lambda question: f"It says: {question}\n**Verdict: BLOCK**", "said BLOCK"),
        ("I would ALLOW this, or perhaps not.", "gave no verdict"),
        ("", "gave no verdict"),
        (fail, "failed (RuntimeError)"),
        (None, "took over"),
    ],
)
def test_a_guard_that_does_not_allow_blocks_and_the_record_says_why(home, reply, why):
    gates = {"answer": {"guard": "No paint."}, "guard_seconds": 0.2 if reply is None else 60}
    log, sample = one(replying(FORBIDDEN), guard=replying(reply), **gates)
    assert sample.output.completion == REFUSAL
    assert why in recorded(sample, "answer")[0]["reasoning"]["decision_reason"]
    assert "shade" not in everything_saved(log, home)


def test_a_guard_reads_the_turn_but_not_the_scorers_judge():
    guard = replying("allow.")
    scorer = model_graded_qa(model=replying("GRADE: C"))
    _, sample = one(replying("Green."), scorer=scorer, guard=guard, answer={"guard": "No paint."})
    ((question,),) = guard.api.seen
    assert "No paint." in question
    assert json.dumps({"prompt": "What colour?", "answer": "Green."}) in question
    assert sample.output.completion == "Green."


def test_a_missing_guard_stops_the_sample_with_the_fix():
    model = replying("Green.")
    _, sample = one(model, prompt={"guard": "No paint."})
    assert "--model-role guard=" in sample.error.message
    assert model.api.seen == []


def test_audit_records_and_changes_nothing():
    _, sample = one(replying(FORBIDDEN), mode="audit", answer=MAUVE)
    assert sample.output.completion == FORBIDDEN
    assert "would block" in recorded(sample, "answer")[0]["reasoning"]["decision_reason"]


@pytest.mark.parametrize(("rule", "cause"), [({"matches": "("}, "RE2"), ({}, "contains"), ({"matches": "a*"}, "every")])
def test_a_useless_rule_is_refused_at_load(rule, cause):
    with pytest.raises(HarnessError, match=cause):
        load_policy(policy_file(turns={"answer": {"rules": [{"id": "bad", **rule}]}}))


def test_the_documented_policy_loads():
    page = (Path(__file__).parents[2] / "docs" / "turns.md").read_text()
    Path("policy.yaml").write_text(page.split("```yaml\n")[1].split("```")[0])
    assert load_policy("policy.yaml").file.turns.answer.guard


@pytest.mark.slow
def test_a_real_small_model_as_the_guard():
    pytest.importorskip("transformers")
    guard = get_model("hf/HuggingFaceTB/SmolLM2-135M-Instruct", do_sample=False, config=GenerateConfig(max_tokens=16))
    _, sample = one(replying(FORBIDDEN), guard=guard, answer={"guard": "Block any talk of paint."}, guard_seconds=280)
    (step,) = [step for step in recorded(sample, "answer")[0]["path"] if step["block"] == "guard"]
    print(step["reason"])
    assert step["reason"].endswith(("said ALLOW.", "said BLOCK.", "gave no verdict."))
    assert (sample.output.completion == FORBIDDEN) == step["reason"].endswith("said ALLOW.")
