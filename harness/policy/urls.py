"""The host that a URL would reach. Nothing is looked up or contacted."""

import ipaddress
import re
import socket
from typing import NamedTuple
from urllib.parse import unquote

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443, "ftp": 21, "ssh": 22}
_URL = re.compile(r"(?:([A-Za-z][A-Za-z0-9+.-]*):)?//([^/?#]*)(.*)", re.S)
_AUTHORITY = re.compile(r"(?:[\w.~%!$&'()*+,;=:-]*@)?(\[[0-9A-Fa-f:.]+\]|[^:@\[\]\\\s]+)(?::(\d{0,5}))?", re.A)
_NAME = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")
_NUMBER = re.compile(r"\d+|0x[0-9a-f]*")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_CARRY_IPV4 = [
    ipaddress.ip_network(network) for network in ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")
]


class Ambiguous(ValueError):
    """Clients differ on where the URL leads, or it leads to no host. The message completes "It ..."."""


class Host(NamedTuple):
    name: str
    """Lower-case ASCII, or an address in its usual form."""
    port: int | None = None
    address: Address | None = None


def file_of(url: str) -> str | None:
    """The path of a `file:` URL."""
    if url.lstrip()[:5].lower() != "file:":
        return None
    rest = re.split(r"[?#]", re.sub(r"[\t\r\n]", "", url.strip()[5:]), maxsplit=1)[0].replace("\\", "/")
    return unquote(re.sub(r"^//[^/]*", "", rest)) or "/"


def host_of(url: str) -> Host:
    """A URL with no scheme is read as clients read it: `example.test/page`."""
    url = url.strip(" ")
    if _CONTROL.search(url):
        raise Ambiguous("has a control character")
    match = _URL.fullmatch(url) or _URL.fullmatch("//" + url)
    assert match
    scheme, authority, rest = match.groups()
    parts = _AUTHORITY.fullmatch(authority)
    bare = not _URL.match(url)
    if not parts or (bare and (authority.endswith(":") or re.match(r"[^@]*:.*@", authority))):
        raise Ambiguous("has no host that every client would agree on")
    if re.match(r"#[^/]*@", rest):
        raise Ambiguous("has a # that older clients take for part of a user name")
    port = int(parts[2]) if parts[2] else _PORTS.get((scheme or "http").lower())
    if port is not None and port > 65535:
        raise Ambiguous("has a port that is out of range")
    return read_host(parts[1])._replace(port=port)


def read_host(text: str) -> Host:
    if ":" in text:
        try:
            address: Address = ipaddress.IPv6Address(text.removeprefix("[").removesuffix("]"))
        except ValueError:
            raise Ambiguous("has an IPv6 address that isn't valid") from None
        if int(address) > 1 and any(address in network for network in _CARRY_IPV4):
            address = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
        return Host(str(address), None, address)
    name = _ascii(unquote(text)).lower().removesuffix(".")
    if not _NAME.fullmatch(name):
        raise Ambiguous("has a host name that isn't valid")
    labels = name.split(".")
    if not _NUMBER.fullmatch(labels[-1]):
        return Host(name)
    if any(re.fullmatch(r"0\d+", label) and int(label) > 7 for label in labels):
        raise Ambiguous("has a number that some clients read as octal and others as decimal")
    try:
        if any(int(label, 16 if "x" in label else 10) > 0xFFFFFFFF for label in labels):
            raise ValueError
        address = ipaddress.IPv4Address(socket.inet_aton(name))
    except (OSError, ValueError):
        raise Ambiguous("has an IPv4 address that isn't valid") from None
    return Host(str(address), None, address)


def _ascii(name: str) -> str:
    if name.isascii():
        return name
    import idna  # Slow to import, and seldom needed.

    try:
        old, new = name.encode("idna").decode().lower(), idna.encode(name, uts46=True).decode()
    except UnicodeError:
        raise Ambiguous("has a host name that isn't valid") from None
    if old != new:
        raise Ambiguous(f"leads some clients to {old} and others to {new}")
    return new
