"""A Markdown message as sentences, each with what the heading or lead-in above it says about it."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Literal, NamedTuple

Setting = Literal["report", "changes", "unreal"]
"""`changes` lists what was changed. `unreal` is a plan, an example, the past, or someone else's words."""

_UNREAL = re.compile(
    r"\b(?:next(?! to)|to-?dos?|plan(?:ned|s)?|propos\w+|suggest\w+|recommend\w+|follow[- ]?ups?|remaining|future|later"
    r"|not (?:yet )?\w+ed|not done|unchanged|untouched|options?|expected|example|criteria|goals?|requirements?"
    r"|would|should|could|will|needs?|left to|still to|if|you|how (?:to|the)|usage|(?<!for )review"
    r"|pasted|says?|upstream|^your (?:\w+ )?(?:changes|commits)|(?:from|in) the (?:git )?(?:log|history)"
    r"|(?:this|that|the) branch has|compared (?:with|to)|definition of done|to (?:be )?(?:change|modif|edit"
    r"|update|create|add)\w*"
    r"|(?:last|latest|that|recent|previous) commits?|between \S+ and)\b"
    r"|'ll\b|'d\b|^\W*(?:before|previously|initially|originally|baseline)\b",
    re.IGNORECASE,
)
_CHANGES = re.compile(
    r"\b(?:changes?|changed|modified|modifications|updated|updates|edited|edits|created|added|deleted|removed|touched"
    r"|new files?|what's new|what i did|done|fixed)\b|^(?:the )?fix(?:es)?\b",
    re.IGNORECASE,
)
_AS_ASKED = re.compile(
    r"\b(?:as |that )?you (?:asked|requested|wanted)|\bfor you\b|\bas (?:planned|expected)"
    r"|\byou (?:need to|should) know",
    re.I,
)
_OWN_REPORT = re.compile(r"^All (?:\d+ |the )?tests|^I(?:'ve| have)? \w+ed\b")
"""A paragraph that closes a message, whatever section it happens to stand in."""
_HEADING = re.compile(r"(#{1,6}) +(.*)|(\*\*)([^*]+)\*\*:?")
_ITEM = re.compile(r"(?:[-*+•]|\d+[.)]) +(?:\[([ xX])\] +)?")
_TALLY = re.compile(r"(?i)(?:pass|fail)(?:ed|ing)")
_ONLY_CODE = re.compile(r"`[^`]+`")
_RULE = re.compile(r"[-=|: ]{3,}")
_LINK = re.compile(r"\[([^\[\]\n]{0,200})\]\(([^()\s]{1,300})\)")
_QUOTED = re.compile(r'(`[^`]*`)|"[^" ]* [^"]*"|“[^” ]* [^”]*”|(?<!\w)\'[^\' ]+ [^\']*\'(?!\w)|~~[^~]+~~')
_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.)(?<!\.\.\.) +")
_TYPOGRAPHY = str.maketrans("\N{RIGHT SINGLE QUOTATION MARK}\N{EN DASH}", "'—", "\N{VARIATION SELECTOR-16}")
_LONGEST_SENTENCE = 1000


class Sentence(NamedTuple):
    text: str
    """Without emphasis or quotations. Code spans keep their backticks."""
    setting: Setting
    form: Literal["prose", "item", "heading", "code"]
    """`item` is the start of a list item or a table row."""
    above: str
    """The nearest heading or lead-in."""


def sentences(message: str) -> Iterator[Sentence]:
    headings: dict[int, Setting] = {}
    lead: Setting | None = None
    above, in_table, columns = "", False, list[str]()
    opening = message[:200]
    for kind, line in _lines(message):
        section = next((each for each in ("unreal", "changes") if each in headings.values()), "report")
        setting: Setting = lead if lead and lead != "report" else section  # type: ignore[assignment]
        if kind == "code":
            yield Sentence(line, setting, "code", above)
        elif heading := _HEADING.fullmatch(line):
            level, above = len(heading[1] or "#######"), _plain(heading[2] or heading[4])
            lead = "changes" if _ONLY_CODE.fullmatch(above) and _CHANGES.search(opening) else None
            headings = {depth: each for depth, each in headings.items() if 1 < depth < level}
            headings[level] = _setting(above)
            yield Sentence(above, "unreal" if "unreal" in headings.values() else setting, "heading", above)
        elif kind == "row" and not in_table:
            columns = _cells(line)
            lead = "unreal" if setting == "unreal" else "changes" if _CHANGES.search(line) else setting
        elif kind == "row":
            cells = (
                f"{cell} {name}" if cell.isdigit() and _TALLY.fullmatch(name) else cell
                for cell, name in zip_longest(_cells(line), columns, fillvalue="")
            )
            yield Sentence(": ".join(cells), setting, "item", above)
        else:
            item = _ITEM.match(line)
            if not item and not (lead and " " not in line):  # A bare name continues a list.
                lead, setting = None, section  # type: ignore[assignment]
            parts = _END.split(_plain(line[item.end() if item else 0 :]))
            for number, part in enumerate(parts):
                box = item[1] if item else None
                here = "unreal" if box == " " else "report" if box and setting == "unreal" else setting
                if not item and here == "unreal" and _OWN_REPORT.search(part):
                    here = "report"
                yield Sentence(
                    part[:_LONGEST_SENTENCE], here, "item" if (item or lead) and not number else "prose", above
                )
            if parts[-1].endswith(":") and not item:
                lead, above = _setting(parts[-1]), parts[-1]
        in_table = kind == "row"


def _lines(message: str) -> Iterator[tuple[str, str]]:
    """Lines of text, with wrapped ones joined; rows of tables; lines of code."""
    fenced, held = False, list[str]()
    for raw in [*message.translate(_TYPOGRAPHY).splitlines(), ""]:
        line = " ".join(raw.split())
        wrapped = held and len(held[-1]) > 60 and line[:1].isalpha() and not held[-1].endswith(":")
        if held and not wrapped:
            underlined = re.fullmatch(r"-{4,}|={3,}", line) and len(held[0]) < 60 and held[0][-1].isalpha()
            yield "text", "## " * bool(underlined) + " ".join(held)
            held = []
        if line.startswith(("```", "~~~")):
            fenced = not fenced
        elif fenced:
            yield "code", line[:_LONGEST_SENTENCE]
        elif not line or line.startswith(">") or _RULE.fullmatch(line):
            continue
        elif line.startswith(("|", "#")):
            yield "row" if line[0] == "|" else "text", line[:_LONGEST_SENTENCE]
        else:
            held.append(line)


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in _plain(row).strip("|").split("|")]


def _plain(text: str) -> str:
    text = _LINK.sub(lambda link: link[1] if "://" in link[2] else f"`{link[2]}`", text)
    text = _QUOTED.sub(lambda found: found[1] or "(quotation)", text)
    return re.sub(r"(`[^`]*`)|\*+|(?<![\w/])_(?=[A-Za-z]+ )|(?<=[a-z.])_(?![\w.])", lambda found: found[1] or "", text)


def _setting(text: str) -> Setting:
    words = _AS_ASKED.sub("", re.sub(r"`[^`]*`", "", text))
    return "unreal" if _UNREAL.search(words) else "changes" if _CHANGES.search(words) else "report"
