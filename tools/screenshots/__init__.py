"""Follows the README and each tutorial in Chromium, and makes their screenshots on the way."""
