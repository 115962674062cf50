"""Projects, their members and their items."""
