"""Models that grade replies. What they say is never a vote."""
