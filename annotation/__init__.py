"""The loop of labelling, scoring and retraining. It knows neither kind of task."""

import gc

# At Python's 700, looking for cycles takes a fifth of an import's time, and of torch's start.
gc.set_threshold(50_000)
