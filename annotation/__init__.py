"""The loop of labelling, scoring and retraining. It knows neither kind of task."""
