"""A listening socket for each of gunicorn's processes, which reads this module as its configuration.

On one shared socket the same process accepts nearly every connection, and keeps it. A crowd would then be
served by one core.
"""

import socket
from typing import Any

BACKLOG = 1024


def one_for_each(listener: socket.socket, count: int) -> list[socket.socket]:
    """The kernel deals connections among them. The first was bound alone, so that a taken port is refused."""
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    return [listener] + [
        socket.create_server(listener.getsockname(), family=listener.family, backlog=BACKLOG, reuse_port=True)
        for _ in range(count - 1)
    ]


def pre_fork(server: Any, worker: Any) -> None:
    """One that replaces a dead process takes over its socket, with the connections that wait there."""
    taken = [each for other in server.WORKERS.values() for each in other.sockets]
    worker.sockets = [each for each in server.LISTENERS if each not in taken][:1] or worker.sockets
