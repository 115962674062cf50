"""Use a marubatsu server from a notebook or a script."""

from marubatsu_client.client import Client
from marubatsu_client.errors import JobFailed, MarubatsuError, NotFound, Refused, Unreachable
from marubatsu_client.project import Project
from marubatsu_client.results import Comparison, Leaderboard, Report, Rows, Run

__all__ = [
    "Client",
    "Comparison",
    "JobFailed",
    "Leaderboard",
    "MarubatsuError",
    "NotFound",
    "Project",
    "Refused",
    "Report",
    "Rows",
    "Run",
    "Unreachable",
]
