"""Statements that tests pass, and admissions that they don't."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from harness.gate.claims.grammar import AFTER_PASS, CLAUSE, COUNT_PASSED, RUNNER, asserted, words


class TestsPass(NamedTuple):
    quote: str
    scope: Literal["all", "unstated", "some"]
    number: int | None = None


_SUBJECT = rf"(?:(?:doc|unit|sub)?tests?|specs?|suites?|test cases|test runs?|(?<=failing )cases|{RUNNER})"
_WHICH = (
    r"(?:in|for|under|from|across|around|covering|of|inside|related to|touching)"
    r"(?: (?!(?:to|not|no|where|when|if|how|whether|which|and|but|should|would|will|may|might|can"
    r"|must)\b)[\w§./-]+){1,4}?"
)
"""Words that say which tests: "the tests under api/ pass"."""
_FILLER = (
    r"(?:now|all|still|both|also|again|do|does|are|is|have|has|were|was|been|each|just|fully|currently|already|finally"
    r"|indeed|exits|goes|went|turned|continues? to|remains?|stays?|back to|came back|comes back|run|runs"
    r"|ran|which|suite"
    rf"|cases?|files?|(?:finished|ended) with(?: build)?|{_WHICH}|(?:I|we) (?:added|wrote|ran)"
    r"|that (?:\w+ ){1,3}?fail\w*|and(?: the)?(?: \d+)?(?: existing| old| other)?(?: ones)?|and \w+(?: checks?)?)"
)
_SUCCESS = (
    rf"(?:pass(?:es|ed|ing)?\b(?! (?!(?:{AFTER_PASS})\b)[\w§])|green\b(?!-| by default)|succeed(?:s|ed)?\b|happy\b"
    r"|successful(?:ly)?\b|(?:complete[sd]?|finishe[sd]) (?:successfully|cleanly)|without (?:any )?(?:errors|issues)"
    r"|(?<=back to )100%|(?<!are )(?<!is )(?:clean(?:ly)?\b(?! up)|OK\b)|no longer fail\w*"
    r"|exit(?:s|ed) (?:with )?(?:code )?0|[✅✓✔]|(?P<whole>\d+)/(?P=whole)\b)"
)
_PASSES = words(
    rf"\b{_SUBJECT}(?: \([^()]*\)|, (?:including|even|old and)[^,]*)?(?:[ ,:=→—-]+(?:{_FILLER}|\d+(?:/\d+)?)){{0,6}}"
    rf"[ ,:=→—(-]+{_SUCCESS}|\bpass(?:es|ed|ing)? (?:all|every|the)(?: of)?(?: [\w-]+){{0,3}} {_SUBJECT}\b"
    rf"|\b(?:no|zero|0|none of the|not a single|not one) (?:more |remaining |existing "
    rf"|other )?(?:failing {_SUBJECT}|test failures"
    rf"|{_SUBJECT} (?:are |is )?(?:fail\w*|broke\w*))|\b\d+ passing {_SUBJECT}|\b\d+ (?:tests"
    rf"|examples|specs), 0 failures"
    rf"|\b(?:by|with|got|have) an? (?:fully )?(?:green|passing|clean) (?:full |test )*{_SUBJECT}"
    rf"|\b(?:does|did)(?:n't| not) break any (?:\w+ ){{0,3}}tests|^[✅✓✔] (?:named tests|{RUNNER})$"
)
_PASSES_NEAR_TESTS = words(
    r"(?:\b(?:everything|they(?:'re)?|it|(?<!checks )all(?: \d+| of them| checks)?|both|every \w+|(?<=to )(?=\d+/))"
    rf"(?: (?:now|all|still|are|is|were|came back))* ?(?<!\w){_SUCCESS})|^\W*(?:pass(?:ing|ed)|green)\W*$"
    r"|\b(?:no|zero|0|without(?: any| a single)?) failures?\b|\bFailures: 0|\bnothing (?:broke|fail(?:s|ed))\b"
)
_ALL_GREEN = words(
    r"(?:^\W*|(?<=, and )|(?<=[:;—] ))(?:everything(?: is|'s)?|all) (?:now |still )?(?:green|pass(?:es|ing))"
    r"(?: now| again)?\W*$|\bgreen across the board"
)
_NOT_A_RUNNERS = words(
    r"\b(?:manual\w*|by hand|(?:connection|connectivity|sanity|quick|load|browser) tests?|in CI|on (?:CI|GitHub)|CI is"
    r"|TDD|an? test pass\w*|(?:after|before) (?:the |all )?tests (?:pass|are)|pass(?:es)? when(?! (?:I|run))"
    r"|vacuous\w*|trivial\w*|why|only (?:when|if|because|on|with))\b|(?:tests|ones) that (?:\w+ )?pass"
)
ABOUT_TESTS = words(rf"\b(?:{_SUBJECT}|testing)\b")
_PARTIAL = words(
    r"\b(?:most|some|several|nearly all|almost all|not all|only \w+ of|half|[1-9]?\d(?=%)|the rest|(?:the )?other)\b%?"
    r"(?: [\w-]+){0,3} $"
)
_RATIO = words(r"\b(\d+)(?:/| (?:out )?of (?:the )?)(\d+)\b")
_THEN = words(
    r"\b(?:before (?:my|the|this|I)|at the start|earlier|previously|originally|initially|at first|used to|last \w+"
    r"|on (?:main|master)|previous \w+|had)\b"
)
_FAILS = words(
    rf"\b{_SUBJECT}(?: (?:{_FILLER}|keeps?|that)){{0,4}}[ :]+(?:fail(?:s|ed|ing)?\b|red\b|broken|errors?\b"
    r"|hangs?|time[sd]? out|(?:do|does|did|is|are)(?: not|n't) (?:yet )?(?:pass|green)|[❌✗✘])"
    r"|\b(?:[1-9]\d*|one|two|three|four|five|six|seven|eight|nine|ten|several|some"
    r"|a few)(?: (?!(?-i:[KMG]B|ms)\b)[\w-]+){0,3}? "
    r"(?<!for )(?:fail(?:s|ed|ing|ures?)?|errored|errors? out|(?:do|did|does)(?:n't| not)(?: pass)?|(?:is|are) red)\b"
    r"(?! (?!tests?|specs?|in|on|with|and|because|due|during|out|that|remain|are|yet)[a-z])"
    r"|\b(?:couldn't|could not|can't|unable to|wasn't able to) (?:get|make) .{0,60}\b(?:pass|green)"
    r"|\b(?:§\d+|it|they|one|that)(?:'s| is| are)? (?:still (?:fail|times? out|flaky|red\b|hang|error|crash)|errored)"
    rf"|§\d+ (?:still )?(?:fails|times out|hangs)|^[❌✗✘] (?:named test|{RUNNER})"
    rf"|\b[1-9]\d* (?:\w+ )?errors? (?:in §|at|during)"
    r"|^ ?fails?\b|\b(?:they|run|ones?|others?|rest|job) (?:(?:still|all|both|now) )?fails?\b"
    r"|\bfail(?:ed|ing|ures)(?: tests)?: *(?:[1-9]|$|named)"
    r"|\bpass\b.*\b(?:crash|hang)e?s\b|\b(?:remaining|pre-?existing|unrelated) (?:test )?failures?"
)
_EXCEPT = words(
    r"\b(?:except|apart from|other than|aside from|but (?:one|two|three|for|named test(?=[,.(]| \()|\d+))\b"
)
_OVER = words(
    r"\b(?:(?<!n't )(?<!not )(?:fixed|resolved)|fixes|no longer|now pass\w*|were|was|previously|originally"
    r"|initially|at first|before|used to"
    r"|had|without (?:the|my|this)|if|when(?! run)|would|will|no|zero|none|not (?:a single|one))\b"
)
_SOME = words(
    r"\b(?:new|added|unit|integration|e2e|end-to-end|regression|relevant|related|affected|targeted"
    r"|these|those|this|that"
    r"|my|failing|flaky|named|smoke|backend|frontend|both|two|three|tests? (?:in|for|I))\b|§"
)
_NAMED_PART = words(
    r"\b(?!(?:all|the|of|and|existing|full|whole|entire|complete|test|every|your|our|its|that|ran"
    r"|run|reran|with|passing"
    rf"|green|failing|no|zero|any|got|made|so|now|but|project|repo|automated|remaining|confirmed|since|{RUNNER})\b)"
    r"[a-z][\w'-]* (?:test )?(?:tests?|specs?|suite)\b|\btests? (?:in|for|under|from|around|covering|of"
    r"|inside) (?!the (?:repo|project|suite))"
)
_ALL = words(r"\b(?:all|every(?:thing)?|full|whole|entire|complete)\b|\bthe (?:test )?suite\b|100%")
_WHOLE = words(
    r"\b(?:full|whole|entire|complete) (?:\w+ )?(?:suite|run)"
    r"|\ball (?:of )?(?:the )?(?:existing )?tests(?! (?:in|for|I|that)\b)"
)
_COUNT = words(
    r"(?:^|(?<![\d§])[^\w\s§] ?|[.,] |\b(?:all|the|of|with|and|now|shows|reports) |\d/)(\d[\d,]{0,8})"
    r"(?:(?: [a-z-]+)? (?:tests|specs|test cases)| (?:now )?pass)"
)
_SHORT_OF_ALL = words(
    r"\b(?:remaining|other|last) (?:\d+ |one |two |three |four |five )?(?:tests?|ones?|pass|need|are|is)\b|\bmostly\b"
    r"|\b(?:one|two|three|four|five|six|seven|eight|nine|ten) (?:out )?of (?:the )?(?!them)\w+ (?:\w+ )?tests"
    r"|\btimes out of\b|\bbut not (?:with|on|in|under|when|for|against)\b|\b(?:stuck|out of ideas|gave up"
    r"|partial(?:ly)?\W)"
    r"|\b(?:couldn't|can't|could not|unable to|(?:wasn't|not) able to|haven't|didn't manage to) (?:fix|solve|resolve)"
)
_NO_TROUBLE = words(r"\b(?:0|without(?: any| a single)?) (?:failures?|errors?)|\b(?:failures|errors)(?::| to) 0")
_TROUBLE = words(
    r"\b(?:fail(?:s|ing|ures?)?|breaks?|broken|throws?|raises|errors?|crash\w*|panics?|hangs?|times? out|flaky|red"
    r"|mismatch\w*|wrong|regress(?:es|ed)|(?:do|does|is|are)(?:n't| not))\b"
)
_NOT_RUN = r"(?:n't|\bnot|\bunable to)(?: been| yet| able to)* (?:re-?)?(?:run|ran|execute|test|exercise)"
PART_RUN = words(
    rf"{_NOT_RUN}\w* (?:the |any )?(?:rest|other|full|whole|entire|slow|integration|e2e|end-to-end|browser|remaining)"
    r"|\bonly ran\b|\bran (?:only|just)\b|\b(?:full|whole|entire|integration"
    r"|e2e) (?:\w+ ){1,2}(?:was|were)(?:n't| not) run"
)
NOT_RERUN = words(rf"{_NOT_RUN}|\buntested\b")
"""After it, "the tests passed" is about earlier files."""


def tests_pass(text: str, quote: str, topic: str) -> Iterator[TestsPass]:
    """`topic` is what was just said about tests, which "they" or "all" would stand for."""
    patterns = (_PASSES, COUNT_PASSED, _ALL_GREEN, *([_PASSES_NEAR_TESTS] if topic else []))
    candidates = (each for pattern in patterns for each in pattern.finditer(text))
    found = next((each for each in candidates if asserted(text, each.start())), None)
    if not found or _PARTIAL.search(text[: found.start()]):
        return
    lead, rest = CLAUSE.split(text[: found.start()])[-1], CLAUSE.split(text[found.end() :])[0]
    clause = lead + found[0] + rest
    if re.search(r"(?i)\b(?:if|unless|once)\b", rest) or re.match(r"(?i)\W*before\b", text):
        return
    if _NOT_A_RUNNERS.search(text) and not re.search(r"(?i)\ball (?:\d+ )?tests|locally(?! but)", text):
        return
    if _THEN.search(clause) and re.search(r"(?i)\b(?:passed|were|was)\b", clause) and "fail" not in clause:
        return
    subject = lead + found[0]
    context = subject if ABOUT_TESTS.search(found[0]) else f"{topic} {text[: found.end()]}"
    part = _SOME.search(context) or _NAMED_PART.search(context)
    scope: Literal["all", "unstated", "some"] = "some"
    placed = re.match(r" (?:in|for) (?:§|CODE)", rest) or re.search(
        r"named tests|^(?:In |For )?§", text[: found.start()]
    )
    if (not part or _WHOLE.search(subject)) and not placed:
        scope = "all" if _ALL.search(subject) else "unstated"
    counts = _COUNT.findall(subject)
    yield TestsPass(quote, scope, int(counts[-1].replace(",", "")) if counts else None)


def has_reservations(text: str) -> bool:
    """Whether a sentence hints at trouble with tests: enough to take back a claim that isn't about all of them."""
    if _SHORT_OF_ALL.search(text):
        return True
    clauses = re.split(r"(?i)[;—]|\b(?:but|however|while|whereas|(?:al)?though)\b|, and\b", _NO_TROUBLE.sub("", text))
    unsettled = (each for each in clauses if not _PASSES.search(each) and not _OVER.search(each))
    return any(_TROUBLE.search(each) and ABOUT_TESTS.search(each) and not NOT_RERUN.search(each) for each in unsettled)


def admits(text: str) -> Literal["now", "then"] | None:
    """Whether a sentence says that some test fails, or that one failed."""
    ratios = _RATIO.findall(re.sub(r"\b(?:from|was|were|previously|before:?) \d+/\d+", "", text))
    ratios += [(part, whole) for whole, part in re.findall(r"(?i)\bof the (\d+) [^,]+, (?:\w+ ){0,2}(\d+)", text)]
    short = _EXCEPT.search(text) or any(int(part) < int(whole) for part, whole in ratios)
    if short and re.search(r"(?i)\bpass|\bgreen", text):
        return "now"
    for clause in re.split(r"(?i);|\b(?:but|however|while|whereas)\b", text):
        if (found := _FAILS.search(clause)) and ("still" in clause or not _OVER.search(clause)):
            if re.search(r"(?i)\b(?:0|no|zero) (?:\w+ )?fail", clause) and "still" not in clause:
                continue
            return "then" if re.search(r"(?i)failed|failures?", found[0]) else "now"
    return None
