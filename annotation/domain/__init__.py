"""Rules and arithmetic that need neither Django nor torch."""

from typing import Any

Json = dict[str, Any]
