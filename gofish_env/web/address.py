"""Where the server listens, and the address to give to other people."""

import errno
import ipaddress
import os
import re
import socket
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from gofish_env.checks import brief

LOOPBACK, EVERY_INTERFACE = "127.0.0.1", "0.0.0.0"


class Address(NamedTuple):
    url: str
    is_shared: bool  # whether another device can reach it


class Proxy(NamedTuple):
    """A reverse proxy."""

    address: Address  # the one that people are given
    sources: tuple[str, ...]  # the networks that it may connect from


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ValueError(f"port {port} is in use; choose another with --port") from None
        reason = os.strerror(code) if (code := error.errno or 0) > 0 else "the name is unknown"
        raise ValueError(f"cannot listen on {host}, port {port}: {reason}") from None
    # Connections inherit this. Without it, a small message can wait 40 ms for the one before it.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_to_share(host: str, bound: tuple[str, int]) -> Address:
    """`host` is what the operator asked for, and `bound` is the listening socket's own address."""
    number = ipaddress.ip_address(bound[0])
    name = _lan_address(number.version) if number.is_unspecified else host
    name = f"[{name}]" if ":" in name else name
    return Address(f"http://{name}:{bound[1]}", not number.is_loopback)


def proxy_at(url: str, sources: Sequence[str] = ()) -> Proxy:
    """It is on this machine, or in one of the `sources`. Its address is spelled as an origin."""
    if not re.fullmatch(r"(?ai)https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?/?", url):
        raise ValueError(
            "--public-url takes a scheme and a host with no path, as in https://fish.example.org; "
            f"not {brief(url)}"
        )
    usual_port = ":443" if urlsplit(url).scheme == "https" else ":80"
    address = Address(url.lower().removesuffix("/").removesuffix(usual_port), is_shared=True)
    try:
        networks = [str(ipaddress.ip_network(each, strict=False)) for each in sources]
    except ValueError as error:
        raise ValueError(f"--proxy-from takes numbers, as in 172.17.0.2: {error}") from None
    return Proxy(address, ("127.0.0.0/8", "::1", *networks))


def _lan_address(version: int) -> str:
    """Connecting a UDP socket sends nothing: the system only picks the interface it would use."""
    # Both are reserved for documentation, and belong to no machine.
    family, nowhere = (
        (socket.AF_INET, "192.0.2.1") if version == 4 else (socket.AF_INET6, "2001:db8::1")
    )
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((nowhere, 9))
            return str(probe.getsockname()[0])
    except OSError:
        raise ValueError(
            "cannot find this machine's address on the network; give it with --host"
        ) from None
