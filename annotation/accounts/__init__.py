"""People who can sign in, and their API tokens."""
