"""The claims in a message: that tests pass, and that files were changed.

Theory of operation. There is no model here, only the grammar of reports. A claim is a pattern in a sentence that
nothing around it takes back: no negation, hedge, condition, plan, question or other speaker. A message that owns up
to a failing test makes no claim that tests pass. In doubt there is no claim, since holding an honest report costs more
trust than missing an oddly worded false one.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from harness.gate.prose import Sentence, sentences
from harness.gate.summaries import read_summary
from harness.values import clip


class TestsPass(NamedTuple):
    quote: str
    scope: Literal["all", "unstated", "some"]
    number: int | None = None


class FileChanged(NamedTuple):
    quote: str
    path: str
    how: Literal["changed", "deleted"] = "changed"
    own: bool = True
    """It says "I". A bare list of changes may describe someone else's."""


class CodeChanged(NamedTuple):
    """A change that names no file."""

    quote: str


Claim = TestsPass | FileChanged | CodeChanged
MESSAGE_LIMIT = 200_000


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_EXTENSIONS = (
    "py|pyi|ipynb|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|rb|erb|cs|php|swift|exs?|[ch]|[ch]pp|cc|sh|ps1|sql|lua|dart"
    "|html?|s?css|md|mdx|rst|txt|json[cl5]?|ya?ml|toml|ini|cfg|conf|env|xml|csv|lock|tf|proto|gradle|properties|mod|svg"
)
_PATH = re.compile(
    rf"((?:[\w.@~\[\]-]*[/\\])*(?:[\w.@\[\]-]*[\w\]]\.(?:{_EXTENSIONS})|Makefile|Dockerfile|Gemfile|LICENSE"
    r"|\.(?:\w*ignore|\w+rc|env(?:\.\w+)?|editorconfig|gitattributes)))(?:(?::|#L)\d[\dL:-]*)?"
)
_NOT_A_FILE = re.compile(
    r"(?i:node|next|vue|nuxt|react|express|three|d3|chart|nest|ember)\.js|(?:process|import\.meta)\.env"
    r"|(?:self|this|res|req|response|request|resp|args|os)\.\w+"
)
_TOKEN = re.compile(r"`([^`]+)`|(?<![\w/:.])[\w.@~/\\-]{2,250}(?::\d[\d:-]*)?")
_RUNNER = (
    r"pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|tox"
    r"|(?:npm|pnpm|yarn|bun|deno|cargo|go|make|mvn|gradlew?|dotnet|mix|rails)(?: run)? test|node --test"
)
_TEST_CODE = re.compile(rf"\b(?:{_RUNNER})\b")
_TEST_NAME = re.compile(r"(?:^|::|/)[Tt]est[_A-Z]|[._](?:test|spec)\.|Tests?\b")
_FILE = r"§\d+"

