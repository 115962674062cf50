"""What a call may raise."""


class MarubatsuError(Exception):
    """The base of all the others."""


class Unreachable(MarubatsuError):
    """No reply came."""


class Refused(MarubatsuError):
    """The server refused a request. The message is its own."""

    def __init__(self, detail: str, status: int = 0, field: str = "", file: str = "", line: int = 0) -> None:
        self.detail, self.status, self.field, self.file, self.line = detail, status, field, file, line
        place = f"{file} line {line}" if line else file
        super().__init__(": ".join(filter(None, [place, field, detail])))


class NotFound(Refused):
    """It is not there, or not yours to see."""


class JobFailed(MarubatsuError):
    """An import, a training or other background work failed or was cancelled. The message is the server's."""
