"""Find out whether a connection from this machine was made by the user who owns the store."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from typing import Any, NamedTuple

SOCKET_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
_last_client_pid = 0


class Connection(NamedTuple):
    client_host: str
    client_port: int
    server_port: int


def is_from_owner(connection: Connection, data_folder: Path) -> bool:
    """Return False also if it cannot be told who made the connection."""
    if sys.platform == "linux":
        return user_id_on_linux(connection) in (os.geteuid(), data_folder.stat().st_uid)
    return is_from_this_user(connection)


def user_id_on_linux(connection: Connection) -> int | None:
    """Return the user of the client's socket, from the kernel's table of sockets."""
    client_port, server_port = f":{connection.client_port:04X} ", f":{connection.server_port:04X}"
    for table in SOCKET_TABLES:
        with suppress(OSError), table.open(encoding="ascii") as lines:
            for line in lines:
                if client_port not in line:
                    continue
                _, local, remote, _, _, _, _, user_id, _, inode, *_ = line.split()
                is_client = f"{local} ".endswith(client_port) and _table_address(local) == _address(
                    connection.client_host
                )
                # A socket that its program has closed has no inode, and is listed as root's.
                if is_client and remote.endswith(server_port) and _table_address(remote).is_loopback and inode != "0":
                    return int(user_id)
    return None


def is_from_this_user(connection: Connection) -> bool:
    """Return whether a process of this user holds the client's socket. This is for Windows and macOS."""
    import psutil

    global _last_client_pid
    for pid, socket in _open_sockets():
        is_client = (
            socket.laddr.port == connection.client_port and socket.raddr and socket.raddr.port == connection.server_port
        )
        if pid and is_client and _address(socket.laddr.ip) == _address(connection.client_host):
            _last_client_pid = pid
            with suppress(psutil.Error):
                return bool(psutil.Process(pid).username() == psutil.Process().username())
    return False


def _open_sockets() -> Iterator[tuple[int | None, Any]]:
    """Yield TCP sockets with the id of their process."""
    import psutil

    try:
        yield from ((socket.pid, socket) for socket in psutil.net_connections("tcp"))
    except psutil.AccessDenied:
        # macOS lists only a user's own processes' sockets, one process at a time. The last client is the likeliest.
        for pid in sorted(psutil.pids(), key=lambda pid: (pid != _last_client_pid, -pid)):
            with suppress(psutil.Error):
                yield from [(pid, socket) for socket in psutil.Process(pid).net_connections("tcp")]


def _address(host: str | bytes) -> IPv4Address | IPv6Address:
    """Return an IPv4 address in one form, whether or not it came through an IPv6 socket."""
    address = ip_address(host)
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address


def _table_address(text: str) -> IPv4Address | IPv6Address:
    """Read an address such as `0100007F:1F90`, which is written as 32-bit numbers in this machine's byte order."""
    digits = text.partition(":")[0]
    numbers = (int(digits[start : start + 8], 16) for start in range(0, len(digits), 8))
    return _address(b"".join(number.to_bytes(4, sys.byteorder) for number in numbers))
