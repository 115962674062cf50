"""The live model, and the process that keeps it loaded."""
