"""File formats for contexts and candidates."""
