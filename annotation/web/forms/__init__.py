"""The forms, one file for each subject."""
