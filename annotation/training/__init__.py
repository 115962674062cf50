"""Snapshots, word vectors, runs and their predictions."""
