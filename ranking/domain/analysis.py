"""Looking into a run's predictions."""
