"""How numbers are written."""

NOTHING = "—"


def percent(fraction: float | None) -> str:
    return NOTHING if fraction is None else f"{fraction:.1%}"


def decimal(number: float | None, places: int = 3) -> str:
    return NOTHING if number is None else f"{number:z.{places}f}".replace("-", "−")


def signed(number: float | None, places: int = 3) -> str:
    return NOTHING if number is None else f"{number:+z.{places}f}".replace("-", "−")


def points(fraction: float | None) -> str:
    """A change, in percentage points."""
    return NOTHING if fraction is None else signed(100 * fraction, 1)


def clock(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
