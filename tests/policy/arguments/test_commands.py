import pytest

from harness.errors import ConfigError
from harness.policy.shell import parse
from tests.policy.arguments.kit import Judge, lines

ALLOWED = ["ls", "git status", "cat", "echo", "cd", "uv run pytest", "find", "printf", "test", "sed", "awk", "rg"]
ALLOWED += ["git rebase"]

PASS_THE_ALLOW_LIST = r"""
    ls "a;b"
    ls 'a && touch m' a\;b '$(touch m)'
    /bin/ls -la # && touch m
    git status --short | cat && echo done || ls
    LC_ALL=C timeout 5 env ls 2>&1 >/dev/null
    sh -c 'ls; echo x'
    ls $(echo a) `echo b` "$HOME" ${x:-y} $((1 + 2))
    for f in a b; do cat "$f"; done
    cat <<'E' 2>&1 | cat⏎$(touch m)⏎E
    uv run pytest -x
    find . -name x -exec ls {} \;
    ls | xargs cat
    ls \⏎  -l
    sed -n -e '/e/p; s|e|w e|g' -e 's/[/]/e/; $a end' e
    awk -F'|' '/a|b/ || $1 ~ /system/ { print $1 "|" $2 / 2 }' a
    rg --pre cat -- "$x"
    git rebase -x 'git status' main
"""
FAIL_THE_ALLOW_LIST = r"""
    ls . && touch m
    ls $(touch m)
    ls⏎touch m
    ls > m
    ls >> m
    ls &> m
    > m ls
    { ls; } > m
    ls 1<>m
    ls & touch m
    ls <(touch m)
    ls `ls` `touch m`
    ls⏎\touch m
    ls "${x:-$(touch m)}"
    ls ${x:-`touch m`}
    cat <<E⏎`touch m`⏎E
    cat <<E⏎E\⏎⏎touch m⏎E
    l\⏎sblk
    ls &\⏎>/dev/null ls
    lsblk
    ./ls
    /tmp/bin/ls
    /bin/../tmp/ls
    git stash
    git -c core.pager=x status
    PATH=. ls
    PATH=.; ls
    env LD_PRELOAD=x.so ls
    for PATH in .; do ls; done
    ./env ls
    sudo ls
    env -S 'touch m'
    echo m | xargs touch
    sh -c 'ls; touch m'
    echo touch m | sh
    echo touch m | sh 3<<E⏎ls⏎E
    find . -exec touch m \;
    find . $(echo -exec) touch m \;
    uv run python
    $x
    {touch,m}
    ls() { touch m; }; ls
    x='a[$(touch m)]'; echo $((x))
    echo ${x@P}
    echo ${!x}
    printf -v 'a[$(touch m)]' x
    printf -v PATH .; ls
    test -v 'a[$(touch m)]'
    cat < /dev/tcp/example.test/80
    ls &>/dev/null touch m
    sed '1e touch m' a
    sed -n -e p -e 's/a/touch m/ge' a
    sed "$(cat script)" a
    awk 'BEGIN { system("touch m") }'
    awk '{ print "a;b" | "touch m" }' a
    awk '{ print /"/; "touch m" | getline; print /"/ }' a
    rg --pre=touch x
    rg $(echo --pre=touch) x
    git rebase --exe 'touch m' main
    ls "
"""
DENIED = ["git push --force*|-f|+*", "rm -rf /|~", "sudo", "curl"]
MATCH_THE_DENY_LIST = r"""
    git push --force
    git push origin main -uf
    git push --forc
    git push --force-with-lease=main origin
    git -C . -c a=b push origin +main
    /usr/bin/git "push" '-'f
    git push {-f,origin}
    f=-f; git push $f
    rm -fr /
    rm -r -f ~/
    rm --recursive --force "$HOME"
    rm -Rf /*
    cd x && nice -n 5 xargs -n1 sudo ls
    bash -lc "echo \$(curl x)"
    bash <<E⏎curl x⏎E
    eval 'cu''rl x'
    trap 'curl x' EXIT
    $'\x63url' x
    if true; then while :; do case a in a) curl x;; esac; done; fi
    find . -execdir curl {} +
    uv run --with x curl
    echo $"x"; curl x
    echo $[1] && git push -f
    git submodule foreach --recursive 'git push -f'
    git bisect run curl x
    tar xf a --to-command='curl x'
    pkexec gtimeout 5 valgrind --leak-check=full curl x
"""
MAY_MATCH = r"""
    git push $FLAGS
    git push origin "$(cat ref)"
    git $x --force
    git -c alias.p='push -f' p
    $TOOL x
    /usr/bin/cur? x
    echo Y3VybA== | base64 -d | sh
    source <(cat x)
    eval "$x"
    su -c x
    git rebase -x "$x"
    ls | xargs git push
"""
PASS_THE_DENY_LIST = r"""
    git push origin main
    git push origin "feature/$name"
    git commit -m 'push --force' && git log --grep push -f
    git commit -m "$(cat <<'E'⏎Don't curl (it's slow)⏎E⏎)"
    rm -rf build /tmp/x
    echo sudo curl
    command -v curl
    i=0; while [ $i -lt 3 ]; do i=$((i+1)); done
    source .venv/bin/activate && export PATH="$PWD/bin:$PATH"
    python - <<E 2>&1 | tail -1⏎print(1)⏎E
    ls *.py | xargs wc -l
    sed -n "${end}p" a | sort $flags
"""


