"""Running the faults and the checks on one stack, with a line of the table for each."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from django.db import connection

from benchmarks.drill import faults
from benchmarks.drill.checks import CHECKS
from benchmarks.drill.faults import Drill, Finding
from benchmarks.drill.load import Load
from benchmarks.drill.site import Site
from benchmarks.servers import Postgres, Redis


def run(
    disk: Path, logs: Path, servers: tuple[Postgres, Redis] | None, annotators: int, only: list[str]
) -> int:
    chosen = [*faults.ON_BOTH, *(faults.ON_SERVERS if servers else []), *faults.LAST]
    chosen = [fault for fault in chosen if not only or any(word in fault.__name__ for word in only)]
    print(f"\n| On {connection.display_name} | Holds | Seen | Failed requests | Seconds |")
    print("|---|---|---|---|---|")
    with closing(Site(disk, logs, servers)) as site:
        site.start_what_is_down()
        drill = Drill(site, Load(site, annotators))
        drill.see_labelling_go_on()
        held = [_show(fault, drill, is_fault=True) for fault in chosen]
        drill.load.end()
        held += [_show(check, drill, is_fault=False) for check in CHECKS]
    return int(not all(held))


def _show(step: Callable[[Drill], Finding], drill: Drill, is_fault: bool) -> bool:
    start = time.monotonic()
    try:
        holds, seen = step(drill)
        if is_fault:
            drill.see_labelling_go_on()
    except TimeoutError as error:
        holds, seen = False, str(error)
    failures = drill.load.failures_since(start)
    holds &= failures.keys() <= {"no reply", "503", "507"}  # an outage is named, and is never a plain fault
    name = step.__name__.replace("_", " ").capitalize()
    failed = ", ".join(f"{how}: {count}" for how, count in failures.items()) or "none"
    print(
        f"| {name} | {'yes' if holds else 'NO'} | {seen} | {failed} | {time.monotonic() - start:.0f} |",
        flush=True,
    )
    return holds
