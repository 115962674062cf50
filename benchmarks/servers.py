"""Throwaway PostgreSQL and Redis servers on the loopback address, for tests and benchmarks."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psycopg
import redis

LOOPBACK = "127.0.0.1"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


def program(name: str) -> str:
    """From conda-forge, where tools/system-packages puts it; else from the PATH, or from Debian."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: -float(path.parent.name))
    places = [Path(sys.prefix, "servers/bin"), os.environ["PATH"], *debian]
    if found := shutil.which(name, path=os.pathsep.join(map(str, places))):
        return found
    raise SystemExit(f"{name} is missing. tools/system-packages installs it.")


class Server:
    url: str

    def __init__(self, command: list[str], ask: Callable[[], object], log: Path, **options: Any) -> None:
        self._command, self._ask, self._log, self._options = command, ask, log, options

    def start(self) -> None:
        with self._log.open("a") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log, **self._options)
        for _ in range(1200):
            try:
                self._ask()
                return
            except (psycopg.OperationalError, redis.ConnectionError):
                if self.process.poll() is not None:
                    break
                time.sleep(0.05)
        raise RuntimeError(f"{self._command[0]} did not start:\n{self._log.read_text()[-2000:]}")

    def stop(self, how: signal.Signals = signal.SIGINT) -> None:
        self.process.send_signal(how)
        self.process.wait()


class Postgres(Server):
    def __init__(self, folder: Path, log: Path, durable: bool) -> None:
        options: dict[str, Any] = {"cwd": folder}
        if os.geteuid() == 0:  # which PostgreSQL refuses to be
            nobody = pwd.getpwnam("nobody")
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        port, password = free_port(), secrets.token_hex(16)
        (folder / "password").write_text(password)
        (folder / "password").chmod(0o644)  # the folder keeps others out
        initdb = [program("initdb"), "-D", "data", "-U", "marubatsu", "--pwfile=password", "--auth=password"]
        plain = ["--no-sync", "--encoding=UTF8", "--locale=C", "--wal-segsize=1"]
        subprocess.run([*initdb, *plain], check=True, stdout=subprocess.DEVNULL, **options)
        command = [program("postgres"), "-D", "data", "-h", LOOPBACK, "-p", str(port), "-k", ""]
        self.url = f"postgres://marubatsu:{password}@{LOOPBACK}:{port}/postgres"
        super().__init__(command + ([] if durable else ["-F"]), self._connect, log, **options)

    def _connect(self) -> None:
        psycopg.connect(self.url).close()

    def new_database(self) -> str:
        name = f"marubatsu_{secrets.token_hex(4)}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url.rpartition('/')[0]}/{name}"


class Redis(Server):
    """It keeps nothing on disk, so stopping it empties it."""

    def __init__(self, log: Path) -> None:
        port, password = free_port(), secrets.token_hex(16)
        self.url = f"redis://:{password}@{LOOPBACK}:{port}/0"
        command = [program("redis-server"), "--bind", LOOPBACK, "--port", str(port), "--save", ""]
        super().__init__([*command, "--requirepass", password], self._ping, log, cwd=log.parent)

    def _ping(self) -> None:
        with redis.Redis.from_url(self.url) as client:
            client.ping()


@contextmanager
def throwaway_servers(disk: Path | None = None, durable: bool = True) -> Iterator[tuple[Postgres, Redis]]:
    """The database lies on `disk`, by default the temporary folder's. Their `url`s go in the environment."""
    with ExitStack() as stack:
        logs = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="marubatsu-logs-")))
        data = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="marubatsu-postgres-", dir=disk)))
        servers = Postgres(data, logs / "postgres.log", durable), Redis(logs / "redis.log")
        for server in servers:
            server.start()
            stack.callback(server.stop)
        yield servers