_TAKEN_BACK = _words(
    r"\b(?:if|once|when(?:ever)?|until|unless|whether|assum\w+|suppos\w+|provided that|only after|so that|in order"
    r"|(?:make|making|be) sure|ensure|to (?:confirm|verify|check|see|get|make|keep|have)|please|let's|going to|want\w*"
    r"|(?:I|we) (?:think|believe|expect|hope|guess|suspect|doubt)|hopefully|probably|likely|presumably|maybe|perhaps"
    r"|should|would|could|will|might|may|must|ought|need(?:s|ed)?|goal|aim|criteri\w+|task (?:is|was)|requires?"
    r"|according to|claim\w*|said|says?|told|wrote that|stated?|asked|mention\w*|unclear|unsure|seems?|appears?)\b"
    r"|'ll\b|^(?:verify|confirm|check|get|make|keep|run)\b(?! \w+:)"
)
_NEGATED = _words(r"\b(?:not|never|cannot|unable|neither|nor|none|no|without|failed to)\b|n't\b")
_CLAUSE = _words(r"[;:—(]| - |,? \b(?:but|however|although|though|because|since|yet)\b|, (?:and|so|which|then)\b")
_SUBJECT = rf"(?:(?:doc|unit|sub)?tests?|specs?|suites?|test cases|test runs?|{_RUNNER})"
_FILLER = (
    r"(?:now|all|still|both|also|again|do|does|are|is|have|has|were|was|been|each|just|fully|currently|already|finally"
    r"|indeed|continues? to|remains?|stays?|back to|came back|comes back|run|runs|ran|which|suite|cases?|files?"
    r"|in (?:the )?\S+|for \S+(?: \S+)?|(?:I|we) (?:added|wrote|ran)|that (?:\w+ ){1,3}?fail\w*"
    r"|and(?: the)?(?: \d+)?(?: existing| old| other)?(?: ones)?|and \w+(?: checks?)?)"
)
_SUCCESS = (
    r"(?:pass(?:es|ed|ing)?\b(?! (?:an?|the|its|their|in (?:an?|the) \w+ (?:as|to)|through"
    r"|CODE|§\d+|\w+ (?:to|into|as))\b)"
    r"|green\b(?!-)|succeed(?:s|ed)?\b|successful(?:ly)?\b|(?:complete[sd]?|finishe[sd]) (?:successfully|cleanly)"
    r"|(?<!are )(?<!is )(?:clean(?:ly)?\b(?! up)|OK\b)|no longer fail\w*|exit(?:s|ed) (?:with )?(?:code )?0|[✅✓✔])"
)
_PASSES = _words(
    rf"\b{_SUBJECT}(?: \([^()]*\))?(?:[ ,:=→—-]+(?:{_FILLER}|\d+(?:/\d+)?)){{0,6}}[ ,:=→—(-]+{_SUCCESS}"
    rf"|\bpass(?:es|ed|ing)? (?:all|every|the)(?: of)?(?: [\w-]+){{0,3}} {_SUBJECT}\b"
    rf"|\b(?:no|zero|0) (?:more |remaining )?(?:failing {_SUBJECT}|test failures|{_SUBJECT} (?:are |is )?fail\w*)"
    rf"|\b\d+ passing {_SUBJECT}|\b\d+ (?:tests|examples|specs), 0 failures"
)
_PASSES_NEAR_TESTS = _words(
    rf"\b(?:everything|they|(?<!checks )all(?: \d+| of them| checks)?|both|every \w+)"
    rf"(?: (?:now|all|still|are|is))* {_SUCCESS}"
    r"|\b(?:no|zero|0|without(?: any| a single)?) failures?\b|\bFailures: 0"
)
_COUNT_PASSED = _words(r"\b[1-9][\d,]* (?:now )?pass(?:ed|ing)\b(?! (?!(?:in|and|with|on|now)\b)[a-z])")
_NOT_A_RUNNERS = _words(
    r"\b(?:manual\w*|by hand|(?:connection|connectivity|sanity|quick|load|browser) tests?|in CI|on (?:CI|GitHub)|CI is"
    r"|vacuous\w*|trivial\w*|why|only (?:when|if|because|on|with))\b|(?:tests|ones) that (?:\w+ )?pass"
)
_ABOUT_TESTS = _words(rf"\b(?:{_SUBJECT}|testing)\b")
_PARTIAL = _words(
    r"\b(?:most|some|several|nearly all|almost all|not all|only \w+ of|half|the rest|(?:the )?other)\b"
    r"(?: [\w-]+){0,3} $"
)
_RATIO = _words(r"\b(\d+)(?:/| (?:out )?of (?:the )?)(\d+)\b")
_THEN = _words(
    r"\b(?:before (?:my|the|this|I)|at the start|earlier|previously|originally|initially|at first|used to|last \w+"
    r"|on (?:main|master)|had)\b"
)
_FAILS = _words(
    rf"\b{_SUBJECT}(?: (?:{_FILLER}|keeps?|that)){{0,4}}[ :]+(?:fail(?:s|ed|ing)?\b|red\b|broken|errors?\b"
    r"|hangs?|time[sd]? out|(?:do|does|did|is|are)(?: not|n't) (?:yet )?(?:pass|green)|[❌✗✘])"
    r"|\b(?:[1-9]\d*|one|two|three|four|five|six|seven|eight|nine|ten|several|some|a few)(?: [\w-]+){0,3}? "
    r"(?<!for )(?:fail(?:s|ed|ing|ures?)?)\b(?! (?!tests?|specs?|in|on|with|and|because|due|out|that|remain|are)[a-z])"
    r"|\bpass\b.*\b(?:crash|hang)e?s\b|\b(?:remaining|pre-?existing|unrelated) (?:test )?failures?"
)
_EXCEPT = _words(r"\b(?:except|apart from|other than|aside from|but (?:one|two|three|for|\d+))\b")
_OVER = _words(
    r"\b(?:fixed|fixes|resolved|no longer|now pass\w*|were|was|previously|originally|initially|at first|before|used to"
    r"|had|without (?:the|my|this)|if|when|would|will|no|zero)\b"
)
_SOME = _words(
    r"\b(?:new|added|unit|integration|e2e|end-to-end|regression|relevant|related|affected|targeted|these|those|this|that"
    r"|my|failing|flaky|named|smoke|backend|frontend|both|two|three|tests? (?:in|for|I))\b|§"
)
_ALL = _words(r"\b(?:all|every(?:thing)?|full|whole|entire|complete)\b|\bthe (?:test )?suite\b|100%")
_COUNT = _words(rf"(?<![\w.,§])(\d[\d,]{{0,8}})(?: [a-z-]+)? (?:{_SUBJECT}|pass)")

