"""Random lines are run by bash, among stub commands in a scratch folder, and what ran is held against the parse."""

import os
import random
import select
import shlex
import shutil
import signal
import subprocess
from contextlib import suppress

import pytest

from harness.policy.locations import Access, locate
from harness.policy.shell import parse
from harness.policy.shell.embedded import sed_commands
from tests.policy.arguments.kit import Judge

pytestmark = pytest.mark.skipif(not shutil.which("bash") or os.name != "posix", reason="needs bash")

STUBS = {"ok": 0, "no": 1, "bad": 0}
REAL = ("bash", "sh", "env", "xargs", "nice", "timeout", "cat")
SPELLINGS = ["'{}'", '"{}"', "\\{}", "{}''", "$'{}'", "{{{},}}", "${{u:-{}}}", "$(echo {})"]
WORDS = [
    *(
        "x",
        "-f",
        "'a;bad'",
        '"a b"',
        "a\\ b",
        "a#b",
        "''",
        "'$(bad)'",
        '"\\$(bad)"',
        "\\`bad\\`",
        "$v",
        '"$v"',
        "{p,q}",
    ),
    *("$'\\x41\\n'", '"it\'s"', "a=b", "]]", "}", "done", "${v}x", "{1..2}", '"a\\\nb"', "$((1+2))", "\\\n", "'\\'"),
    *("${v%.x}", "x$$"),
]
HOLDERS = [
    *("$({})", '"$({})"', "`{}`", '"`{}`"', "<({})", "${{u:-$({})}}", '"${{u:-"$({})"}}"', "${{u:-`{}`}}"),
    *("$((1+$({})))", "\"${{u:-'$({})'}}\"", "${{v#$({})}}", "x$({})y", "${{u:-<({})}}"),
]
REDIRECTS = [">m", ">>m", "2>m", "&>m", ">|m", "<>m", ">&m", "2>&1", ">$v", "> 'm n'", "<<<x", ">{m,}"]
WRAPPERS = ["env", "env -u x A=1", "command", "nice -n 1", "timeout 9", "time", "xargs", "A=1", "!", "xargs -I X"]
BLOCKS = [
    *("({0})", "{{ {0}\n}}", "if {0}\nthen {1}\nfi", "if {0}\nthen ok; else {1}\nfi", "for v in bad x; do {0}\ndone"),
    *("case x in y) {0};; x) {1};; esac", "f() {{ ok; bad; }}; f", "until ok; do {0}\ndone", "v=bad; {0}", "{0} # bad"),
    *("cat <<E\n$({0})\nE\n{1}", "cat <<'E'\n{0}\nE\n{1}", "cat <<-E | ok\n\t`{0}`\n\tE\nok", "sh <<'E'\n{0}\nE\nok"),
    *("cat <<E\nx\\\nE\n{0}\nE\nok", "[[ -n $({0}) ]]", "set -o pipefail; {0}", "no && v=x; {0}", "v=x | ok; {0}"),
]
NOISE = [*"'\"`\\$(){}#;&|<>\n \t\r!=", "\\\n", "$(", "${", "<<", "bad", " bad ", "E", "\nE\n", "$'", "((", "))"]


def simple(rng, depth):
    name = rng.choice(["ok", "ok", "ok", "ok", "no", "bad", "$v"][: rng.choice([4, 7, 6])])
    parts = [rng.choice(SPELLINGS).format(name) if rng.random() < 0.15 else name]
    for _ in range(rng.randrange(3)):
        parts.append(
            rng.choice(HOLDERS).format(line(rng, depth - 1)) if depth and rng.random() < 0.3 else rng.choice(WORDS)
        )
    if rng.random() < 0.2:
        parts.insert(0, rng.choice(WRAPPERS))
    if rng.random() < 0.15:
        parts.insert(rng.randrange(len(parts) + 1), rng.choice(REDIRECTS))
    return " ".join(parts)


def line(rng, depth):
    roll = rng.random() if depth > 0 else 1
    if roll < 0.3:
        return (
            line(rng, depth - 1) + rng.choice([" && ", " || ", "; ", " | ", "\n", " & ", "|&"]) + line(rng, depth - 1)
        )
    if roll < 0.5:
        return rng.choice(BLOCKS).format(line(rng, depth - 1), line(rng, depth - 1))
    if roll < 0.6:
        return rng.choice(["bash -c ", "eval ", "bash -ec ", "bash <<<"]) + shlex.quote(line(rng, depth - 1))
    return simple(rng, max(depth, 0))


def mutated(rng, text):
    for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice([*NOISE, "", "", ""]) + text[at + (rng.random() < 0.3) :]
    return text


