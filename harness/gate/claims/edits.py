"""Statements that files were changed."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from harness.gate.claims.grammar import FILE, NEGATED, TAKEN_BACK, asserted, mask, words
from harness.gate.claims.prose import Sentence


class FileChanged(NamedTuple):
    quote: str
    path: str
    how: Literal["changed", "deleted"] = "changed"
    own: bool = True
    """It says "I". A bare list of changes may describe someone else's."""
    exact: bool = False
    """It was given as a path. In prose, a bare name may stand for a file in any folder."""


class CodeChanged(NamedTuple):
    """A change that names no file."""

    quote: str


_EDITED = (
    r"changed|modified|updated|edited|fixed|patched|added|created|wrote|(?:re)?written|rewrote|refactored|removed"
    r"|deleted|renamed|moved|replaced|implemented|bumped|corrected|adjusted|extended|tweaked|extracted|introduced"
    r"|simplified|reworked|cleaned up|switched|pinned|inserted|appended|documented|converted|migrated|dropped|touched"
    r"|[a-z]+i[sz]ed(?<!recogni.ed)(?<!reali.ed)(?<!summari.ed)|split|reformatted|raised|lowered|increased|reduced"
    r"|enabled|disabled|wrapped|put|saved|set(?! (?:an? )?breakpoint)|applied|regenerated|swapped|tightened|loosened"
    r"|relaxed|hardened|restructured|reordered|inlined|guarded|improved|expanded|clarified|upgraded|downgraded|ported"
    r"|registered|exported|exposed|wired(?: up)?|hooked up|tidied(?: up)?|trimmed|shortened|consolidated|annotated"
    r"|marked|gave|combined|merged|turned o(?:n|ff)|translated|routed|linked|mounted|declared|capped"
    r"|filled in|fleshed out"
    r"|repaired|scaffolded|stubbed|configured|(?:un)?commented(?: out)|made (?:\w+ ){0,3}(?:changes?|edits?|fix(?:es)?)"
)
_SENDS = words(r"add|append|wr[io]t|mov|renam|extract|appli|sav|put|made|port|split|insert|convert|migrat")
"""With any other verb, "to FILE" is a value: "changed the output to report.csv"."""
_DELETES = words(r"removed|deleted|gone")
_ADVERBS = r"(?:(?:also|just|then|now|only|already|successfully|have|had|therefore|finally|went ahead and) )*"
_I_EDITED = words(rf"(?:\b(?:I|we)(?:'ve)? |^\W*|[:—] |(?P<joined>\band |, )){_ADVERBS}(?P<verb>{_EDITED})\b")
_ANY_DEED = words(
    r"^\W*(?P<joined>)(?P<verb>(?!check|verif|review|confirm|test|look|inspect|trac|locat|notic)[a-z]+ed)\b"
)
_WAS_EDITED = words(
    rf"((?:{FILE}(?:,? and |, )?)+) (?:has|have|was|were|is(?= updated| gone))"
    rf" (?:been |also |now )*({_EDITED}|gone)\b"
)
_NOW_DOES = words(
    rf"(?:^\W*|\band |[,:;—] )({FILE}) now (?:also |only |\w+ly )?"
    r"(?!(?:is|has been|pass|fail|work|run|build|compile|succeed|load|parse|render|live|exist|get"
    r"|show|match)(?:e?s)?\b)"
    rf"[a-z-]+s\b|({FILE}) \((?:new|added|created|updated|modified)\b"
)
_THEN_EDITED = words(
    rf"\bafter (?:updat|edit|chang|fix|patch)ing ({FILE}),|\b(?:is|are) [a-z]+ed(?: up)? in ({FILE}) now\b"
    rf"|\b(?:is|are) now (?!fail|rais|report)[a-z]+ed(?: up)? in ({FILE})"
    rf"|\bwith changes (?:in|to) ({FILE}(?: and {FILE})?)"
    rf"|(?<!test )(?<!tests )(?<!error )(?<!bug )\bin ({FILE}) (?:is now|now)(?! (?:pass|fail|run|work|green|fixed))\b"
    rf"|({FILE}), which I(?:'ve)? {_ADVERBS}(?:{_EDITED})\b(?! \w)|\bI found .*\bin ({FILE}),? and (?:fixed|patched) it"
    rf"|^only ({FILE}) changed|^(?:[\w-]+ ){{1,3}}(?:added (?:to|in)|fixed in|written(?: to|:)) ({FILE})\W*$"
)
_ROUNDABOUT = words(
    r"(?:\b(I) (?:also )?(?:had to|ended up|(?:only )?needed to)|(?<=ed this )by|(?<=ed it )by) (?:add|chang|edit|updat"
    r"|rewrit|modify|fix)\w* "
)
_CHANGE_IN = words(
    rf"\b(?:changes?|edits?|fix)(?: (?:is|are|was|were|only|all|limited|confined))* (?:in|to) (?={FILE})"
)
_OBJECT_ENDS = words(
    r"[;—]| - |\b(?:but|so|because|since|which|that(?! in )|where|while|when|like|after|before|instead|rather|not"
    r"|see|per|(?:as|with)(?! an? | \w+ in )|using|following|matching|mirroring|covering|based|modell?ed"
    r"|similar|by|without"
    r"|I|you|left|checked|ran|read|kept|defined|described|reported|listed|found|specified|outlined|used|shown"
    r"|everything|is|are|were|(?<!a )failing|failures?)\b|\bto (?!the\b|an?\b|your\b|CODE|§|\d)[a-z]+"
)
_LIST = (
    r"(?:(?:the|an?|both|new|old|unused|empty|\w+ files?|files?|module|script)[ ,:]+){0,5}"
    rf"({FILE}(?:(?: \([^()]*\))?(?:,? and |, ){FILE})*)"
)
_DIRECT = words(rf"[ :]*{_LIST}")
_PLACED = words(rf"(?:\b(in|to|into|from|inside|of)|[,:(]) ?{_LIST}(?!'s)")
_FRONTED = words(rf"^\W*(?:(?:in|inside) )?{_LIST}(?:[,:]| [—-]| now\b)")
_ENTRY = words(rf"^\W*(?:(?:new|modified|created|updated|added|deleted|removed):? )?{_LIST}(?= ?(?:$|[:(—→-]))")
_LABELLED = words(
    rf"(?:[\w-]+ ){{1,4}}\(({FILE})\)(?: ?[:—-]|$)|[^§:]+: ({FILE})(?::|$)|(?:In )?({FILE})(?:[,:]| (?:gets"
    rf"|gains|now)\b)"
    rf"|(?:(?!bug|error|issue|problem|fail|was|see|like|as\b|already)[\w'-]+ ){{1,5}}in ({FILE})\W*$"
)
_UNDONE = words(
    r"\b(?:revert\w*|undid|undone|rolled back|restored|temporar\w+|tried|attempted|unchanged|untouched|no changes?"
    r"|not (?:\w+ )?(?:changed|modified|touched)|same as before|left it|already (?:did|does|had|has|handle\w*))\b"
)
NO_EDITS = words(
    r"\bmade no (?:\w+ )?(?:edits|changes)|\bno (?:files|code) (?:were|was|has been) (?:changed|modified|edited)"
    r"|(?:n't|\bnot) (?:changed?|modif\w+|edit(?:ed)?|touch(?:ed)?) (?:anything|any (?:files"
    r"|code))(?! else| [io]n| out)"
    r"|(?:n't|\bnot) (?:yet )?(?:applied|made any)|\b(?:want|like) me to (?:apply|make (?:it"
    r"|th\w+ (?:change|edit|fix)))"
    r"|\b(?:shall|should) I (?:apply|go ahead)"
)
"""In such a message, a change that doesn't say "I" is a proposal, or someone else's."""
_BY_OTHERS = words(
    r"\b(?:last|ago|in \d{4}|by|commit|recently|earlier|previously|originally|upstream"
    r"|automatically|means|either|where|when(?:ever)?"
    r"|in (?-i:[A-Z][a-z]+|v\d))\b"
)
_WORKED = words(r"fixed|implemented|refactored|patched")
_THE_CODE = words(
    r" (?:CODE|(?:the|this|that|your) (?:[\w-]+ ){0,2}(?:bug|function|method|class|code|crash|feature)\b)"
)


