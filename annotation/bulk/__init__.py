"""Actions on many items at once."""
