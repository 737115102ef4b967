"""Programs that run another: where their own arguments end and the other's begin."""

import getopt
import re
from collections.abc import Sequence
from typing import NamedTuple

from harness.policy.shell.model import Unreadable, Word, program

Words = tuple[Word, ...]


class Wrapper(NamedTuple):
    short: str = ""
    """Options, as `getopt` takes them. Any other makes the line opaque, since it might take a value."""
    long: str = ""
    operands: int = 0
    """How many come before the command."""
    harmless: bool = False
    """It needn't be on an allow list itself."""


_UV = Wrapper(
    "mqvUnp:w:",
    "module quiet verbose frozen locked offline isolated active exact dev no-dev no-sync no-project no-cache script "
    "all-extras all-groups all-packages refresh upgrade python= with= with-editable= with-requirements= extra= group= "
    "only-group= no-group= package= project= directory= env-file= from= index=",
)
_NPX = Wrapper("yqp:w:", "yes no no-install quiet silent package= workspace=")
WRAPPERS = {
    "env": Wrapper("i0vu:C:", "ignore-environment null unset= chdir=", harmless=True),
    "command": Wrapper("pvV", harmless=True),
    "builtin": Wrapper(harmless=True),
    "exec": Wrapper("cla:", harmless=True),
    "time": Wrapper("pvlf:", "portability verbose format=", harmless=True),
    "timeout": Wrapper("vk:s:", "foreground preserve-status verbose kill-after= signal=", 1, harmless=True),
    "nice": Wrapper("0123456789n:", "adjustment=", harmless=True),
    "nohup": Wrapper(harmless=True),
    "stdbuf": Wrapper("i:o:e:", "input= output= error=", harmless=True),
    "xargs": Wrapper(
        "0rtxd:E:I:L:n:P:s:",
        "null no-run-if-empty verbose exit delimiter= max-args= max-procs= max-chars=",
        harmless=True,
    ),
    "sudo": Wrapper("AbEHknPSu:g:p:D:", "preserve-env non-interactive set-home stdin user= group= prompt= chdir="),
    "doas": Wrapper("nu:"),
    "setsid": Wrapper("cfw", "ctty fork wait"),
    "ionice": Wrapper("tc:n:", "ignore class= classdata="),
    "taskset": Wrapper("ac", "all-tasks cpu-list", 1),
    "chrt": Wrapper("bfior", "batch fifo idle other rr", 1),
    "flock": Wrapper("sxnow:E:", "shared exclusive nonblock close timeout=", 1),
    "unshare": Wrapper("fimnpruUC", "fork net pid user mount map-root-user"),
    "strace": Wrapper("cfqtTe:s:"),
    "valgrind": Wrapper("qsv", "quiet verbose tool= leak-check= show-leak-kinds= track-origins= error-exitcode="),
    "caffeinate": Wrapper("dimsut:"),
    "xvfb-run": Wrapper("as:n:", "auto-servernum server-args="),
    **dict.fromkeys(("busybox", "pkexec", "fakeroot", "prlimit", "ltrace", "unbuffer"), Wrapper()),
    **dict.fromkeys(("chronic", "proxychains", "proxychains4", "torsocks", "systemd-run", "firejail"), Wrapper()),
    "uvx": _UV,
    "uv run": _UV,
    "uv tool run": _UV,
    "npx": _NPX,
    "bunx": _NPX,
    "npm exec": _NPX,
    "pnpm exec": _NPX,
    "pnpm dlx": _NPX,
    "pipx run": Wrapper("q", "no-cache spec= python="),
    "conda run": Wrapper("n:p:", "no-capture-output live-stream name= prefix="),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "bundle exec"), Wrapper()),
}
WRAPPERS["gtimeout"] = WRAPPERS["timeout"]
_MAX_WRAPPERS = 16
_FIRST_WORDS = {name.split()[0] for name in WRAPPERS}
SHELLS = {"sh", "bash", "dash", "ash", "ksh", "zsh", "rbash"}
_RUNS_TEXT = {"su", "runuser", "script", "parallel", "chroot", "nsenter", "at", "batch", "fish", "csh", "tcsh", "pwsh"}
_RUNS_TEXT |= {"alias", "enable", "fc", "bind", "complete", "compgen", "coproc", "sg", "setarch", "setpriv", "bwrap"}
_ASSIGNMENT = re.compile(r"[^=]+=")
_STANDARD_INPUT = re.compile(r"/dev/(stdin|fd/)|/proc/")


