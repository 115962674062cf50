"""Reply rankers."""
