"""Lists of the names that fill slots."""