class Unwrapped(NamedTuple):
    words: Words
    wrappers: tuple[Words, ...] = ()
    assignments: tuple[str, ...] = ()
    moves: tuple[Word, ...] = ()
    """Folders that the wrappers change to."""


def unwrap(words: Words) -> Unwrapped:
    state = Unwrapped(words)
    while state.words and program(state.words[0]) in _FIRST_WORDS and (inner := _peel(state)):
        state = inner
        if len(state.wrappers) > _MAX_WRAPPERS:
            raise Unreadable(f"has more than {_MAX_WRAPPERS} wrappers around one command")
    return state


def is_harmless(wrapper: Words) -> bool:
    name = program(wrapper[0])
    return name in SHELLS or name in ("eval", "find") or WRAPPERS.get(name, Wrapper()).harmless


def _peel(state: Unwrapped) -> Unwrapped | None:
    words = state.words
    texts = [program(words[0]), *(word.text for word in words[1:])]
    name = next((name for count in (1, 2, 3) if (name := " ".join(texts[:count])) in WRAPPERS), None)
    if name is None or words[0].dynamic or (texts[-1] in ("--version", "--help") and len(texts) <= name.count(" ") + 2):
        return None
    wrapper = WRAPPERS[name]
    try:
        pairs, rest = getopt.getopt(texts[name.count(" ") + 1 :], wrapper.short, wrapper.long.split())
    except getopt.GetoptError as error:
        raise Unreadable(f"gives {name} an option that isn't known here: {error.opt}") from None
    options, start = dict(pairs), len(words) - len(rest) + wrapper.operands
    if name == "command" and options.keys() & {"-v", "-V"}:
        return None
    assigned = start
    while name in ("env", "sudo") and start < len(words) and _ASSIGNMENT.match(texts[start]):
        start += 1
    own, inner = words[:start], words[start:]
    if any(word.splits or word.glob for word in own) or any(w.dynamic and "=" not in w.prefix for w in own[assigned:]):
        raise Unreadable(f"gives {name} arguments that are only known at run time")
    if name == "xargs":
        inner = _fed(inner or (Word("echo"),), options.get("-I"))
    if not inner:
        return None
    if inner[0].text.startswith("-"):
        raise Unreadable(f"gives {name} an option that isn't known here: {inner[0].text}")
    dynamic = any(word.dynamic for word in own)
    moves = [Word(value, dynamic=dynamic) for key, value in pairs if value and key in _MOVES]
    assignments = (*state.assignments, *texts[assigned:start])
    return Unwrapped(inner, (*state.wrappers, own), assignments, (*state.moves, *moves))


_MOVES = ("-C", "-D", "--chdir", "--directory")


def _fed(words: Words, placeholder: str | None) -> Words:
    if placeholder is None:
        return (*words, Word("$(xargs)", dynamic=True, splits=True))
    return tuple(_filled(word, placeholder) for word in words)


def _filled(word: Word, placeholder: str) -> Word:
    if placeholder not in word.text or word.dynamic:
        return word
    return Word(word.text, dynamic=True, prefix=word.text.partition(placeholder)[0])


def inline_script(words: Words) -> tuple[Words, Word | None] | None:
    """If `words` run shell text: those that say so, and the text. No text means that it comes on standard input."""
    name, rest = program(words[0]), words[1:]
    if name in _RUNS_TEXT or (name == "hash" and rest and rest[0].text != "-r"):
        if rest:
            raise Unreadable(f"uses {name}, which runs or redefines commands in a way that isn't followed")
    elif name in SHELLS:
        return _shell_script(words)
    elif name in ("source", ".") and any(_STANDARD_INPUT.match(word.text) for word in rest[:2]):
        raise Unreadable("runs another command's output as a script")
    elif name in ("mapfile", "readarray") and any(re.match(r"-\w*C", word.text) for word in rest):
        raise Unreadable(f"gives {name} a callback")
    elif name in ("eval", "trap", "watch") and rest:
        while name == "watch" and len(rest) > 1 and re.fullmatch(r"-[dtn]|-n?[\d.]+|[\d.]+", rest[0].text):
            rest = rest[1:]
        rest = rest[1:] if rest[0].text == "--" else rest
        if rest and rest[0].text.startswith("-"):
            if name == "trap":
                return None
            raise Unreadable(f"gives {name} an option that isn't known here: {rest[0].text}")
        rest = rest[:1] if name == "trap" else rest
        unknown = any(word.dynamic or word.glob for word in rest)
        return words[:1], Word(" ".join(word.text for word in rest), dynamic=unknown)
    return None