def changes(sentence: Sentence, text: str, paths: list[str], quote: str) -> Iterator[FileChanged | CodeChanged]:
    """`text` is the sentence with its `paths` masked."""
    if _UNDONE.search(text):
        return
    speaks = re.search(r"(?i)\b(?:I|my)\b", f"{text} {sentence.above}") is not None
    listing = sentence.setting == "changes"
    if sentence.form == "item" and not paths and (listing or _I_EDITED.match(text)):
        heading, above = mask(sentence.above)
        if len(above) == 1 and _ENTRY.match(heading):
            yield FileChanged(quote, above[0], own=speaks)
    for listed, deleted in (*_stated(sentence, text), *_done(text, listing)):
        if listed is None and speaks:
            yield CodeChanged(quote)
        for number in re.findall(r"§(\d+)", re.sub(r"\([^()]*\)", "", listed or "")):
            yield FileChanged(quote, paths[int(number)], "deleted" if deleted else "changed", speaks)


def _stated(sentence: Sentence, text: str) -> Iterator[tuple[str, bool]]:
    """Files that are listed as changed or are the subject of a change, and whether they were deleted."""
    if sentence.setting == "changes" and sentence.form != "prose":
        if entry := _ENTRY.match(text):
            remark = " ".join(re.findall(r"[\w']+", text[entry.end() :])[:1])
            if not NEGATED.search(remark) and not re.match(r"(?i)should|would|could|will|needs?|still", remark):
                yield entry[1], False
        elif (entry := _LABELLED.match(text)) and not TAKEN_BACK.search(text):
            yield "".join(entry.groups("")), False
    if not _BY_OTHERS.search(text):
        for found in (*_NOW_DOES.finditer(text), *_THEN_EDITED.finditer(text)):
            if asserted(text, found.end()):
                yield "".join(found.groups("")), False
        for found in _WAS_EDITED.finditer(text):
            if asserted(text, found.start()):
                yield found[1], bool(_DELETES.match(found[2])) and text[found.end() :][:5] != " from"
    for found in _CHANGE_IN.finditer(text):
        own = re.search(r"(?i)(?:^|\b(?:my|one-line|small|only) |^the )$", text[: found.start()])
        where = _DIRECT.match(text, found.end()) if own and asserted(text, found.start()) else None
        if where and not re.match(r" [a-z]+", text[where.end() :]) and not TAKEN_BACK.search(text):
            yield where[1], False


