"""Ranking's own part of the method report: the comparison of systems, where there is one."""

from annotation.core.tables import Table
from annotation.jobs.attempts import Progress
from annotation.projects.models import Project
from ranking.systems.leaderboard import Board, compute
from ranking.systems.tables import board_tables


def figures(project: Project, progress: Progress) -> Board | None:
    board = compute(project, progress)
    return {**board, "details": []} if board["systems"] else None


def tables(board: Board) -> list[Table]:
    return board_tables(board)