def _shell_script(words: Words) -> tuple[Words, Word | None] | None:
    at, letters = 1, ""
    while at < len(words) and words[at].text.startswith(("-", "+")):
        option, at = words[at].text, at + 1
        if option in ("--", "-"):
            break
        if option in ("--version", "--help"):
            return None
        if re.fullmatch(r"[-+][celnsuvx]*o", option) and at < len(words) and words[at].text in _SHELL_OPTIONS:
            at += 1
        elif not re.fullmatch(r"[-+][celnsuvx]+|--(login|norc|noprofile)", option):
            raise Unreadable(f"gives {words[0].text} an option that isn't known here: {option}")
        letters += "" if option.startswith("--") else option
    if "c" in letters:
        return (words[:at], words[at]) if at < len(words) else None
    if at == len(words) or "s" in letters:
        return words[:at], None
    if words[at].dynamic or _STANDARD_INPUT.match(words[at].text):
        raise Unreadable("runs a script that is only known at run time")
    return None


_SHELL_OPTIONS = ("pipefail", "errexit", "nounset", "xtrace")


class Search(NamedTuple):
    """What a `find` command looks through, and what it runs."""

    found: list[Word]
    actions: list[tuple[Words, bool]]
    """Each command, and whether it runs in the folder of the file that was found."""
    tests: list[Word]


def read_find(words: Words) -> Search:
    rest = list(words[1:])
    while rest and re.fullmatch(r"-[HLPEXdsx]|-O\d|--", rest[0].text):
        del rest[0]
    count = next((i for i, word in enumerate(rest) if word.text.startswith("-") or word.text in ("(", "!")), len(rest))
    tests: list[Word] = []
    actions: list[tuple[Sequence[Word], bool]] = []
    names: Sequence[str] | None = None
    at = count
    while at < len(rest):
        word, at = rest[at], at + 1
        if word.text in ("-exec", "-execdir", "-ok", "-okdir", "-delete") and names is None:
            names = _names(tests)
        if word.text in ("-exec", "-execdir", "-ok", "-okdir"):
            ends = (
                i for i in range(at, len(rest)) if rest[i].text == ";" or (rest[i - 1].text + rest[i].text) == "{}+"
            )
            end = next(ends, len(rest))
            actions.append((rest[at:end], word.text.endswith("dir")))
            at = end + 1
        else:
            tests.append(word)
    if names is None:
        names = _names(tests)
    elif any(word.text in ("-o", "-or", ",") for word in tests) and len(actions) + (Word("-delete") in tests) > 1:
        names = None
    found = [start._replace(found=tuple(names or "*")) for start in rest[:count] or [Word(".")]]
    filled = [
        (tuple(each for word in action for each in (found if word.text == "{}" else [_filled(word, "{}")])), moves)
        for action, moves in actions
    ]
    return Search(found, filled, tests)


def _names(tests: Sequence[Word]) -> list[str]:
    """Names, one of which a file must have to pass `tests`. Empty if it may have any."""
    texts = ["*" if word.dynamic else word.text for word in tests]
    places = [at for at, text in enumerate(texts[:-1]) if text == "-name" and texts[at - 1] not in ("!", "-not")]
    shape = "".join(_SHAPES.get(text, "x") for text in texts)
    # Either no test is an alternative to another, or the only alternatives are names in one pair of brackets.
    narrow = re.fullmatch(r"(?:!?[nx])*(?:\(nx(?:onx)*\)(?:!?[nx])*)?", shape)
    return [texts[at + 1] for at in places] if narrow else []


_SHAPES = {"-name": "n", "-o": "o", "-or": "o", ",": ",", "!": "!", "-not": "!", "(": "(", ")": ")"}


def split_git(arguments: Words) -> tuple[Words, Words]:
    """Git's own options, and its subcommand with what follows."""
    at = 0
    while at < len(arguments) and arguments[at].text.startswith("-"):
        at += 2 if arguments[at].text in _GIT_VALUED else 1
    return arguments[:at], arguments[at:]


_GIT_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source")
