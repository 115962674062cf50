"""Running the web server and the workers together, and stopping them together."""

import ipaddress
import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Sequence

from django.conf import settings
from django.db import connections

from annotation.domain.problems import Problem

logger = logging.getLogger(__name__)

GRACE_SECONDS = 8
_PYTHON = [sys.executable, "-P", "-m"]  # -P: nothing in the working directory may shadow our packages


def listen(host: str, port: int) -> socket.socket:
    """Bind before anything starts, so that a taken port is one clear error."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except (OSError, OverflowError) as error:
        raise Problem(
            "Cannot listen on {host}:{port}: {reason}", host=host, port=port, reason=error
        ) from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://{_bracketed(host)}:{port}"


def supervise(listener: socket.socket, host: str, queues: Sequence[str]) -> None:
    """Run until Ctrl-C, SIGTERM or the web server's end. A worker that dies is started again."""
    connections.close_all()
    signal.signal(signal.SIGHUP, signal.default_int_handler)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's `&` would have it ignored
    processes = {}
    try:
        processes["web"] = _start_web(listener, host)
        processes |= {queue: _start_worker(queue) for queue in queues}
        while processes["web"].poll() is None:
            time.sleep(1)
            for queue in queues:
                if processes[queue].poll() is not None:
                    logger.warning("The %s worker ended, and is started again.", queue)
                    processes[queue] = _start_worker(queue)
        raise Problem("The web server ended with status {status}.", status=processes["web"].returncode)
    except KeyboardInterrupt:
        pass
    finally:
        _stop(list(processes.values()))


def _start_web(listener: socket.socket, host: str) -> subprocess.Popen[bytes]:
    # Someone who listens on every address is reached under names that only they know.
    everywhere = ipaddress.ip_address(listener.getsockname()[0]).is_unspecified
    hosts = ",".join([*settings.ALLOWED_HOSTS, "*" if everywhere else _bracketed(host)])
    options = [
        f"--bind=fd://{listener.fileno()}",
        "--workers=2",
        "--threads=8",
        "--preload",
        "--graceful-timeout=3",
        "--log-level=warning",
        "--no-control-socket",
    ]
    command = [*_PYTHON, "gunicorn", "annotation.wsgi", *options]
    environment = os.environ | {"MARUBATSU_HOSTS": hosts, "MARUBATSU_HOME": str(settings.HOME)}
    # gunicorn imports from its working directory, and reads any gunicorn.conf.py there.
    return subprocess.Popen(command, pass_fds=[listener.fileno()], env=environment, cwd=settings.HOME)


def _start_worker(queue: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen([*_PYTHON, "annotation", "worker", "--queue", queue], stdout=subprocess.DEVNULL)


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)  # a second Ctrl-C must not leave orphans
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for process in processes:
        try:
            process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