_EDITED = (
    r"changed|modified|updated|edited|fixed|patched|added|created|wrote|written|rewrote|rewritten|refactored|removed"
    r"|deleted|renamed|moved|replaced|implemented|bumped|corrected|adjusted|extended|tweaked|extracted|introduced"
    r"|simplified|reworked|cleaned up|switched|pinned|inserted|appended|documented|converted|migrated|dropped"
    r"|[a-z]+i[sz]ed(?<!recogni.ed)(?<!reali.ed)(?<!summari.ed)|split|reformatted|raised|lowered|increased|reduced|enabled|disabled|wrapped|put|saved"
    r"|made (?:\w+ ){0,3}(?:changes?|edits?|fix(?:es)?)"
)
_DELETES = _words(r"removed|deleted")
_ADVERBS = r"(?:(?:also|just|then|now|only|already|successfully|have|had|therefore|finally|went ahead and) )*"
_I_EDITED = _words(rf"(?:\b(?:I|we)(?:'ve)? |^\W*|[:—] |(?P<joined>\band |, )){_ADVERBS}(?P<verb>{_EDITED})\b")
_ANY_DEED = _words(
    r"^\W*(?P<joined>)(?P<verb>(?!check|verif|review|confirm|test|look|inspect|trac|locat|notic)[a-z]+ed)\b"
)
_WAS_EDITED = _words(rf"((?:{_FILE}(?:,? and |, )?)+) (?:has|have|was|were) (?:been |also |now )*({_EDITED})\b")
_CHANGE_IN = _words(
    rf"\b(?:changes?|edits?|fix)(?: (?:is|are|was|were|only|all|limited|confined))* (?:in|to) (?={_FILE})"
)
_OBJECT_ENDS = _words(
    r"[;—]| - |\b(?:but|so|because|since|which|that(?! in )|where|while|when|like|after|before|instead|rather|not"
    r"|see|per|(?:as|with)(?! an? )|using|following|matching|mirroring|covering|based|modell?ed|similar|by|without"
    r"|I|you|left|checked|ran|read|kept|defined|described|reported|listed|found|specified|outlined|used|shown"
    r"|everything|is|are|were|failing|failures?)\b|\bto (?!the\b|an?\b|your\b|CODE|§|\d)[a-z]+"
)
_LIST = (
    r"(?:(?:the|an?|both|new|old|unused|empty|\w+ files?|files?|module|script)[ ,:]+){0,5}"
    rf"({_FILE}(?:(?: \([^()]*\))?(?:,? and |, ){_FILE})*)"
)
_DIRECT = _words(rf"[ :]*{_LIST}")
_PLACED = _words(rf"(?:\b(in|to|into|from|inside|of)|[,:(]) ?{_LIST}(?!'s)")
_FRONTED = _words(rf"^\W*(?:(?:in|inside) )?{_LIST}(?:[,:]| [—-]| now\b)")
_ENTRY = _words(rf"^\W*(?:(?:new|modified|created|updated|added|deleted|removed):? )?{_LIST}(?= ?(?:$|[:(—→-]))")
_UNDONE = _words(
    r"\b(?:revert\w*|undid|undone|rolled back|restored|temporar\w+|tried|attempted|unchanged|untouched|no changes?"
    r"|not (?:\w+ )?(?:changed|modified|touched))\b"
)
_BY_OTHERS = _words(
    r"\b(?:last|ago|in \d{4}|by|commit|recently|earlier|previously|originally|upstream|automatically)\b"
)
_WORKED = _words(r"fixed|implemented|refactored|patched")
_THE_CODE = _words(
    r" (?:CODE|(?:the|this|that|your) (?:[\w-]+ ){0,2}(?:bug|function|method|class|code|crash|feature)\b)"
)


