"""File formats for utterances."""