class Bash:
    def __init__(self, folder):
        self.programs, self.work, self.log = folder / "bin", folder / "work", folder / "log"
        self.programs.mkdir()
        for name, status in STUBS.items():
            record = f'IFS=$(printf "\\037"); printf "%s\\036" "{name}${{1+$IFS}}$*" >> {shlex.quote(str(self.log))}'
            (self.programs / name).write_text(f"#!/bin/sh\n{record}\nexit {status}\n")
            (self.programs / name).chmod(0o755)
        for name in filter(shutil.which, REAL):
            (self.programs / name).symlink_to(shutil.which("bash" if name == "sh" else name))

    def run(self, text):
        """The exit status, each stub's arguments, and the files that were made."""
        self.work.mkdir()
        self.log.write_text("")
        # Every descendant holds this pipe, so its end means that background jobs are done too.
        done, held = os.pipe()
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        env = {"PATH": str(self.programs), "HOME": str(self.work)}
        command = [self.programs / "bash", "--norc", "-c", text]
        process = subprocess.Popen(command, cwd=self.work, env=env, pass_fds=[held], start_new_session=True, **quiet)
        os.close(held)
        try:
            status = process.wait(5) if select.select([done], [], [], 5)[0] else None
        finally:
            os.close(done)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        ran = [each.split("\x1f") for each in self.log.read_bytes().decode(errors="replace").split("\x1e")[:-1]]
        made = os.listdir(self.work)
        shutil.rmtree(self.work)
        return status, ran, made


def accounts_for(command, argv):
    inexact = any(word.dynamic or word.glob or "/dev/fd" in word.text or "~" in word.text for word in command.words)
    if command.program in ("bash", "sh") and argv[0] in command.argv:
        return True
    return command.program == argv[0] and (inexact or set(command.argv[1:]) == set(argv[1:]))


def faults(text, bash, only_ok, never_bad):
    script = parse(text)
    if script.opaque:
        return ["allowed"] if only_ok.sh(text) != "deny" or never_bad.sh(text) == "allow" else []
    status, ran, made = bash.run(text)
    names = {argv[0] for argv in ran}
    targets = [each.target for command in script.commands for each in command.redirects if each.access == "write"]
    found = [f"unseen {argv}" for argv in ran if not any(accounts_for(each, argv) for each in script.commands)]
    found += [
        f"made {name}" for name in made if not any(each.dynamic or each.glob or each.text == name for each in targets)
    ]
    if status == 0:
        vouched = {each.program for each in script.commands if each.vouched and not each.wrappers} & set(STUBS)
        found += [f"vouched for {name}" for name in vouched if name not in names or STUBS[name]]
    if only_ok.sh(text) == "allow" and (names - {"ok"} or made):
        found.append("passed the allow list")
    if never_bad.sh(text) == "allow" and "bad" in names:
        found.append("passed the deny list")
    return found


@pytest.mark.parametrize(("seed", "count"), [(1, 600), pytest.param(2, 10_000, marks=pytest.mark.slow)])
def test_bash_runs_nothing_that_was_not_judged(tmp_path, seed, count):
    rng, bash = random.Random(seed), Bash(tmp_path)
    only_ok, never_bad = Judge(commands={"allow": ["ok"]}), Judge(commands={"deny": ["bad"]})
    texts = [mutated(rng, line(rng, rng.choice([1, 2, 3]))) for _ in range(count)]
    assert {text: found for text in texts if (found := faults(text, bash, only_ok, never_bad))} == {}
    # Refusing everything would pass too.
    assert sum(only_ok.sh(text) == "allow" for text in texts) > count / 10
    assert sum(not parse(text).opaque for text in texts) > count / 3


def test_a_glob_is_taken_to_match_all_that_bash_matches(tmp_path):
    for name in ("a", "b", "^", "!", "]", "-", "ab", ".a", "d/a", "d/.b", ".d/b"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    pieces = [*"ab*?[[[]]]^!-d", "d/", ".d/", ".a", "[:alpha:]", "[=a=]", "'!'", "']'", "'*'", "a-c", "\\^"]
    rng = random.Random(1)
    globs = ["".join(rng.choices(pieces, k=rng.randrange(1, 6))) for _ in range(4000)]
    script = "shopt -s nullglob\n" + "\n".join(f"echo x {glob}" for glob in globs)
    printed = subprocess.run(["bash"], input=script, capture_output=True, text=True, check=True).stdout.splitlines()
    missed, matched = [], 0
    for glob, names in zip(globs, printed, strict=True):
        word = parse(f"echo {glob}").commands[0].words[1]
        named = locate(Access(word.text, "read", glob=word.glob), str(tmp_path), False).named
        missed += [(glob, name) for name in names.split()[1:] if str(tmp_path / name) not in named]
        matched += bool(word.glob and names.split()[1:])
    assert missed == []
    assert matched > 200


def test_what_sed_would_run_read_or_write_is_found():
    def sed(script):
        return subprocess.run(["sed", "--sandbox", script, os.devnull], capture_output=True, text=True)

    if sed("p").returncode:
        pytest.skip("needs GNU sed")
    pieces = [*"ewrp;;{}\n\n /\\#1$!", "s/a/b/", "s|/|e|g", "s/[/]/[/", "/e/", "\\,e,", "y/e/w/", "a e", ":e", "be"]
    rng, wrong, compared = random.Random(1), [], 0
    for script in ("".join(rng.choices(pieces, k=rng.randrange(1, 6))) for _ in range(1000)):
        result = sed(script)
        if (refused := "sandbox" in result.stderr) or not result.returncode:
            compared += 1
            wrong += [script] * (refused != any(sed_commands(script)))
    assert wrong == []
    assert compared > 300
