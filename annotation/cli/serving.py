"""Running the web server, the workers and the predictor together, and stopping them together."""

import ipaddress
import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

from django.conf import settings
from django.db import connections

from annotation.accounts.links import DEFAULT_HOST
from annotation.cli import web_processes
from annotation.core.problems import Problem
from annotation.jobs.models import QUEUES

logger = logging.getLogger(__name__)

GRACE_SECONDS = 8
_PYTHON = [sys.executable, "-P", "-m"]  # -P: nothing in the working directory may shadow our packages


def listen(host: str, port: int) -> socket.socket:
    """Bind before anything starts, so that a taken port is one clear error."""
    try:
        return socket.create_server(
            (host, port),
            family=socket.AF_INET6 if ":" in host else socket.AF_INET,
            backlog=web_processes.BACKLOG,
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


def named_predictor() -> tuple[str | None, int | None]:
    """The host and the port in PREDICTOR_URL."""
    with suppress(ValueError):
        parts = urlsplit(settings.PREDICTOR_URL)
        if not settings.PREDICTOR_URL or (parts.scheme in ("http", "https") and parts.hostname):
            return parts.hostname, parts.port
    raise Problem("PREDICTOR_URL must be an address such as http://127.0.0.1:8001.")


def supervise(listener: socket.socket, host: str, alone: bool) -> None:
    """Run until Ctrl-C, SIGTERM or the web server's end. Any other process that dies is started again."""
    connections.close_all()
    signal.signal(signal.SIGHUP, signal.default_int_handler)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's `&` would have it ignored
    starters: dict[str, Callable[[], subprocess.Popen[bytes]]] = {}
    predictor_url = settings.PREDICTOR_URL
    if not alone:
        starters = {f"{queue} worker": partial(_start, "worker", "--queue", queue) for queue in QUEUES}
        if predictor := _listen_for_predictor():
            predictor_url = address_of(predictor)
            starters["predictor"] = partial(
                _start, "predictor", f"--fd={predictor.fileno()}", pass_fds=(predictor.fileno(),)
            )
    processes = {}
    try:
        processes["web"] = _start_web(listener, host, predictor_url)
        for name, start in starters.items():
            processes[name] = start()
        while processes["web"].poll() is None:
            time.sleep(1)
            for name, start in starters.items():
                if processes[name].poll() is not None:
                    logger.warning("The %s ended, and is started again.", name)
                    processes[name] = start()
        raise Problem("The web server ended with status {status}.", status=processes["web"].returncode)
    except KeyboardInterrupt:
        pass
    finally:
        _stop(list(processes.values()))


def _listen_for_predictor() -> socket.socket | None:
    """The socket outlives the process, so a request waits for a restart and does not fail.

    None where PREDICTOR_URL names another host, or a port at which a predictor already runs.
    """
    host, port = named_predictor()
    if host is None:
        return listen(DEFAULT_HOST, 0)
    if host in ("localhost", "127.0.0.1", "::1") and port:
        with suppress(Problem):
            return listen(host, port)
    return None


def _start_web(listener: socket.socket, host: str, predictor_url: str) -> subprocess.Popen[bytes]:
    # Someone who listens on every address is reached under names that only they know.
    everywhere = ipaddress.ip_address(listener.getsockname()[0]).is_unspecified
    hosts = ",".join([*settings.ALLOWED_HOSTS, "*" if everywhere else _bracketed(host)])
    sockets = web_processes.one_for_each(listener, settings.WEB_PROCESSES)
    options = [
        *(f"--bind=fd://{each.fileno()}" for each in sockets),
        f"--config=python:{web_processes.__name__}",
        f"--workers={settings.WEB_PROCESSES}",
        "--threads=8",
        "--keep-alive=130",  # past a proxy's own limit, so that none is closed just as an answer is sent
        "--preload",
        "--graceful-timeout=3",
        "--log-level=warning",
        "--no-control-socket",
    ]
    command = [*_PYTHON, "gunicorn", "annotation.wsgi", *options]
    environment = os.environ | {
        "MARUBATSU_HOSTS": hosts,
        "MARUBATSU_HOME": str(settings.HOME),
        "PREDICTOR_URL": predictor_url,
    }
    handed = [each.fileno() for each in sockets]
    # gunicorn imports from its working directory.
    return subprocess.Popen(command, pass_fds=handed, env=environment, cwd=settings.HOME)


def _start(*arguments: str, pass_fds: tuple[int, ...] = ()) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [*_PYTHON, "annotation", *arguments], stdout=subprocess.DEVNULL, pass_fds=pass_fds
    )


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
