"""Comparing the systems that wrote the replies."""
