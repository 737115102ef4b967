"""Everyday programs that can be told to run a command: `rg --pre`, `git rebase -x`, sed's `e`, awk's `system`."""

import re
import shlex
from collections.abc import Iterator

from harness.policy.shell.model import Script, Word, program
from harness.policy.shell.options import has, scan, values
from harness.policy.shell.programs import PROGRAMS
from harness.policy.shell.wrappers import Words, split_git

_OPTIONS = {
    "rg": "--pre --hostname-bin",
    "sort": "--compress-program",
    "split": "--filter",
    "tar": "-I -F --use-compress-program --to-command --checkpoint-action --info-script --rsh-command",
    "zip": "--unzip-command",
    "rsync": "-e --rsh",
    "man": "-P --pager",
    "git rebase": "-x --exec",
    "git difftool": "-x --extcmd",
    "git grep": "-O --open-files-in-pager",
    "git clone": "-u --upload-pack",
    "git push": "--receive-pack --exec",
    **dict.fromkeys(("git fetch", "git pull", "git ls-remote", "git archive"), "--upload-pack --exec"),
}
"""Their value is a command."""
_TAILS = {
    "git submodule": ("foreach",),
    "git bisect": ("run",),
    **dict.fromkeys(("fd", "fdfind"), ("-x", "-X", "--exec", "--exec-batch")),
}
"""All that follows one of these words is a command."""
_CONCERNED = {name.split()[0] for name in (*_OPTIONS, *_TAILS)} | {"sed", "gsed", "awk", "gawk", "mawk"}

_EXPANSION = re.compile(r"\$(?:\w+|\{[^{}]*\}|\([^()]*\))")
_AWK_RUNS = re.compile(r"\bsystem\b|(?<!\|)\|(?!\|)|@")
_AWK_TEXT = re.compile(
    r"""(?:\A|(?<=[(,~!{;&|=])|(?<=[^\\]\n))[ \t]*+/(?:\[\^?+\]?+(?:\[:\w+:\]|[^\]/\\\n])*+\]|[^/\\\[\n]|\\.)*+/"""
    r"""|"(?:[^"\\\n]|\\.)*+"|#.*|(?<=[\d\]])[ \t]*+/"""
)
"""Patterns, strings, comments, and slashes that are sure to divide."""
_SET = r"\[\^?\]?(?:\[:\w+:\]|[^\]\n]){0,200}+\]"
_SED = re.compile(
    rf"(?:\\(?P<mark>.)|/)(?:{_SET}|\\.|(?(mark)(?!(?P=mark))[^\\]|[^\\/]))*+.?"
    rf"|(?:s(?P<s>.)(?:{_SET}|\\.|(?!(?P=s))[^\\])*+.?(?:\\.|(?!(?P=s))[^\\])*+.?[gpiImM\d ]*)"
    r"|y(?P<y>.)(?:(?:\\.|(?!(?P=y))[^\\])*+.?){2}"
    r"|(?P<letter>[rRwWe])[ \t]*(?P<rest>[^\n]*)"
    r"|[aic](?:\\.|[^\\\n])*+|#[^\n]*|[:btT][ \t]*[^;\s]*",
    re.S,
)


def handed_on(words: Words, script: Script) -> Iterator[str]:
    """The shell text that `words` have their program run. What can't be told is noted in `script`."""
    name, rest = program(words[0]) if words else "", words[1:]
    if name not in _CONCERNED:
        return
    if name == "git" and (action := split_git(rest)[1]):
        name, rest = f"git {action[0].text}", action[1:]
    found: list[Word] = []
    if name in _OPTIONS:
        found = values(scan(rest, _OPTIONS[name].split())[0], _OPTIONS[name])
        options = rest[: rest.index(Word("--"))] if Word("--") in rest else rest
        if any(word.splits or (word.dynamic and word.prefix[:1] in ("", "-")) for word in options):
            script.doubts.append(f"gives {name} an argument that may turn out to be an option which runs a command")
    elif start := next((at for at, word in enumerate(rest, 1) if word.text in _TAILS.get(name, ())), None):
        texts = [word.text for word in rest[start:] if word.text not in ("--recursive", "--quiet")]
        text = " ".join(texts) if name == "git submodule" else shlex.join(texts)
        found = [Word(text, dynamic=any(word.dynamic for word in rest[start:]))]
    elif name.endswith(("sed", "awk")):
        for word in script_of(name, rest):
            if _runs(name, word.text):
                script.opaque.append(f"has a script for {name} that runs a command")
            elif word.dynamic:
                script.doubts.append(f"gives {name} a script that is only known at run time")
    if any(word.dynamic for word in found):
        script.opaque.append(f"has {name} run text that is only known at run time")
    yield from (word.text.removeprefix("exec=") for word in found)


def script_of(name: str, arguments: Words) -> list[Word]:
    """The parts of the script that sed or awk is given on its command line, with `$?` for each expansion."""
    facts = PROGRAMS[name]
    options, operands = scan(arguments, f"{facts.text} {facts.reads}".split())
    first = [word for word in operands if word.text][:1]  # BSD's `sed -i ''` has an empty word before it.
    parts = values(options, "-e --expression") if has(options, facts.script) else first
    return [word._replace(text=_EXPANSION.sub("$?", word.text)) if word.dynamic else word for word in parts]


def sed_commands(text: str) -> Iterator[tuple[str, str]]:
    """Each command that reads, writes or runs something, with its argument."""
    return ((match["letter"], match["rest"]) for match in _SED.finditer(text) if match["letter"])


def _runs(name: str, text: str) -> bool:
    if name.endswith("sed"):
        return any(letter == "e" for letter, _ in sed_commands(text))
    code = _AWK_TEXT.sub(" ", text)
    # A slash that is left may start a pattern, and then what was taken for a string or a comment may be code.
    return bool(_AWK_RUNS.search(text if "/" in code and text.count("/") > 1 else code))
