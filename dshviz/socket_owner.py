"""Find out whether a connection from this machine was made by the user who owns the store."""

import os
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from socket import AF_INET, AF_INET6, IPPROTO_TCP, SOCK_DGRAM, socket
from typing import Any, NamedTuple
from weakref import WeakSet

# The names in a request's environment: whether a server received it, and the socket that the server accepted.
FROM_NETWORK = "dshviz.from_network"
SOCKET = "dshviz.socket"
SOCKET_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
# Linux answers a question about one socket. The numbers and the layouts are those of `man 7 sock_diag`.
AF_NETLINK, NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST = 16, 4, 20, 1
ANY_STATE, NO_COOKIE = 0xFFFFFFFF, b"\xff" * 8
SOCKET_ID = struct.Struct("!HH16s16s4x8s")  # both ports, both addresses and a cookie
QUESTION = struct.Struct(f"=IHH8xBB2xI{SOCKET_ID.size}s")  # length, type, flags, family, protocol, states, socket
ANSWER = struct.Struct(f"=4xH10xB3x{SOCKET_ID.size}s12xII")  # type, family, socket, user, inode

# Sockets are remembered and not their ports, because another user may get the same port later.
_sockets_of_owner: WeakSet[socket] = WeakSet()
_last_client_pid = 0


class Endpoint(NamedTuple):
    address: IPv4Address | IPv6Address
    port: int


class Connection(NamedTuple):
    client: Endpoint
    server: Endpoint


def is_from_owner(accepted: socket | None, data_folder: Path) -> bool:
    """Return False also if it cannot be told who made the connection. The owner's connection is looked up once."""
    if accepted is None:
        return False
    if accepted in _sockets_of_owner:
        return True
    try:
        connection = connection_of(accepted)
    except OSError:  # the client has gone
        return False
    if sys.platform == "linux":
        is_owner = user_id_on_linux(connection) in (os.geteuid(), data_folder.stat().st_uid)
    else:
        is_owner = is_from_this_user(connection)
    if is_owner:
        _sockets_of_owner.add(accepted)
    return is_owner


def connection_of(accepted: socket) -> Connection:
    return Connection(_endpoint(accepted.getpeername()), _endpoint(accepted.getsockname()))


def user_id_on_linux(connection: Connection) -> int | None:
    """Return the user of the client's socket, or None if there is no such socket."""
    # Reading the table takes several milliseconds, so it serves only where the kernel does not answer.
    user_id = user_id_from_kernel(connection)
    return user_id_from_table(connection) if user_id is None else user_id


def user_id_from_kernel(connection: Connection) -> int | None:
    client, server = connection
    family = AF_INET if client.address.version == 4 else AF_INET6
    wanted = SOCKET_ID.pack(client.port, server.port, client.address.packed, server.address.packed, NO_COOKIE)
    question = QUESTION.pack(QUESTION.size, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, family, IPPROTO_TCP, ANY_STATE, wanted)
    try:
        with socket(AF_NETLINK, SOCK_DGRAM, NETLINK_SOCK_DIAG) as kernel:
            kernel.setblocking(False)  # the answer is ready when the question has been sent
            kernel.send(question)
            answer_type, family, found, user_id, inode = ANSWER.unpack_from(kernel.recv(4096))
    except (OSError, struct.error):
        return None
    if answer_type != SOCK_DIAG_BY_FAMILY:
        return None
    client_port, server_port, client_address, server_address, _ = SOCKET_ID.unpack(found)
    size = 4 if family == AF_INET else 16
    ends = _endpoint((client_address[:size], client_port)), _endpoint((server_address[:size], server_port))
    # Without such a connection, the kernel may describe a socket that listens on the client's port.
    return int(user_id) if ends == connection and inode else None


def user_id_from_table(connection: Connection) -> int | None:
    client_port = f":{connection.client.port:04X} "
    # The tables are read twice, because a reader can miss a row while other sockets are being closed.
    for table in SOCKET_TABLES * 2:
        with suppress(OSError), table.open(encoding="ascii") as lines:
            for line in lines:
                if client_port not in line:
                    continue
                _, local, remote, _, _, _, _, user_id, _, inode, *_ = line.split()
                # A socket that its program has closed has no inode, and is listed as root's.
                if (_table_endpoint(local), _table_endpoint(remote)) == connection and inode != "0":
                    return int(user_id)
    return None


def is_from_this_user(connection: Connection) -> bool:
    """Return whether a process of this user holds the client's socket. This is for Windows and macOS."""
    import psutil

    global _last_client_pid
    for pid, found in _open_sockets():
        if pid and found.raddr and (_endpoint(found.laddr), _endpoint(found.raddr)) == connection:
            _last_client_pid = pid
            with suppress(psutil.Error):
                return bool(psutil.Process(pid).username() == psutil.Process().username())
    return False


def _open_sockets() -> Iterator[tuple[int | None, Any]]:
    """Yield TCP sockets with the id of their process."""
    import psutil

    try:
        yield from ((found.pid, found) for found in psutil.net_connections("tcp"))
    except psutil.AccessDenied:
        # macOS lists only a user's own processes' sockets, one process at a time. The last client is the likeliest.
        for pid in sorted(psutil.pids(), key=lambda pid: (pid != _last_client_pid, -pid)):
            with suppress(psutil.Error):
                yield from [(pid, found) for found in psutil.Process(pid).net_connections("tcp")]


def _endpoint(host_and_port: tuple[Any, ...]) -> Endpoint:
    """Give an IPv4 address one form, whether or not it came through an IPv6 socket."""
    host, port, *_ = host_and_port
    address = ip_address(host)
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        return Endpoint(address.ipv4_mapped, port)
    return Endpoint(address, port)


def _table_endpoint(text: str) -> Endpoint:
    """Read text such as `0100007F:1F90`. The address is written as 32-bit numbers in this machine's byte order."""
    digits, port = text.split(":")
    numbers = (int(digits[start : start + 8], 16) for start in range(0, len(digits), 8))
    return _endpoint((b"".join(number.to_bytes(4, sys.byteorder) for number in numbers), int(port, 16)))
