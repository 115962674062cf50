"""Intent classifiers and slot taggers."""