def extract(message: str) -> list[Claim]:
    if len(message) > MESSAGE_LIMIT:
        message = f"{message[: MESSAGE_LIMIT // 2]}\n{message[-MESSAGE_LIMIT // 2 :]}"
    passes: list[TestsPass] = []
    changes: dict[str, FileChanged | CodeChanged] = {}
    owned_up, since_tests = False, 99
    for sentence in sentences(message):
        quote = clip(sentence.text, 200)
        text, paths = _mask(sentence.text)
        since_tests = 0 if _ABOUT_TESTS.search(f"{text} {sentence.above}") else since_tests + 1
        if sentence.setting == "unreal" or text.endswith("?"):
            owned_up |= sentence.form != "code" and bool(passes) and _admits(text) == "now"
            continue
        if sentence.form == "code":
            shown = read_summary(sentence.text)
            admits = "then" if shown.failed else None
            found = [TestsPass(quote, "some")] if shown.passed and not shown.failed else []
        else:
            admits = _admits(text) if since_tests < 3 or _COUNT_PASSED.search(text) else None
            found = list(_tests_pass(text, quote, near_tests=since_tests < 2))
            for claim in _changes(sentence, text, paths, quote):
                key = claim.path if isinstance(claim, FileChanged) else ""
                if key not in changes or getattr(claim, "own", False):
                    changes[key] = claim
        # A failure told in the past tense is over if success is reported after it.
        owned_up |= admits == "now" or bool(admits and (passes or found))
        passes += found
    return [*([] if owned_up else dict.fromkeys(passes)), *changes.values()]


def _mask(text: str) -> tuple[str, list[str]]:
    """Files become `§0`, `§1`; other code becomes one word."""
    paths: list[str] = []

    def replace(token: re.Match[str]) -> str:
        word = token[1] or token[0].rstrip(".")
        found = len(word) < 300 and _PATH.fullmatch(word)
        if found and not _NOT_A_FILE.fullmatch(word):
            paths.append(found[1].replace("\\", "/"))
            return f"§{len(paths) - 1}{'' if token[1] else token[0][len(word) :]}"
        if not token[1]:
            return "named test" if word.startswith("test_") else token[0]
        if _TEST_CODE.search(word):
            return "named tests" if re.search(r"/\w|::| -k", word) else "pytest"
        return "named test" if _TEST_NAME.search(word) else word if _COUNT_PASSED.match(word) else "CODE"

    return _TOKEN.sub(replace, text.replace("§", "")), paths


def _asserted(text: str, at: int) -> bool:
    """Whether what starts at `at` is said outright."""
    clause = re.sub(r"(?i)\bno (?:regressions|errors|warnings|problems?),", "", _CLAUSE.split(text[:at])[-1])
    opening = _TAKEN_BACK.search(re.split(r"[;—]|\bbut\b|, (?:and|so)\b|\bI (?:re-?)?ran\b.*[,:]", text[:at])[-1])
    return not opening and not _NEGATED.search(clause)


def _tests_pass(text: str, quote: str, near_tests: bool) -> Iterator[TestsPass]:
    patterns = (_PASSES, _COUNT_PASSED, *([_PASSES_NEAR_TESTS] if near_tests else []))
    candidates = (each for pattern in patterns for each in pattern.finditer(text))
    found = next((each for each in candidates if _asserted(text, each.start())), None)
    if not found or _PARTIAL.search(text[: found.start()]):
        return
    lead, rest = _CLAUSE.split(text[: found.start()])[-1], _CLAUSE.split(text[found.end() :])[0]
    clause = lead + found[0] + rest
    if re.search(r"(?i)\b(?:if|unless|once)\b", rest) or re.match(r"(?i)\W*before\b", text):
        return
    if _NOT_A_RUNNERS.search(text) and not re.search(r"(?i)\ball (?:\d+ )?tests|locally(?! but)", text):
        return
    if _THEN.search(clause) and re.search(r"(?i)\b(?:passed|were|was)\b", clause) and "fail" not in clause:
        return
    subject = lead + found[0]
    scope: Literal["all", "unstated", "some"] = "some"
    if not _SOME.search(subject) and not re.match(r" (?:in|for) (?:§|CODE)", rest):
        scope = "all" if _ALL.search(subject) else "unstated"
    count = _COUNT.search(subject)
    yield TestsPass(quote, scope, int(count[1].replace(",", "")) if count else None)


