"""The `hosts` section."""

import ipaddress
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from pydantic import field_validator

from harness.policy.call import Finding
from harness.policy.scopes import Lists, Scope
from harness.policy.urls import Ambiguous, Host, file_of, host_of, read_host

HostPattern = Callable[[Host], bool]

_LOCAL_SUFFIXES = (".local", ".internal", ".localdomain", ".lan", ".home.arpa")
_LOOPBACK_NAMES = ("localhost.localdomain", "localhost4", "localhost6", "ip6-localhost", "ip6-loopback")
_METADATA_NAMES = ("metadata.google.internal", "metadata.goog", "metadata", "instance-data", "fd00:ec2::254")


class Destination(NamedTuple):
    url: str
    unknown: bool = False
    """Its host is only known at run time."""


def _loopback(host: Host) -> bool:
    if host.address:  # Connecting to 0.0.0.0 reaches this machine.
        return host.address.is_loopback or host.address.is_unspecified
    return host.name.rpartition(".")[2] == "localhost" or host.name in _LOOPBACK_NAMES


def _link_local(host: Host) -> bool:
    return host.name in _METADATA_NAMES or bool(host.address and host.address.is_link_local)


def _private(host: Host) -> bool:
    if isinstance(host.address, ipaddress.IPv6Address) and (host.address.is_site_local or host.address.sixtofour):
        return True
    if host.address:
        return not host.address.is_global or host.address.is_multicast
    return "." not in host.name or host.name.endswith(_LOCAL_SUFFIXES) or _loopback(host) or _link_local(host)


_CLASSES = {"loopback": _loopback, "link-local": _link_local, "link_local": _link_local, "private": _private}


def compile_host(text: str, broad: bool = False) -> HostPattern:
    text = text.strip().lower()
    if text in _CLASSES:
        return _CLASSES[text]
    if "/" in text:
        try:
            network = ipaddress.ip_network(text, strict=False)
        except ValueError:
            raise ValueError(f"{text} isn't a host. Leave out the scheme and the path: docs.example.test") from None
        return lambda host: host.address is not None and host.address in network
    match = re.fullmatch(r"(\[.*\]|[^:]*):(\d+)", text)
    name, port = (match[1], int(match[2])) if match else (text, None)
    try:
        if "*" in name:
            name = ".".join(
                part if "*" in part else read_host(f"{part}.x").name[:-2] for part in name.rstrip(".").split(".")
            )
        else:
            name = read_host(name).name
    except Ambiguous:
        raise ValueError(f"{text} isn't a host. Write a name, *.name, an address or a network.") from None
    if broad and name in ("localhost", "127.0.0.1", "::1"):
        return lambda host: _loopback(host) and (port is None or host.port in (port, None))
    ports = (port, None) if broad else (port,)
    # `10.0.*` means addresses, not a name that someone else could register under.
    numeric = bool(re.fullmatch(r"[\d.*]*\d[\d.*]*", name))
    return lambda host: (
        fnmatchcase(host.name, name) and (port is None or host.port in ports) and not (numeric and host.address is None)
    )


class Hosts(Scope):
    @field_validator("allow", "ask", "deny", "unless")
    @classmethod
    def _valid(cls, patterns: list[str] | None) -> list[str] | None:
        for pattern in patterns or ():
            compile_host(pattern)
        return patterns


def check_hosts(lists: Lists[HostPattern], targets: Sequence[Destination], opaque: Sequence[str]) -> Iterator[Finding]:
    yield from map(lists.unknown, opaque)
    for url, unknown in targets:
        if unknown:
            yield lists.unknown(f"The host for {url} is only known at run time.")
            continue
        try:
            if file_of(url) is not None:
                raise Ambiguous("names a file, not a host")
            host = host_of(url)
        except Ambiguous as error:
            yield Finding("hosts", "deny", "hosts.ambiguous", f"The URL {url!r} {error}.")
            continue
        held = next(((action, text) for action, text, matches in lists.held if matches(host)), None)
        if held and not any(matches(host) for matches in lists.unless):
            yield lists.matched(held[0], f"The host {host.name}", held[1])
        if lists.allow is not None and not any(matches(host) for matches in lists.allow):
            yield lists.outside(f"{host.name} isn't one of the allowed hosts.")
        yield Finding("hosts")
