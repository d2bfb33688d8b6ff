"""Git remotes: how one is named, and whether two are the same repository."""

import os

_USUAL_PORTS = {"ssh": "22", "https": "443", "http": "80"}
# These serve SSH on the port of HTTPS, for networks that block the usual one.
_SECOND_DOORS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
_AZURE_OVER_SSH = ("ssh.dev.azure.com", "vs-ssh.visualstudio.com")


def normalise_remote(url: str) -> str:
    """`host/owner/name`, whatever the protocol and credentials; empty for a local path."""
    _, host, _, path = _parts(url)
    return f"{host}/{path}" if path else ""


def address_of(url: str) -> str:
    """Where a remote really leads, as in `github.com/acme/shop ssh:22`."""
    protocol, host, port, path = _parts(url)
    if not path:
        return ""
    if protocol == "ssh":
        from cavemem.base import ssh_config

        configured = ssh_config.options_of(host, os.path.expanduser("~/.ssh/config"))
        host = configured.get("hostname", host).replace("%h", host).lower()
        port = port or configured.get("port", "")
    if host in _SECOND_DOORS:
        host, port = _SECOND_DOORS[host], ""
    return f"{_usual_name(host, path)} {protocol}:{port or _USUAL_PORTS.get(protocol, '')}"


def repository_at(address: str) -> str:
    """The address without its protocol and port. A remote's plain name is an address too."""
    return address.rpartition(" ")[0] if ":" in address.rpartition(" ")[2] else address


def is_same_repository(one: str, other: str) -> bool:
    """One server has a port for each protocol, but two ports for one protocol are two servers."""
    if not one or repository_at(one) != repository_at(other):
        return False
    ways = [address.removeprefix(repository_at(one)).partition(":") for address in (one, other)]
    return ways[0][0] != ways[1][0] or ways[0][2] == ways[1][2]


def _parts(url: str) -> tuple[str, str, str, str]:
    """The protocol, host, port and path. The path is empty if it is not on another machine."""
    protocol, found, rest = url.strip().lower().partition("://")
    if found:
        host, _, path = rest.rpartition("@")[2].partition("/")
        host, _, port = host.partition(":")
    else:
        host, _, path = protocol.rpartition("@")[2].partition(":")
        protocol, port = "ssh", ""
    if protocol == "file" or len(host) < 2 or "/" in host:
        path = ""
    path = path.partition("?")[0].strip("/").removesuffix(".git")
    return "ssh" if "ssh" in protocol else protocol, host, port, path


def _usual_name(host: str, path: str) -> str:
    """Azure has other hosts and paths for SSH, and for its older accounts."""
    steps = path.split("/")
    if host in _AZURE_OVER_SSH and len(steps) == 4:
        return f"dev.azure.com/{steps[1]}/{steps[2]}/_git/{steps[3]}"
    if host.endswith(".visualstudio.com"):
        account = host.partition(".")[0]
        return f"dev.azure.com/{account}/{path.removeprefix('defaultcollection/')}"
    return f"{host}/{path}"
