"""The rules and arithmetic of intents and slots, with neither Django nor torch."""
