"""The rules and arithmetic of ranking, with neither Django nor torch."""
