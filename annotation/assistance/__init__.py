"""Labelling with a model's help: suggestions, the order of work, and doubts about labels."""
