"""Language models as judges, behind OpenAI-compatible endpoints."""
