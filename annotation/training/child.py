"""Starting the child process that holds torch. When it ends, so does its claim on GPU memory."""

import json
import logging
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from filelock import FileLock, Timeout

from annotation.core.child_messages import Event, Request, Summary
from annotation.core.problems import Problem, storable
from annotation.core.problems import gettext_noop as _
from annotation.jobs.attempts import Progress
from annotation.jobs.devices import lock_file
from annotation.jobs.pulse import pulse

logger = logging.getLogger(__name__)

_STAGES = {
    "vectors": _("Training word vectors"),
    "training": _("Training"),
    "predicting": _("Predicting"),
    "encoding": _("Encoding the texts"),
}


class ChildKilled(Problem):
    """A signal that was not ours ended it."""


def run_child(
    request: Request, folder: Path, progress: Progress, on_checkpoint: Callable[[], None] = lambda: None
) -> Summary:
    """Have the child do one request, pass on what it reports, and give its summary."""
    request_file, log_file = folder / "request.json", folder / "child.log"
    request_file.write_text(json.dumps({**request, "cache": str(settings.CACHE)}))
    # -P keeps a folder named `nlu` or `ranking` in the working directory from shadowing ours.
    command = [sys.executable, "-P", "-m", "annotation.ml.child", str(request_file)]
    environment = os.environ | ({"CUDA_VISIBLE_DEVICES": ""} if request.get("on_cpu") else {})
    last: Event | None = None
    with (
        log_file.open("w") as log,
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, env=environment
        ) as child,
        pulse(lambda: child.terminate() if progress.should_stop else None, seconds=0.2),
    ):
        assert child.stdout
        try:
            for line in child.stdout:
                last = event = json.loads(line)
                _pass_on(event, progress, on_checkpoint)
        except BaseException:
            child.kill()
            raise
    progress.report()  # raises if the child ended because it was told to
    if last and last["event"] == "problem":
        raise Problem.from_json(last["problem"])
    if child.returncode == -signal.SIGKILL:
        cause = _(
            "The system killed the training process, most likely for lack of memory. Try smaller sizes."
        )
        raise ChildKilled(cause)
    if last and last["event"] in ("trying_gpu", "gpu_failed"):
        fault = str(last.get("cause") or _last_words(log_file) or f"status {child.returncode}")
        logger.warning("The GPU cannot be used, so the CPU takes over: %s", fault)
        progress.report(gpu_fault=storable(fault), curves=[])
        again = request.copy()
        again["on_cpu"] = True
        return run_child(again, folder, progress, on_checkpoint)
    if child.returncode or not last or last["event"] != "done":
        logger.error("The child process failed:\n%s", log_file.read_text(errors="replace"))
        cause = _("The training process ended with status {status}. The log has the details.")
        raise (ChildKilled if child.returncode < 0 else Problem)(cause, status=child.returncode)
    return _details(last)


def _last_words(log_file: Path) -> str:
    return log_file.read_text(errors="replace").strip().rpartition("\n")[2][:300]


def _pass_on(event: Event, progress: Progress, on_checkpoint: Callable[[], None]) -> None:
    if event["event"] == "start":
        progress.report(device=event["device"], versions=event["versions"])
    elif event["event"] == "progress":
        progress.report(
            stage=_STAGES[event["stage"]], fraction=event["fraction"], seconds_left=event["seconds_left"]
        )
    elif event["event"] == "epoch":
        progress.report(curves=[*progress.state.get("curves", []), _details(event)])
    elif event["event"] == "checkpoint":
        on_checkpoint()


def _details(event: Event) -> Any:
    return {name: value for name, value in event.items() if name != "event"}


@contextmanager
def device_lock(progress: Progress) -> Iterator[None]:
    """One training at a time on each device, whether a worker or a command started it."""
    lock = FileLock(lock_file())
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            progress.begin(_("Waiting for another training to end"))
    try:
        yield
    finally:
        lock.release()
