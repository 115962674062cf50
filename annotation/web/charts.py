"""Charts as plain data, which `charts.js` draws with Plotly."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from annotation.core import Json
from annotation.stats.significance import Estimate


@dataclass(frozen=True)
class Line:
    name: str
    values: Sequence[float | None]
    is_floor: bool = False
    lows: Sequence[float | None] = ()
    highs: Sequence[float | None] = ()


def line_chart(
    x: Sequence[int],
    lines: Sequence[Line],
    x_title: str,
    y_title: str,
    is_fraction: bool = False,
    is_log: bool = False,
) -> Json:
    return {
        "type": "lines",
        "x": x,
        "lines": [asdict(line) for line in lines],
        "xTitle": x_title,
        "yTitle": y_title,
        "isFraction": is_fraction,
        "isLog": is_log,
    }


@dataclass(frozen=True)
class Point:
    x: float
    name: str
    estimate: Estimate


def point_chart(
    lines: Mapping[str, Sequence[Point]],
    x_title: str,
    y_title: str,
    is_percent: bool,
    ticks: Sequence[str] = (),
) -> Json:
    """Lines that each have their own x. `ticks` name the places 0, 1, 2… where x is no quantity."""
    return {
        "type": "points",
        "lines": [{"name": name, "points": list(map(asdict, points))} for name, points in lines.items()],
        "xTitle": x_title,
        "yTitle": y_title,
        "isPercent": is_percent,
        "ticks": ticks,
    }


def interval_chart(estimates: Mapping[str, Mapping[str, object]], title: str) -> Json:
    """A row for each name, with a dot and its interval."""
    return {"type": "intervals", "names": list(estimates), "rows": list(estimates.values()), "title": title}


def bar_chart(bars: Mapping[str, float], title: str, limit: float | None = None) -> Json:
    return {
        "type": "bars",
        "names": list(bars),
        "values": list(bars.values()),
        "title": title,
        "limit": limit,
    }
