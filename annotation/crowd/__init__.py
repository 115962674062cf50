"""Paid campaigns: strangers come by one link, and leave with a code."""