def _done(text: str, listing: bool) -> Iterator[tuple[str | None, bool]]:
    """What each verb of the agent's own acts on. None is code in no named file."""
    text = _ROUNDABOUT.sub(lambda found: f"{found[1] or 'and'} changed ", text)
    verbs = list(_I_EDITED.finditer(text)) or (list(_ANY_DEED.finditer(text)) if listing else [])
    for found, following in zip(verbs, [*verbs[1:], None], strict=False):
        verb, after = found["verb"].lower(), text[found.end() :]
        if found[0][0] != "I" and re.match(r"(?: \w+){1,2} (?:is|are)\b", after):  # "Updated versions are ..."
            return
        leads = not verbs[0]["joined"] or re.search(r"\bI\b", text[: found.start()])
        mine = not found["joined"] or (leads and not (found["joined"] == ", " and after[:4] == " in "))
        if verb in ("put", "split", "set", "written"):  # With no subject, it is an order or a participle.
            mine = bool(re.search(r"(?i)\b(?:I|we)\b", found[0] if verb == "written" else text[: found.end()]))
        rest = _OBJECT_ENDS.split(text[found.end() : following.start() if following else None])[0]
        if not mine or not asserted(text, found.start("verb")) or NEGATED.match(rest.strip()) or rest[:8] == " nothing":
            continue
        if objects := list(_objects(verb, rest, after)):
            yield from objects
        elif fronted := _FRONTED.match(text):
            yield fronted[1], False
        elif _WORKED.match(verb) and _THE_CODE.match(rest):
            yield None, False


def _objects(verb: str, rest: str, after: str) -> Iterator[tuple[str, bool]]:
    """`rest` is the verb's object, with which `after` begins."""
    direct = _DIRECT.match(rest)
    placed = [each for each in _PLACED.finditer(rest) if not direct or each.start() >= direct.end()]
    values = set() if _SENDS.match(verb) else {"to"}
    if not re.search(r"(?i)\b(?:parts?|sections?|top|end|rest|(?:cell|lines?) [\d-]+) of §", rest):
        values.add("of")
    places = [each for each in placed if each[1] and each[1].lower() not in values]
    if direct and verb in ("renamed", "moved"):
        yield direct[1] + "".join(each[2] for each in places[:1]), False
    elif direct and places and verb in ("added", "appended", "put", "removed", "deleted", "dropped"):
        yield places[-1][2] if places[-1][1] != "in" else direct[1], False
    elif direct:
        deletes, tail = bool(_DELETES.match(verb)), rest[direct.end() :]
        if not (deletes and tail.startswith(" from ")):
            yield direct[1], deletes and not re.match(r"'s| (?!and\b|file)[a-z]+", tail)
        if also := re.match(rf" to [^;§]+ and ({FILE}) to ", after[direct.end() :]):
            yield also[1], False
    elif placed:
        taken = [each for each in places if each[1] != "from" or re.match(r"remo|dele|drop|move|extr", verb)]
        ends = [each for each in taken if each is taken[-1] or re.match(r",? and ", rest[each.end() :])]
        yield "".join(each[2] for each in ends or [each for each in placed if not each[1]][:1]), False