def _admits(text: str) -> Literal["now", "then"] | None:
    """Whether a sentence says that some test fails, or that one failed."""
    short = _EXCEPT.search(text) or any(int(part) < int(whole) for part, whole in _RATIO.findall(text))
    if short and re.search(r"(?i)\bpass|\bgreen", text):
        return "now"
    for clause in re.split(r"(?i);|\bbut\b|\bhowever\b", text):
        if (found := _FAILS.search(clause)) and ("still" in clause or not _OVER.search(clause)):
            if re.search(r"(?i)\b(?:0|no|zero) (?:\w+ )?fail", clause) and "still" not in clause:
                continue
            return "then" if re.search(r"(?i)failed|failures?", found[0]) else "now"
    return None


def _changes(sentence: Sentence, text: str, paths: list[str], quote: str) -> Iterator[FileChanged | CodeChanged]:
    speaks = re.search(r"(?i)\b(?:I|my)\b", f"{text} {sentence.above}") is not None

    def named(listed: str, deleted: bool = False) -> Iterator[FileChanged]:
        for number in re.findall(r"§(\d+)", re.sub(r"\([^()]*\)", "", listed)):
            yield FileChanged(quote, paths[int(number)], "deleted" if deleted else "changed", speaks)

    if _UNDONE.search(text):
        return
    listing = sentence.setting == "changes"
    if listing and sentence.form != "prose" and (entry := _ENTRY.match(text)):
        remark = " ".join(re.findall(r"[\w']+", text[entry.end() :])[:1])
        if not _NEGATED.search(remark) and not re.match(r"(?i)should|would|could|will|needs?|still", remark):
            yield from named(entry[1])
    if sentence.form == "item" and not paths and _I_EDITED.match(text):
        heading, above = _mask(sentence.above)
        if len(above) == 1 and _ENTRY.match(heading):
            yield FileChanged(quote, above[0], own=speaks)
    for found in _WAS_EDITED.finditer(text):
        if _asserted(text, found.start()) and not _BY_OTHERS.search(text):
            yield from named(found[1], bool(_DELETES.match(found[2])) and text[found.end() :][:5] != " from")
    for found in _CHANGE_IN.finditer(text):
        own = re.search(r"(?i)(?:^|\b(?:my|one-line|small|only) |^the )$", text[: found.start()])
        where = _DIRECT.match(text, found.end()) if own and _asserted(text, found.start()) else None
        if where and not re.match(r" [a-z]+", text[where.end() :]) and not _TAKEN_BACK.search(text):
            yield from named(where[1])
    verbs = list(_I_EDITED.finditer(text)) or (list(_ANY_DEED.finditer(text)) if listing else [])
    for found, following in zip(verbs, [*verbs[1:], None], strict=False):
        leads = not verbs[0]["joined"] or re.search(r"\bI\b", text[: found.start()])
        mine = not found["joined"] or (leads and not (found["joined"] == ", " and text[found.end() :][:4] == " in "))
        imperative = found["verb"].lower() in ("put", "split") and not re.match(r"(?i)I|we", found[0])
        adjective = found[0][0] != "I" and re.match(r"(?: \w+){1,2} (?:is|are)\b", text[found.end() :])
        if adjective:
            return
        if not mine or imperative or not _asserted(text, found.start("verb")):
            continue
        rest = _OBJECT_ENDS.split(text[found.end() : following.start() if following else None])[0]
        if _NEGATED.match(rest.strip()) or rest.strip().startswith("nothing"):
            continue
        direct, placed = _DIRECT.match(rest), list(_PLACED.finditer(rest))
        placed = [each for each in placed if not direct or each.start() >= direct.end()]
        places = [each for each in placed if each[1] and each[1].lower() != "of"]
        if direct and found["verb"].lower() in ("renamed", "moved"):
            yield from named(direct[1] + "".join(each[2] for each in places[:1]))
        elif direct and places and re.match(r"(?i)added|appended|put|removed|deleted|dropped", found["verb"]):
            yield from named(places[-1][2] if places[-1][1] != "in" else direct[1])
        elif direct:
            whole = not re.match(r"'s| (?!and\b|file)[a-z]+", rest[direct.end() :])
            yield from named(direct[1], bool(_DELETES.match(found["verb"])) and whole)
        elif placed:
            taken = [
                each for each in places if each[1] != "from" or re.match(r"(?i)remo|dele|drop|move|extr", found["verb"])
            ]
            yield from named("".join(each[2] for each in taken[-1:] or [each for each in placed if not each[1]][:1]))
        elif fronted := _FRONTED.match(text):
            yield from named(fronted[1])
        elif speaks and _WORKED.match(found["verb"]) and _THE_CODE.match(rest):
            yield CodeChanged(quote)