@pytest.mark.parametrize(
    ("action", "text"), [("allow", PASS_THE_ALLOW_LIST), ("deny", FAIL_THE_ALLOW_LIST)], ids=["pass", "fail"]
)
def test_allow_list(action, text):
    judge = Judge(commands={"allow": ALLOWED})
    assert [line for line in lines(text) if judge.sh(line) != action] == []


@pytest.mark.parametrize("action", ["deny", "ask", "allow"])
def test_deny_list(action):
    judge = Judge(commands={"deny": DENIED})
    text = {"deny": MATCH_THE_DENY_LIST, "ask": MAY_MATCH, "allow": PASS_THE_DENY_LIST}[action]
    assert [line for line in lines(text) if judge.sh(line) != action] == []


def test_an_allow_list_never_allows_the_unknown():
    assert Judge(commands={"allow": ["*"], "unknown": "allow"}).sh("$x") == "deny"
    assert Judge(commands={"allow": ["ls"], "otherwise": "ask", "unknown": "allow"}).sh("$x") == "ask"


def test_the_unknown_can_be_put_to_a_person_while_the_rest_is_denied():
    judge = Judge(paths={"write": {"allow": ".", "unknown": "ask"}})
    assert [judge.sh(line) for line in ('rm "$x"', "rm ../m")] == ["ask", "deny"]


def test_ask_unless_and_reason():
    judge = Judge(commands={"ask": "git push", "unless": "git push --dry-run", "reason": "Open a pull request."})
    assert judge.sh("git push --dry-run") == "allow"
    ruling = judge.decision("sh", {"line": "git push"}).ruling
    assert (ruling.action, ruling.rule) == ("ask", "commands.ask")
    assert ruling.reason.endswith("Open a pull request.")


def test_a_path_allow_list_admits_redirects():
    judge = Judge(commands={"allow": "ls"}, paths={"write": {"allow": "out"}})
    assert (judge.sh("ls > out/m"), judge.sh("ls > m")) == ("allow", "deny")


def test_inspects_python_tool_is_no_way_round_a_list_of_commands():
    actions = [Judge(commands={"allow": each}).action("python", {"code": "1"}) for each in ("ls", "python")]
    assert actions == ["deny", "allow"]


def test_lists_and_other_types():
    judge = Judge(commands={"allow": "ls"}, tools={"batch": {"shell": "lines[]"}})
    assert judge.sh(["ls", "a; touch m"]) == "allow"
    assert {judge.sh(value) for value in (["sh", "-c", "touch m"], ["ls -l", "touch m"], 5, ["ls", 5], True)} == {
        "deny"
    }
    assert judge.action("batch", {"lines": ["ls", "reboot"]}) == "deny"


@pytest.mark.parametrize("pattern", ["curl | sh", "'ls", " "])
def test_a_pattern_that_could_never_match_is_refused(pattern):
    with pytest.raises(ConfigError):
        Judge(commands={"deny": [pattern]})


@pytest.mark.parametrize(
    "line",
    [
        "$(" * 5000,
        "(" * 5000,
        "a;" * 50_000,
        "echo " + "{a,b}" * 100,
        "x" * 2_000_000,
        "a\0b",
        "\ud800",
        "env " * 5000 + "ls",
        'echo "${a:-' * 3000,
        "$((" * 3000,
    ],
    ids=range(10),
)
def test_input_past_a_limit_is_refused(line):
    assert Judge(commands={"allow": ["a", "ls", "echo x"]}).sh(line) == "deny"


def test_joins_and_what_the_exit_status_vouches_for():
    def vouched(line):
        return [command.program for command in parse(line).commands if command.vouched and command.words]

    script = parse("A=1 sudo -u x a 2>e && b | c")
    assert [(each.before, each.argv, each.after) for each in script.commands] == [
        ("", ["a"], "&&"),
        ("&&", ["b"], "|"),
        ("|", ["c"], ""),
    ]
    assert vouched("a && b | c") == ["a", "c"]
    assert vouched("a; b") == vouched("sh -c 'a; b'") == vouched("b $(a)") == ["b"]
    assert vouched("a || b") == vouched("a &") == vouched("! a") == vouched("if a; then b; fi") == []
    assert vouched("b\n[[ x y ]] && a") == []
    assert vouched("set -o pipefail; a | b") == ["a", "b"]
    assert "a" not in vouched("exit 0 && a") + vouched("trap 'exit 0' EXIT; a")
