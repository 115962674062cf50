"""Discover: the utterances that have no intent, grouped by meaning, so that one name labels many."""
