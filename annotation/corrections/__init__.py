"""Changing items in a way that can be undone."""
