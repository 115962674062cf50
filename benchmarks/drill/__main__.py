import argparse
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import django

import benchmarks.drill
from benchmarks.servers import throwaway_servers

STACKS = ("embedded", "servers")
DISK = "400m"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.drill", description=benchmarks.drill.__doc__)
    parser.add_argument(
        "--stack", choices=STACKS, help="SQLite alone, or PostgreSQL and Redis (default: both)"
    )
    parser.add_argument("--annotators", type=int, default=4)
    parser.add_argument("--only", nargs="+", metavar="FAULT", default=[], help="those whose names hold these")
    parser.add_argument("--logs", type=Path, help="a folder in which to keep the processes' logs")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it stops what it started
    if options.inside:
        return drill(options, options.inside)
    # The disk that is filled is a small one in memory, which no other process on this machine can see.
    alone = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"])]
    statuses = []
    for stack in [options.stack] if options.stack else STACKS:
        with tempfile.TemporaryDirectory(prefix="marubatsu-drill-") as folder:
            again = [sys.executable, "-m", "benchmarks.drill", *sys.argv[1:], "--stack", stack]
            inner = subprocess.Popen([*alone, *again, "--inside", folder], process_group=0)
            try:
                statuses.append(inner.wait())
            finally:
                inner.terminate()
                inner.wait()
    return int(any(statuses))


def drill(options: argparse.Namespace, folder: Path) -> int:
    disk, logs = folder / "disk", (options.logs or folder) / options.stack
    folder.chmod(0o711)  # PostgreSQL may run as another user
    disk.mkdir()
    logs.mkdir(parents=True, exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK}", "drill", disk], check=True)
    for name in list(os.environ):
        if name.startswith("MARUBATSU_") or name in ("DATABASE_URL", "BROKER_URL", "PREDICTOR_URL"):
            del os.environ[name]
    os.environ.update(MARUBATSU_HOME=str(disk / "home"), DJANGO_SETTINGS_MODULE="annotation.settings")
    os.environ.update(MARUBATSU_LOG_FORMAT="text", OMP_NUM_THREADS="1")
    with ExitStack() as stack:
        servers = stack.enter_context(throwaway_servers(disk)) if options.stack == "servers" else None
        if servers:
            os.environ.update(DATABASE_URL=servers[0].url, BROKER_URL=servers[1].url)
        django.setup()
        from benchmarks.drill.report import run  # it needs Django, which needs the environment

        return run(disk, logs, servers, options.annotators, options.only)


if __name__ == "__main__":
    sys.exit(main())
