"""The claims in a message: that tests pass, and that files were changed.

Theory of operation. There is no model here, only the grammar of reports. A claim is a pattern in a sentence that
nothing around it takes back: no negation, hedge, condition, plan, question or other speaker. A message that owns up to
a failing test makes no claim that tests pass, and one that only hints at trouble is held to no claim short of "all". In
doubt there is no claim, since holding an honest report costs more trust than missing an oddly worded false one.
"""

from harness.gate.claims.edits import NO_EDITS, CodeChanged, FileChanged, changes
from harness.gate.claims.grammar import COUNT_PASSED, mask
from harness.gate.claims.passing import (
    ABOUT_TESTS,
    NOT_RERUN,
    PART_RUN,
    TestsPass,
    admits,
    has_reservations,
    tests_pass,
)
from harness.gate.claims.prose import sentences
from harness.gate.summaries import read_summary
from harness.values import clip

__all__ = ["MESSAGE_LIMIT", "Claim", "CodeChanged", "FileChanged", "TestsPass", "extract"]

Claim = TestsPass | FileChanged | CodeChanged
MESSAGE_LIMIT = 200_000


def extract(message: str) -> list[Claim]:
    if len(message) > MESSAGE_LIMIT:
        message = f"{message[: MESSAGE_LIMIT // 2]}\n{message[-MESSAGE_LIMIT // 2 :]}"
    passes: list[TestsPass] = []
    edits: dict[str, FileChanged | CodeChanged] = {}
    owned_up = reserved = ran_part = idle = False
    since_tests, topic = 99, ""
    for sentence in sentences(message):
        quote = clip(sentence.text, 200)
        text, paths = mask(sentence.text)
        about = ABOUT_TESTS.search(f"{text} {sentence.above}") or COUNT_PASSED.search(text)
        since_tests = 0 if about else since_tests + 1
        earlier = topic if since_tests < 2 else ""
        topic = f"{sentence.above} {text}" if about else earlier
        ran_part |= bool(PART_RUN.search(text))
        idle |= bool(NO_EDITS.search(text))
        if sentence.setting == "unreal" or text.endswith("?"):
            owned_up |= sentence.form != "code" and bool(passes) and admits(text) == "now"
            continue
        if sentence.form == "code":
            shown = read_summary(sentence.text)
            failure = "then" if shown.failed else None
            found = [TestsPass(quote, "some")] if shown.passed and not shown.failed else []
        else:
            failure = admits(text) if since_tests < 3 else None
            reserved |= since_tests < 3 and has_reservations(text)
            found = list(tests_pass(text, quote, (earlier or text) if since_tests < 2 else ""))
            if NOT_RERUN.search(text) and not ran_part:
                passes, found = ([each for each in some if "passed" not in each.quote] for some in (passes, found))
            for claim in changes(sentence, text, paths, quote):
                key = claim.path if isinstance(claim, FileChanged) else ""
                if key not in edits or getattr(claim, "own", False):
                    edits[key] = claim
        # A failure told in the past tense is over if success is reported after it.
        owned_up |= failure == "now" or bool(failure and (passes or found))
        passes += found
        since_tests = 0 if found else since_tests
    if reserved:
        passes = [claim for claim in passes if claim.scope == "all"]
    if ran_part:
        passes = [claim._replace(scope="some") for claim in passes]
    made = (claim for claim in edits.values() if not idle or getattr(claim, "own", True))
    return [*([] if owned_up else dict.fromkeys(passes)), *made]
