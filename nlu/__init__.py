"""Tagging intents and slots, and predicting them (Nagai et al.)."""
